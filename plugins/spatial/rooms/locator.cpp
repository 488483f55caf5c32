#include "locator.hpp"

namespace atrium::rooms {

RegionId Locator::locate(const Rooms& rooms, Vec3 point)
{
    if (!point.allFinite()) {
        return no_region;
    }
    const Lattice& lattice = rooms.lattice;
    if (lattice.flat()) {
        point.y() = lattice.to_world(Point(0, 0, 0)).y();
    }
    if (point.cwiseAbs().maxCoeff() > max_coordinate) {
        return outside_id;
    }
    Point from = lattice.from_world(point);
    from.z() = lattice.flat() ? 0 : from.z();
    const Cell nearest = nearest_cell(from);
    const BrickOrGap place = rooms.map.locate(brick_of(nearest));
    const int cell = index_in_brick(nearest);
    if (place.entry != nullptr && place.entry->brick->homogeneous[cell]) {
        return region_at(place, cell);
    }
    if (matter_.in_matter(*rooms.geometry, point, shapes_rooms)) {
        return no_region;
    }
    if (place.entry == nullptr) {
        return region_at(place, cell);
    }
    BrickCursor cursor(rooms.map);
    const auto region_of_cell = [&](const Cell& each) {
        return region_at(cursor.locate(each), index_in_brick(each));
    };
    // A sharp corner of a room can hold a pocket that is cut off on the lattice alone, so any room
    // in sight is better.
    const auto seen = cell_search_.nearest_air(
        rooms, from, 4, [&](const Cell& each) { return rooms.is_pocket(region_of_cell(each)); });
    return seen ? region_of_cell(seen->cell) : outside_id;
}

} // namespace atrium::rooms
