#include "visible_cell_search.hpp"

#include <algorithm>

namespace atrium::rooms {

std::optional<VisibleCellSearch::FoundCell>
VisibleCellSearch::nearest_air(const Rooms& rooms, const Point& from, int reach,
                               FunctionRef<bool(const Cell&)> is_last_resort,
                               const NearbyFaces* nearby)
{
    blockers_.clear();
    std::optional<FoundCell> best;
    for (int radius = 0; radius <= reach; radius = std::max(2 * radius, 1)) {
        gather(rooms, from, radius);
        for (const Candidate& candidate : candidates_) {
            const bool last_resort = is_last_resort(candidate.cell);
            if (last_resort && best && best->sightline >= Sightline::last_resort) {
                continue;
            }
            const Sightline seen = sightline_between(rooms, from, centre(candidate.cell), nearby);
            const Sightline sightline = last_resort ? std::min(seen, Sightline::last_resort) : seen;
            if (sightline == Sightline::clear) {
                return FoundCell{candidate.cell, sightline};
            }
            if (!best || sightline > best->sightline) {
                best = {candidate.cell, sightline};
            }
        }
        if (radius > 0 && best && best->sightline == Sightline::through_air_object) {
            break;
        }
    }
    return best;
}

VisibleCellSearch::Sightline VisibleCellSearch::sightline_between(const Rooms& rooms,
                                                                  const Point& from,
                                                                  const Point& to,
                                                                  const NearbyFaces* nearby)
{
    if (std::ranges::any_of(blockers_,
                            [&](const LatticeFace& face) { return face.cuts(from, to); })) {
        return Sightline::blocked;
    }
    Sightline sightline = Sightline::clear;
    const auto meet = [&](const LatticeFace& face) {
        if (face.air) {
            sightline = Sightline::through_air_object;
            return Visit::more;
        }
        sightline = Sightline::blocked;
        blockers_.push_back(face);
        return Visit::stop;
    };
    if (nearby != nullptr) {
        nearby->visit_across(from, to, meet);
    } else {
        visit_faces_across(*rooms.geometry, rooms.lattice, from, to, meet);
    }
    return sightline;
}

void VisibleCellSearch::gather(const Rooms& rooms, const Point& point, int radius)
{
    candidates_.clear();
    BrickCursor cursor(rooms.map);
    const int side = std::max(2 * radius, 1);
    Cell first = radius == 0 ? nearest_cell(point) : Cell(round_down(point) - (radius - 1));
    first.z() = rooms.lattice.flat() ? 0 : first.z();
    for (int z = 0; z < (rooms.lattice.flat() ? 1 : side); ++z) {
        for (int y = 0; y < side; ++y) {
            for (int x = 0; x < side; ++x) {
                if (const Cell cell = first + Cell(x, y, z); cursor.is_air(cell)) {
                    candidates_.push_back({(centre(cell) - point).squaredNorm(), cell});
                }
            }
        }
    }
    std::ranges::sort(candidates_, {}, [](const Candidate& each) { return each.squared_distance; });
}

} // namespace atrium::rooms
