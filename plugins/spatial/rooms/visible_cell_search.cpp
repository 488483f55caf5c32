#include "visible_cell_search.hpp"

#include <algorithm>

namespace atrium::rooms {

std::optional<Sight::Sighting> Sight::nearest_air(const Rooms& rooms, const Point& from, int reach,
                                                  FunctionRef<bool(const Cell&)> is_poor)
{
    blockers_.clear();
    std::optional<Sighting> best;
    for (int radius = 0; radius <= reach; radius = std::max(2 * radius, 1)) {
        gather(rooms, from, radius);
        for (const Candidate& candidate : candidates_) {
            const bool poor = is_poor(candidate.cell);
            if (poor && best && best->way >= Way::poor) {
                continue;
            }
            const Way seen = way_between(rooms, from, centre(candidate.cell));
            const Way way = poor ? std::min(seen, Way::poor) : seen;
            if (way == Way::clear) {
                return Sighting{candidate.cell, way};
            }
            if (!best || way > best->way) {
                best = {candidate.cell, way};
            }
        }
        if (radius > 0 && best && best->way == Way::through_air_object) {
            break;
        }
    }
    return best;
}

Sight::Way Sight::way_between(const Rooms& rooms, const Point& from, const Point& to)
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

void Sight::gather(const Rooms& rooms, const Point& point, int radius)
{
    candidates_.clear();
    PlaceReader places(rooms.map);
    const int side = std::max(2 * radius, 1);
    Cell first = radius == 0 ? nearest_cell(point) : Cell(round_down(point) - (radius - 1));
    first.z() = rooms.lattice.flat() ? 0 : first.z();
    for (int i = 0; i < side * side * (rooms.lattice.flat() ? 1 : side); ++i) {
        const Cell cell = first + Cell(i % side, i / side % side, i / side / side);
        if (places.is_air(cell)) {
            candidates_.push_back({(centre(cell) - point).squaredNorm(), cell});
        }
    }
    std::ranges::sort(candidates_, {}, &Candidate::squared_distance);
}

} // namespace atrium::rooms
