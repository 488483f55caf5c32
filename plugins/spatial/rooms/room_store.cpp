#include "room_store.hpp"

#include <atrium/toolkit/internal/changed_materials.hpp>
#include <atrium/world.hpp>

#include "cell_update.hpp"
#include "portals/aperture_update.hpp"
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

/// Keeps the outside's point beyond a box: above it, or beside it in a plan.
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

    // A sheet is as thick as its material says.
    const bool redefined =
        before.geometry &&
        !toolkit::have_same_materials(before.geometry->frame(), update.geometry->frame());
    ApertureChanges stale{.disturbed = cells.altered,
                          .unprobed = redefined ? all_bricks(after->map) : cells.added,
                          .removed = cells.removed,
                          .reassigned = std::move(ids.reassigned)};
    stale.disturbed.insert(stale.disturbed.end(), changed.begin(), changed.end());
    update_apertures(update, stale, max_wall_thickness_, before, *after);

    if (before.geometry) {
        const std::scoped_lock lock(unannounced_mutex_);
        unannounced_.reserve(unannounced_.size() + ids.changes.size());
        for (const RoomChange& change : ids.changes) {
            unannounced_.emplace_back(after->number, change);
        }
    }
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
