// Runs the steps of room_store.cpp, for a new site, an evicted one or an edit. All three are the
// same work on different bricks.

#include "room_builder.hpp"

#include <algorithm>

#include <atrium/toolkit/internal/changed_materials.hpp>

#include "eviction.hpp"
#include "portals/apertures.hpp"
#include "voxelize/coarse_brick.hpp"

namespace atrium::rooms {
namespace {

/// Keeps the outside's representative point out of `box`, by moving it above the box, or beside it
/// in a plan. The margin is a metre, and grows with the coordinate so that rounding cannot swallow
/// it.
void move_outside_point_beyond(const Box& box, Rooms& rooms)
{
    Vec3& point = rooms.outside.point;
    const int axis = rooms.lattice.flat() ? 0 : 1;
    if (const float edge = box.max()[axis]; !box.isEmpty() && point[axis] <= edge) {
        point = box.center();
        point[axis] = edge + 1 + std::abs(edge) / 1000;
    }
    point.y() = rooms.lattice.plan_height().value_or(point.y());
}

Influence influence_of(const Lattice& lattice, const DistanceMetric& metric, float max_thickness)
{
    const double cells =
        std::max(metric.cap(), WallProbe::reach(lattice, max_thickness)) + 2 * brick_margin;
    return {metric.cap(), static_cast<std::int64_t>(cells / brick_side) + 1};
}

/// Returns a brick of each room whose openings were fitted to faces in `extents`. Those may lie far
/// from its bricks, as they do around a long opening that runs diagonally.
std::vector<BrickRange> rooms_fitted_to(const Rooms& rooms, std::span<const Extent> extents)
{
    std::vector<BrickRange> bricks;
    for (const RegionPart& part : rooms.parts) {
        if (part.apertures && part.apertures->has_read_faces_in(extents)) {
            bricks.push_back({(*part.bricks)[0], (*part.bricks)[0]});
        }
    }
    return bricks;
}

} // namespace

RoomBuilder::RoomBuilder(const RoomSettings& settings, const DistanceMetric& metric,
                         const RecentUse& in_use, std::shared_ptr<const Rooms> start, Share share,
                         std::stop_token stop, IdSource new_id)
    : settings_(settings), in_use_(in_use), rooms_(std::move(start)), share_(share),
      stop_(std::move(stop)), new_id_(new_id), metric_(metric),
      influence_(influence_of(rooms_->lattice, metric_, settings.max_wall_thickness))
{
}

bool RoomBuilder::add_sites(const BrickKeys& columns)
{
    auto after = std::make_shared<Rooms>(*rooms_);
    const StoreUpdate update = update_for(*after);
    std::vector<Cell> tiles;
    std::ranges::transform(columns, std::back_inserter(tiles), tile_of);
    after->survey.trim();
    after->survey.add(update, after->lattice, BrickKeys(std::move(tiles)));

    Footprint footprint(update, after->lattice, influence_, rooms_->map, after->survey,
                        *rooms_->refused);
    const bool all_fit = std::ranges::all_of(columns, [&](const Cell& column) {
        return after->survey.find(column).value_or(Heights()).isEmpty() ||
               rooms_->map.lowest_in(column) != nullptr ||
               footprint.add_sites_of(BrickKeys({column}));
    });
    after->refused = std::make_shared<const BrickKeys>(footprint.refused());
    if (const BrickChanges bricks = footprint.changes(); !bricks.added.empty()) {
        finish(bricks, {}, std::move(after));
        evict_far_from(columns[columns.size() / 2]);
    } else {
        rooms_ = std::move(after);
    }
    return all_fit;
}

void RoomBuilder::restore_site(const Cell& column)
{
    if (restore_sites(std::array{BrickRange{column, column}})) {
        evict_far_from(column);
    }
}

bool RoomBuilder::restore_sites(std::span<const BrickRange> ranges)
{
    const BrickKeys keys = sites_in(rooms_->map, ranges, influence_,
                                    [](const BrickEntry& entry) { return entry.is_evicted(); });
    if (keys.empty()) {
        return false;
    }
    auto after = std::make_shared<Rooms>(*rooms_);
    const StoreUpdate update = update_for(*after);
    static_cast<void>(update_cells(update, {keys, {}}, {}, metric_, *after));
    update_apertures(update, {{}, keys, {}, {}}, settings_.max_wall_thickness, *rooms_, *after);
    after->list_regions();
    after->estimated_bytes += bytes_of_records(after->map, keys);
#ifndef NDEBUG
    after->check_invariants(keys);
#endif
    rooms_ = std::move(after);
    return true;
}

void RoomBuilder::evict_far_from(const Cell& focus)
{
    if (rooms_->estimated_bytes > settings_.max_bytes) {
        auto after = std::make_shared<Rooms>(*rooms_);
        evict_far_sites(*after, focus, settings_.max_bytes, influence_, in_use_);
        rooms_ = std::move(after);
    }
}

void RoomBuilder::set_complete(bool is_complete)
{
    if (rooms_->is_complete != is_complete) {
        auto after = std::make_shared<Rooms>(*rooms_);
        after->is_complete = is_complete;
        rooms_ = std::move(after);
    }
}

std::vector<BrickRange> RoomBuilder::follow(std::shared_ptr<const Traversal> geometry,
                                            std::span<const Box> changed)
{
    const Lattice lattice = rooms_->lattice;
    std::vector<Extent> extents;
    for (const Box& box : changed) {
        if (!box.isEmpty()) {
            extents.push_back(lattice.clipped_to_plan(lattice.from_world(box)));
        }
    }
    std::erase_if(extents, [](const Extent& extent) { return extent.isEmpty(); });

    StoreUpdate update = update_for(*rooms_);
    update.geometry = geometry;
    Survey survey = rooms_->survey;
    BrickChanges bricks;
    std::vector<BrickRange> stale;
    std::shared_ptr<const BrickKeys> refused = rooms_->refused;
    bool has_grown = false;
    if (lattice.flat()) {
        bricks = plan_footprint(update, lattice, rooms_->map, extents, influence_.cap);
    } else {
        Footprint footprint(update, lattice, influence_, rooms_->map, survey, *refused);
        stale = footprint.follow(extents);
        bricks = footprint.changes();
        refused = std::make_shared<const BrickKeys>(footprint.refused());
        // Ids pass on by the cells that old and new rooms share, so the old cells are needed.
        std::vector<BrickRange> affected = rooms_fitted_to(*rooms_, extents);
        for (const BrickRange& range : stale) {
            affected.push_back(range.widened(influence_.columns));
        }
        for (const Cell& column : columns_around(bricks.added.with(bricks.removed), 0)) {
            affected.push_back(BrickRange{column, column}.widened(influence_.columns));
        }
        const Point range = CoarseBrickBuilder::range(LargeAir(lattice, influence_.cap));
        for (const Extent& extent : extents) {
            affected.push_back(BrickRange::reaching(grown(extent, range)));
        }
        has_grown = restore_sites(affected) || !bricks.added.empty();
    }

    // A sheet has no thickness but its material's, so when a material is redefined every wall must
    // be probed again.
    const bool redefined = rooms_->geometry && toolkit::any_material_redefined(
                                                   rooms_->geometry->frame(), geometry->frame());
    auto after = std::make_shared<Rooms>(*rooms_);
    after->geometry = std::move(geometry);
    after->survey = std::move(survey);
    for (const Box& box : changed) {
        move_outside_point_beyond(box, *after);
    }
    after->is_complete = after->is_complete && refused->empty();
    after->refused = std::move(refused);
    finish(bricks, extents, std::move(after), redefined);
    // An evicted site keeps its apertures, so it is brought back to have them found again.
    for (const Cell& key : redefined ? rooms_->map.keys_of(Residence::evicted) : BrickKeys()) {
        restore_site(column_of(key));
    }
    if (has_grown) {
        evict_far_from(column_of(stale.front().first));
    }
    return stale;
}

StoreUpdate RoomBuilder::update_for(const Rooms& rooms) const
{
    return {rooms.geometry, {}, stop_, share_, {}};
}

void RoomBuilder::finish(const BrickChanges& bricks, std::span<const Extent> changed,
                         std::shared_ptr<Rooms> after, bool all_walls)
{
    const Rooms& before = *rooms_;
    const StoreUpdate update = update_for(*after);
    const CellChanges cells = update_cells(update, bricks, changed, metric_, *after);
    const BrickKeys touched = cells.summarized.with(cells.removed);
    IdAssignment ids = assign_ids(
        before, touched, merge_locally(before, after->map, touched, metric_), new_id_, *after);

    ApertureChanges stale{.disturbed = cells.altered,
                          .unprobed =
                              all_walls ? after->map.keys_of(Residence::resident) : cells.added,
                          .removed = cells.removed,
                          .reassigned = std::move(ids.reassigned)};
    stale.disturbed.insert(stale.disturbed.end(), changed.begin(), changed.end());
    update_apertures(update, stale, settings_.max_wall_thickness, before, *after);
    after->estimated_bytes += bytes_of_records(after->map, cells.summarized);
#ifndef NDEBUG
    after->check_invariants(touched);
#endif
    changes_.insert(changes_.end(), ids.changes.begin(), ids.changes.end());
    rooms_ = std::move(after);
}

} // namespace atrium::rooms
