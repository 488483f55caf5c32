#include "room_store.hpp"

#include <set>

#include "brick_builder.hpp"
#include "footprint.hpp"
#include "inheritance.hpp"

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

Region outside_region(const Frame& frame)
{
    const Box all =
        bounds_of_role(frame, Role::architecture).merged(bounds_of_role(frame, Role::terrain));
    Vec3 above = Vec3::Zero();
    if (!all.isEmpty()) {
        above = all.center();
        above.y() = all.max().y() + 1 + std::abs(all.max().y()) / 1000;
    }
    return {.id = outside_id, .outside = true, .point = above};
}

/// Whether a new mesh can move an object's matter even where its faces stay as they were.
bool matter_may_move(const Object& before, const Object& after)
{
    const Mesh& was = before.mesh;
    const Mesh& is = after.mesh;
    if (was.identity() == is.identity() || !after.solid) {
        return false;
    }
    const bool same_bounds =
        was.bounds().min() == is.bounds().min() && was.bounds().max() == is.bounds().max();
    return !was.closed() || !is.closed() || was.faces_inward() != is.faces_inward() ||
           (is.faces_inward() && !same_bounds);
}

} // namespace

bool RoomStore::depends_on(const Object& object) const
{
    return shapes_rooms(object);
}

std::shared_ptr<const Store::Version> RoomStore::update(const StoreUpdate& update)
{
    const auto& [geometry, changed, stop, share] = update;
    auto map = renew_bricks(*geometry, stale_ranges(*geometry, changed), stop);
    if (!map) {
        return nullptr;
    }
    auto rooms = std::make_shared<Rooms>();
    rooms->geometry = geometry;
    rooms->lattice = lattice_;
    rooms->map = std::move(*map);
    name_regions(*rooms, partition(rooms->map));
    latest_ = rooms;
    return rooms;
}

std::vector<BrickRange> RoomStore::stale_ranges(const Traversal& geometry,
                                                std::span<const Box> changed) const
{
    std::vector<BrickRange> ranges;
    const auto add = [&](const Box& box) {
        if (!box.isEmpty()) {
            ranges.push_back(BrickRange::feeling(lattice_.from_world(box)));
        }
    };
    if (!latest_) {
        add(bounds_of_role(geometry.frame(), Role::architecture));
        return ranges;
    }

    std::set<ObjectId> touched;
    std::vector<const Object*> found;
    for (const Box& box : changed) {
        if (box.isEmpty()) {
            continue;
        }
        add(box);
        for (const Traversal* version : {latest_->geometry.get(), &geometry}) {
            toolkit::find_objects(*version, Probe::around(box), found);
            for (const Object* object : found) {
                touched.insert(object->id);
            }
        }
    }
    for (const ObjectId id : touched) {
        const Object* before = latest_->geometry->frame().find(id);
        const Object* after = geometry.frame().find(id);
        if (before != nullptr && after != nullptr && shapes_rooms(*after) &&
            matter_may_move(*before, *after)) {
            add(before->bounds.merged(after->bounds));
        }
    }
    return ranges;
}

std::optional<BrickMap> RoomStore::renew_bricks(const Traversal& geometry,
                                                std::span<const BrickRange> stale,
                                                const std::stop_token& stop) const
{
    const BrickMap nothing;
    const BrickMap& old = latest_ ? latest_->map : nothing;

    // An edit at any height can cover or uncover a column, so whole columns are planned anew.
    std::set<Cell, decltype(&in_row_order)> planned(&in_row_order);
    for (const BrickRange& range : stale) {
        for (const Cell& key : find_footprint(geometry, lattice_, range, stop)) {
            planned.insert(key);
        }
        require_affordable(planned.size(), lattice_);
    }
    std::vector<BrickMap::Entry> entries;
    for (const auto& entry : old.entries()) {
        if (std::ranges::none_of(stale, [&](auto& in) { return in.holds_column_of(entry.key); })) {
            entries.push_back(entry);
        }
    }
    const auto kept = static_cast<std::ptrdiff_t>(entries.size());
    require_affordable(entries.size() + planned.size(), lattice_);

    const auto builder = std::make_unique<BrickBuilder>(geometry, lattice_);
    for (const Cell& key : planned) {
        if (stop.stop_requested()) {
            break;
        }
        const BrickMap::Entry* same = old.place(key).entry;
        const bool current =
            same != nullptr && std::ranges::none_of(stale, [&](auto& in) { return in.holds(key); });
        entries.push_back({.key = key, .brick = current ? same->brick : builder->build(key)});
    }
    if (stop.stop_requested()) {
        return std::nullopt;
    }
    std::ranges::inplace_merge(entries, entries.begin() + kept, in_row_order,
                               &BrickMap::Entry::key);
    return BrickMap(std::move(entries));
}

void RoomStore::name_regions(Rooms& rooms, const Partition& parts)
{
    const Rooms nothing;
    std::vector<RegionId> ids = inherit_ids(latest_ ? *latest_ : nothing, rooms.map, parts);

    rooms.regions.push_back(outside_region(rooms.geometry->frame()));
    for (std::size_t i = Partition::outside + 1; i < ids.size(); ++i) {
        if (ids[i] == no_region) {
            ids[i] = ++last_id_;
        }
        const auto& [summary, heart] = parts.bodies[i];
        // The correction can overshoot for a few cells that are wedged between faces.
        const double cells = std::max(summary.volume, summary.cells / 100);
        const Point half = Point::Constant(0.5);
        rooms.regions.push_back({.id = ids[i],
                                 .volume = static_cast<float>(cells * lattice_.cell_volume()),
                                 .bounds = lattice_.to_world(Extent(summary.bounds.min() - half,
                                                                    summary.bounds.max() + half)),
                                 .point = lattice_.to_world(heart)});
    }
    std::ranges::sort(rooms.regions, {}, &Region::id);
    std::ranges::remove_copy_if(rooms.regions, std::back_inserter(rooms.listed), is_pocket);
    for (const std::uint32_t body : parts.piece_bodies) {
        rooms.piece_regions.push_back(body == Partition::matter ? no_region : ids[body]);
    }
}

} // namespace atrium::rooms
