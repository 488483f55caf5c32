// Point location: which region is a point in?
//
// Most points lie in a cell that no face touches, and the cell's label is the answer. Near a face,
// the cell's centre may be on the other side of a wall. There the point is tested exactly for
// matter, and then takes the region of the nearest cell of air that it can see.
//
// It runs on the thread that asks, and only reads a finished version.

#include "locator.hpp"

namespace atrium::rooms {

namespace {

/// In cells: how far a point looks for a cell of air. A larger radius would serve points in deeper
/// cracks, but the number of cells to test grows with its cube.
constexpr int lookup_radius = 4;

} // namespace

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
    const auto is_in = [&](FaceFinder::ObjectFilter counts) {
        return matter_.in_matter(*rooms.geometry, point, counts);
    };
    // The inside of a hill is matter, except where a room lies in it.
    const auto unless_in_a_hill = [&](RegionId region) {
        return region == outside_id && is_in(is_ground) ? no_region : region;
    };
    if (place.entry != nullptr && place.entry->brick->homogeneous[cell]) {
        return unless_in_a_hill(region_at(place, cell));
    }
    if (is_in(fills_rooms)) {
        return no_region;
    }
    if (place.entry == nullptr) {
        return unless_in_a_hill(region_at(place, cell));
    }
    BrickCursor cursor(rooms.map);
    const auto region_of_cell = [&](const Cell& each) {
        return region_at(cursor.locate(each), index_in_brick(each));
    };
    // The tip of a sharp corner can become a pocket that is cut off only on the lattice. A visible
    // cell of a real room is therefore better than a nearer cell of a pocket.
    const auto seen = cell_search_.nearest_air(rooms, from, lookup_radius, [&](const Cell& each) {
        return rooms.is_pocket(region_of_cell(each));
    });
    return unless_in_a_hill(seen ? region_of_cell(seen->cell) : outside_id);
}

} // namespace atrium::rooms
