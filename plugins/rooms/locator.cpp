#include "locator.hpp"

namespace atrium::rooms {

Locator::Answer Locator::locate(const Rooms& rooms, const Vec3& point)
{
    if (!point.allFinite()) {
        return {no_region, Way::none};
    }
    if (point.cwiseAbs().maxCoeff() > max_coordinate) {
        return {outside_id, Way::clear};
    }
    if (matter_.in_matter(*rooms.geometry, point, shapes_rooms)) {
        return {no_region, Way::none};
    }
    const Point from = rooms.lattice.from_world(point);
    const Cell corner = round_down(from);
    if (const auto place = rooms.map.place(brick_of(corner)); place.entry == nullptr) {
        const RegionId region = rooms.region_of(place.piece);
        return {region != no_region ? region : outside_id, Way::clear};
    }
    return search_cells(rooms, from);
}

Locator::Answer Locator::search_cells(const Rooms& rooms, const Point& from)
{
    blockers_.clear();
    Answer best{no_region, Way::none};
    for (int radius = 1; radius <= 4 && best.way < Way::through_air_object; radius *= 2) {
        gather(rooms, from, radius);
        for (const Candidate& candidate : candidates_) {
            const bool pocket = is_pocket(*rooms.find(candidate.region));
            if (pocket && best.way >= Way::pocket) {
                continue;
            }
            Way way = way_between(rooms, from, centre(candidate.cell));
            if (way != Way::none && pocket) {
                way = Way::pocket;
            }
            if (way == Way::clear) {
                return {candidate.region, way};
            }
            if (way > best.way || best.region == no_region) {
                best = {candidate.region, way};
            }
        }
    }
    return best.region != no_region ? best : Answer{outside_id, Way::none};
}

Locator::Way Locator::way_between(const Rooms& rooms, const Point& from, const Point& to)
{
    if (std::ranges::any_of(blockers_, [&](const Face& face) { return face.cuts(from, to); })) {
        return Way::none;
    }
    Way way = Way::clear;
    visit_faces_across(*rooms.geometry, rooms.lattice, from, to, [&](const Face& face) {
        if (face.air) {
            way = Way::through_air_object;
            return Visit::more;
        }
        way = Way::none;
        blockers_.push_back(face);
        return Visit::stop;
    });
    return way;
}

void Locator::gather(const Rooms& rooms, const Point& point, int radius)
{
    candidates_.clear();
    CellReader cells(rooms.map);
    const int side = 2 * radius;
    const Cell first = round_down(point) - (radius - 1);
    for (int i = 0; i < side * side * side; ++i) {
        const Cell cell = first + Cell(i % side, i / side % side, i / side / side);
        if (const RegionId region = rooms.region_of(cells.piece_at(cell)); region != no_region) {
            candidates_.push_back({(centre(cell) - point).squaredNorm(), cell, region});
        }
    }
    std::ranges::sort(candidates_, {}, &Candidate::squared_distance);
}

} // namespace atrium::rooms
