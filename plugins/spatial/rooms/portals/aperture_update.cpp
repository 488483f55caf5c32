// Follows an edit through the apertures. Walls are probed again near changed geometry. Patches are
// found again there, and also near cells whose region has changed. A room's list is rebuilt only if
// one of its patches differs, or the edit is near an opening's frame.

#include <algorithm>
#include <set>

#include "apertures.hpp"
#include "border_patches.hpp"
#include "brick_jobs.hpp"
#include "voxelize/ground.hpp"
#include "voxelize/plan_view.hpp"

namespace atrium::rooms {
namespace {

std::int64_t gap_above(const Rooms& rooms, const Cell& key)
{
    const BrickEntry* entry = rooms.map.find(key);
    return entry != nullptr ? entry->gap : 0;
}

/// Returns the bricks under the gaps, old or new, in the columns that touch `extents`. They keep
/// those gaps' patches.
BrickKeys floors_near(const Rooms& before, const Rooms& after, std::span<const Extent> extents)
{
    std::vector<Cell> keys;
    for (const Extent& extent : extents) {
        after.map.for_each_in(BrickRange::reaching(extent).columns(), [&](const BrickEntry& entry) {
            if (entry.gap > 0 || gap_above(before, entry.key) > 0) {
                keys.push_back(entry.key);
            }
        });
    }
    return BrickKeys(std::move(keys));
}

/// Returns where walls must be probed again. Ground that moves may bury or bare all that is below.
std::vector<Extent> disturbed_walls(std::vector<Extent> extents, const Rooms& before,
                                    const Rooms& after)
{
    for (Extent& extent : extents) {
        if (before.geometry && !after.lattice.flat() &&
            (may_hold_ground(*before.geometry, after.lattice, extent) ||
             may_hold_ground(*after.geometry, after.lattice, extent))) {
            extent.min().y() = at_all_heights(after.lattice, extent).min().y();
        }
    }
    return extents;
}

} // namespace

void update_apertures(const StoreUpdate& update, const ApertureChanges& changes,
                      float max_wall_thickness, const Rooms& before, Rooms& after)
{
    const Point reach = Point::Constant(WallProbe::reach(after.lattice, max_wall_thickness));
    for (const Cell& key : changes.unprobed) {
        after.map.edit(key).walls = nullptr;
    }
    std::vector<Extent> reassigned;
    // The outside's walls are not probed, so a brick that has passed to a room may lack samples.
    std::vector<Cell> taken_over;
    for (const Cell& key : changes.reassigned) {
        // The gap above a brick goes by that brick's key.
        const Cell gap(0, std::max(gap_above(before, key), gap_above(after, key)), 0);
        reassigned.push_back(after.lattice.reach_of({key, key + gap}));
        if (after.map.find(key) != nullptr) {
            taken_over.push_back(key);
        }
    }
    const std::vector<Extent> disturbed = disturbed_walls(changes.disturbed, before, after);
    const BrickKeys probed = bricks_near(after, disturbed, reach)
                                 .with(changes.unprobed)
                                 .with(BrickKeys(std::move(taken_over)));
    recompute_records(update, after.map, probed, &BrickEntry::walls,
                      [&] { return WallProbe(after, max_wall_thickness, disturbed); });

    const BrickKeys patched = bricks_near(after, reassigned, reach)
                                  .with(floors_near(before, after, reassigned))
                                  .with(floors_near(before, after, changes.disturbed))
                                  .with(probed);
    auto patches =
        compute_per_brick(update, after.map, patched, [&] { return PatchFinder(after); });

    std::set<RegionId> stale;
    const auto note_rooms = [&](const std::shared_ptr<const std::vector<BorderPatch>>& list) {
        for (const BorderPatch& patch : list ? *list : std::span<const BorderPatch>()) {
            stale.insert(patch.from);
        }
    };
    for (std::size_t i = 0; i < patched.size(); ++i) {
        if (const auto was = after.map.find(patched[i])->patches; !was || *was != *patches[i]) {
            note_rooms(was);
            note_rooms(patches[i]);
            after.map.edit(patched[i]).patches = std::move(patches[i]);
        }
    }
    for (const Cell& key : changes.removed) {
        note_rooms(before.map.find(key)->patches);
    }

    std::vector<RegionPart*> rooms;
    for (RegionPart& part : after.parts) {
        const auto moves_slits = [&](const Extent& extent) {
            return extent.intersects(part.apertures->cells_read);
        };
        if (!part.region.outside && (!part.apertures || stale.contains(part.id) ||
                                     part.apertures->has_read_faces_in(changes.disturbed) ||
                                     std::ranges::any_of(reassigned, moves_slits))) {
            rooms.push_back(&part);
        }
    }
    // An evicted room is listed again when its site is brought back.
    std::erase_if(rooms, [&](const RegionPart* room) {
        return after.map.find((*room->bricks)[0])->is_evicted();
    });
    update.share(rooms.size(),
                 [&](std::size_t i) { rooms[i]->apertures = list_apertures(after, *rooms[i]); });
}

} // namespace atrium::rooms
