// Tells a doorway from a mere gap, for the second pass of merging.cpp.
//
// A doorway is a hole in a wall, and is small beside the air on both sides of it. A wall reaches
// the ceiling, and furniture does not. So an opening counts as being as wide all the way down as it
// is at the ceiling, which ignores bookcases and wardrobes, and leaves a door with a lintel small.
// That area is compared with three measures of the air beside it:
//
// - Its cross-section, parallel to the opening. This is what a wall there would have to fill.
// - Its bore, which is the cross-section of a square tube that has as much wall for its volume.
//   That does not depend on direction, and so holds round the bends of a corridor.
// - Its whole surface. Air that has few walls is a part of whatever it is open to.
//
// The result depends on the opening and its two sides alone. tests/rooms/buildings_test.cpp holds
// the buildings that the shares below must get right.

#include "opening.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

/// The part of an opening's own area that counts however narrow it is at the ceiling. Less would
/// cut caves and vaults apart, and more would lose the doors of narrow corridors.
constexpr double lintel_discount = 0.8;
/// An opening is no doorway if it has this share of the cross-sections of both sides, as beside a
/// pillar. A plan shows no lintels, so its doorways fill more of their walls.
constexpr double of_both_sections = 0.4;
constexpr double of_both_sections_in_plan = 0.6;
/// In square metres. That rule spares an opening no larger than a door that reaches the ceiling.
constexpr double largest_door = 2.6;
/// An opening is no doorway either if it has this share of either one's, as at the mouth of an
/// alcove.
constexpr double of_either_section = 0.7;
/// Nor if it has this share of both bores, while it keeps `bend_ridge` of the higher peak's
/// clearance. The clearance tells a corridor from a room whose furniture gives it a small bore.
constexpr double of_both_bores = 0.8;
constexpr double bend_ridge = 0.72;
/// Nor if it is as much of either side's surface as this many of a cube's six faces, or of a
/// square's four edges.
constexpr double open_faces = 1.5;

/// The area that an opening would have if it were everywhere as wide as at the ceiling. It is 0
/// under a lintel.
double area_from_ceiling(const Opening& opening, const OpeningSide& a, const OpeningSide& b)
{
    const Extent& first = a.moments.bounds;
    const Extent& second = b.moments.bounds;
    if (static_cast<float>(std::min(first.max().y(), second.max().y())) > opening.top) {
        return 0;
    }
    return opening.top_width * (std::min(first.sizes().y(), second.sizes().y()) + 1);
}

/// The inverse of a side's cross-section, which is its volume over its extent along `normal`.
double per_section(const OpeningSide& side, const Point& normal)
{
    return side.outside ? 0 : side.moments.extent_along(normal) / side.moments.size();
}

/// The inverse of a side's bore. A square tube of width w has 4 / w of wall for each unit of
/// volume, and a strip in a plan has 2 / w.
double per_bore(const OpeningSide& side, const Lattice& lattice)
{
    const double per_width = side.moments.walls / side.moments.size() / (lattice.flat() ? 2 : 4);
    return lattice.flat() ? per_width : per_width * per_width;
}

} // namespace

Opening Opening::of(const BasinContact& contact)
{
    if (contact.forced) {
        return {};
    }
    return {contact.opening.cast<double>() / 2, contact.links / 2.0, contact.ridge, contact.top,
            contact.top_row.cast<double>().norm() / 2};
}

void Opening::add(const Opening& other, int sign)
{
    sum += other.sum * sign;
    links += other.links;
    ridge = std::max(ridge, other.ridge);
    if (other.top >= top) {
        top_width = other.top_width + (other.top == top ? top_width : 0);
        top = other.top;
    }
}

double openness(const Opening& opening, const OpeningSide& a, const OpeningSide& b,
                const Lattice& lattice)
{
    if (opening.links == 0) {
        return 0;
    }
    const bool indoors = !a.outside && !b.outside;
    const OpeningSide& inner = a.outside ? b : a;
    const double walls = indoors ? std::min(a.moments.walls, b.moments.walls) : inner.moments.walls;
    double result = opening.links / (opening.links + walls) * lattice.directions() / open_faces;

    // Openings on opposite sides cancel in `projected`, but not in the width of the top row.
    const double projected = opening.sum.norm();
    const double area = lattice.flat() ? projected
                                       : std::max(lintel_discount * projected,
                                                  indoors ? area_from_ceiling(opening, a, b) : 0);
    if (projected > 0) {
        const Point normal = opening.sum / projected;
        const auto [least, most] = std::minmax({per_section(a, normal), per_section(b, normal)});
        const double of_both = lattice.flat() ? of_both_sections_in_plan : of_both_sections;
        const bool may_be_a_door = !lattice.flat() && area * lattice.side_measure() <= largest_door;
        result = std::max(
            {result, may_be_a_door ? 0 : area * least / of_both, area * most / of_either_section});
    }
    // Pieces of the outside need not touch, so each may have only a part of the whole way out.
    if (const double way_out = inner.moments.way_out.norm(); !indoors && way_out > 0) {
        result = std::max(result, (lattice.flat() ? 1 : lintel_discount) * way_out *
                                      per_section(inner, inner.moments.way_out / way_out) /
                                      of_either_section);
    }
    if (indoors && opening.ridge >= bend_ridge * std::max(a.peak, b.peak)) {
        const double least = std::min(per_bore(a, lattice), per_bore(b, lattice));
        result =
            std::max(result, (lattice.flat() ? opening.top_width : area) * least / of_both_bores);
    }
    return result;
}

} // namespace atrium::rooms
