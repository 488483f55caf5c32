// Finds rooms and the apertures between them from triangles alone, and keeps them current as the
// world is edited. Start reading here. docs/methods/rooms.md has the same steps, with a drawing.
//
// Rooms are a watershed of a distance field. Each cell of air gets its clearance, which is its
// distance to the nearest face. Clearance has a peak in the middle of a room and a saddle in a
// doorway. Climbing it from every cell divides the air into basins, one for each peak, and basins
// are then merged wherever nothing narrows the way between them.
//
// Space is a lattice of cells (lattice.hpp), stored sparsely in bricks of 16 x 16 x 16
// (brick_map.hpp). A plan is the same thing with one layer of cells. The steps are:
//
// 1. voxelize/footprint.cpp decides which bricks exist: only those that might hold enclosed air.
// 2. voxelize/brick_builder.cpp finds which cells are air, and where faces cut the links between
//    neighbouring cells. Each such place is a crossing.
// 3. segment/distance_field.cpp measures each cell's clearance.
// 4. segment/ascent_field.cpp points each cell uphill, and segment/basins.cpp follows those steps
//    to a peak. This is the watershed.
// 5. segment/basin_summary.cpp reduces each brick to a small graph: its basins, their sizes, and
//    where they touch.
// 6. segment/merging.cpp merges that graph into segments. A segment is a room, a sealed pocket, or
//    a connected piece of the outside.
// 7. segment/room_ids.cpp passes the old rooms' ids on. A segment that has its id is a RegionPart,
//    or part for short, which has nothing to do with the parts of a mesh.
// 8. portals/apertures.cpp lists the apertures: the openings and the walls between regions.
//
// An edit arrives as boxes in which geometry has changed. The first build is the same thing, with
// one box around all the architecture. Steps 1 to 5 redo only the bricks that depend on something
// that the step before has changed (cell_update.cpp). Step 6 is redone for the rooms that those
// bricks touch, and spreads only while a neighbour comes out differently (segment/local_merge.cpp).
// Splitting a room therefore needs no code of its own. Apart from the ids, the result equals a
// fresh build bit for bit.
//
// Each update makes a new immutable version (rooms.hpp), which shares all unchanged bricks with the
// one before. An update that throws leaves the store as it was.
//
// Threads:
// - The container gives the store a worker thread, which runs update(). The work for each brick is
//   shared among the world's threads (brick_jobs.hpp). Steps 1, 6 and 7 are serial.
// - The writer's thread, which edits and builds the world, calls only depends_on() and announce().
//   It waits for the worker only in World::settle(), and for the first version.
// - Queries run on any thread and take no lock, since they read a finished version (plugin.cpp,
//   locator.cpp).

#include "room_store.hpp"

#include <atrium/toolkit/internal/changed_materials.hpp>
#include <atrium/world.hpp>

#include "cell_update.hpp"
#include "portals/apertures.hpp"
#include "segment/room_ids.hpp"
#include "voxelize/faces.hpp"

namespace atrium::rooms {
namespace {

Box bounds_of_role(const Frame& frame, Role role)
{
    Box bounds;
    frame.for_each_object([&](const Object& object) {
        if (object.role == role) {
            bounds.extend(object.bounds);
        }
    });
    return bounds;
}

/// Keeps the outside's representative point out of `box`, by moving it above the box, or beside it
/// in a plan. The margin is a metre, and grows with the coordinate so that rounding cannot swallow
/// it.
void move_outside_point_beyond(const Box& box, Rooms& rooms)
{
    Vec3& point = rooms.listed.front().point;
    const int axis = rooms.lattice.flat() ? 0 : 1;
    if (const float edge = box.max()[axis]; !box.isEmpty() && point[axis] <= edge) {
        point = box.center();
        point[axis] = edge + 1 + std::abs(edge) / 1000;
    }
    point.y() = rooms.lattice.plan_height().value_or(point.y());
}

BrickKeys all_bricks(const BrickMap& map)
{
    std::vector<Cell> keys;
    map.for_each([&](const BrickEntry& entry) { keys.push_back(entry.key); });
    return BrickKeys(std::move(keys));
}

} // namespace

RoomStore::RoomStore(const RoomSettings& settings)
    : max_wall_thickness_(settings.max_wall_thickness),
      latest_(std::make_shared<Rooms>(Lattice(settings.cell_size, settings.plan_height))),
      metric_(latest_->lattice, settings.max_opening_width / 2)
{
}

bool RoomStore::depends_on(const Object& object) const
{
    return shapes_rooms(object);
}

std::shared_ptr<const Store::Version> RoomStore::update(const StoreUpdate& update)
{
    const Rooms& before = *latest_;
    const auto after = before.next_version(update.geometry);
    const std::vector<Extent> changed = changed_extents(update, *after);

    const CellChanges cells = update_cells(update, changed, metric_, *after);
    const BrickKeys touched = cells.summarized.with(cells.removed);
    IdAssignment ids =
        assign_ids(before, touched, merge_locally(before, after->map, touched, metric_), *after);

    // A sheet has no thickness but its material's, so when a material is redefined every wall must
    // be probed again.
    const bool redefined =
        before.geometry &&
        !toolkit::have_same_materials(before.geometry->frame(), update.geometry->frame());
    ApertureChanges stale{.disturbed = cells.altered,
                          .unprobed = redefined ? all_bricks(after->map) : cells.added,
                          .removed = cells.removed,
                          .reassigned = std::move(ids.reassigned)};
    stale.disturbed.insert(stale.disturbed.end(), changed.begin(), changed.end());
    update_apertures(update, stale, max_wall_thickness_, before, *after);

    // The rooms of the first version are not announced.
    if (before.geometry) {
        const std::scoped_lock lock(unannounced_mutex_);
        unannounced_.reserve(unannounced_.size() + ids.changes.size());
        for (const RoomChange& change : ids.changes) {
            unannounced_.emplace_back(after->number, change);
        }
    }
#ifndef NDEBUG
    after->check_invariants(touched);
#endif
    latest_ = after;
    return after;
}

std::vector<Extent> RoomStore::changed_extents(const StoreUpdate& update, Rooms& rooms) const
{
    std::vector<Box> boxes(update.changed.begin(), update.changed.end());
    if (!latest_->geometry) {
        const Frame& frame = update.geometry->frame();
        boxes = {bounds_of_role(frame, Role::architecture)};
        move_outside_point_beyond(boxes.front().merged(bounds_of_role(frame, Role::terrain)),
                                  rooms);
    }
    std::vector<Extent> extents;
    for (const Box& box : boxes) {
        move_outside_point_beyond(box, rooms);
        if (!box.isEmpty()) {
            extents.push_back(rooms.lattice.clipped_to_plan(rooms.lattice.from_world(box)));
        }
    }
    std::erase_if(extents, [](const Extent& extent) { return extent.isEmpty(); });
    return extents;
}

void RoomStore::announce(World& world, const Version& visible)
{
    std::vector<RoomChange> changes;
    {
        const std::scoped_lock lock(unannounced_mutex_);
        for (const auto& [number, change] : unannounced_) {
            if (number <= static_cast<const Rooms&>(visible).number) {
                changes.push_back(change);
            }
        }
        unannounced_.erase(unannounced_.begin(), unannounced_.begin() + std::ssize(changes));
    }
    if (!changes.empty()) {
        world.send(RoomsChanged{changes});
    }
}

} // namespace atrium::rooms
