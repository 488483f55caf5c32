// Tells a doorway from a mere gap, for the second pass of merging.cpp.
//
// A doorway is a hole in a wall, and is small beside the air on both sides of it. A wall reaches
// the ceiling, and furniture does not. So an opening counts as being as wide all the way down as it
// is at the ceiling, which ignores bookcases and wardrobes, and leaves a door with a lintel small.
// It is compared with four measures of the air beside it:
//
// - Its cross-section, parallel to the opening. This is what a wall there would have to fill.
// - Its bore, which is the cross-section of a square tube that has as much wall for its volume.
//   That does not depend on direction, and so holds round the bends of a corridor.
// - Its whole surface. Air that has few walls is a part of whatever it is open to.
// - Its volume, against that of the cone from its middle to the opening. By the divergence theorem
//   the cones to all of its boundary fill it, and each face of a box has a sixth, whatever the
//   box's proportions. So this counts how many of its sides are open. It sees the two mouths of a
//   tunnel, whose projected areas cancel, and whose share of the surface is small.
//
// The result depends on the opening and its two sides alone. tests/rooms/buildings_test.cpp holds
// the buildings that the shares below must get right.

#include "opening.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

/// The part of an opening's own area that counts under a lintel. Less would cut caves and vaults
/// apart, and more would lose the doors of narrow corridors.
constexpr double lintel_discount = 0.8;
/// An opening is no doorway if it has this share of the cross-sections of both sides, as beside a
/// pillar. A plan shows no lintels, so its doorways fill more of their walls.
constexpr double of_both_sections = 0.4;
constexpr double of_both_sections_in_plan = 0.6;
/// In square metres. That rule spares an opening no larger than a door that reaches the ceiling.
constexpr double largest_door = 2.6;
/// One side is enough for an arcade, which has this many times the square of its widest gap.
constexpr double arcade_arches = 4;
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
/// Nor if its cone is as much of either side's volume as the cones to this many faces. It is
/// `open_faces` under a lintel.
constexpr double open_cones_indoors = lintel_discount * open_faces;
/// A way out must be wider, since it takes a whole room with it. The mouths of a tunnel have 2, and
/// doors that take 0.7 of both ends of a passage have 1.4.
constexpr double open_cones_outward = 1.6;

/// The width of an opening at the ceiling, in cells. It is 0 under a lintel.
double width_at_ceiling(const Opening& opening, const Extent& a, const Extent& b)
{
    if (static_cast<float>(std::min(a.max().y(), b.max().y())) > opening.top) {
        return 0;
    }
    // A single row of links may be a crack over a wall, or the space over a tall bookcase. It
    // counts for at most twice the way past it, and so for nothing over a whole wall.
    return std::min(opening.top_width, 3 * opening.second_width);
}

/// The factor by which counting links has missed some of a narrow passage's width, which its
/// clearance shows. That errs high beside a thin wall, so it adds half a cell at most.
double undercount(double width, double clear_width)
{
    const double missed = std::min(clear_width - width, 0.5);
    return width > 0 && missed > 0 ? clear_width / std::max(clear_width - missed, 1.0) : 1;
}

/// The projected area of some links that counts under a lintel. A level opening has no lintel, and
/// a plan shows none.
double discounted(const VectorArea& area, const Lattice& lattice)
{
    const double share = lattice.flat() ? 1 : lintel_discount;
    return area.sum.cwiseProduct(Point(share, 1, share)).norm();
}

/// How many of a side's faces an opening amounts to, by the volume of its cone. `sign` is -1 if the
/// opening leads into that side.
double cone_faces(const VectorArea& area, int sign, const OpeningSide& side)
{
    return side.outside ? 0
                        : 2 * sign * area.moment_about(side.moments.middle) / side.moments.size();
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
    return {{contact.opening.cast<double>() / 2, contact.moment / 2},
            contact.links / 2.0,
            contact.ridge,
            contact.top,
            contact.top_row.cast<double>().norm() / 2,
            contact.second_row.cast<double>().norm() / 2};
}

void Opening::add(const Opening& other, int sign)
{
    area.add(other.area, sign);
    links += other.links;
    ridge = std::max(ridge, other.ridge);
    const float highest = std::max(top, other.top);
    second_width = width_at(highest - 1) + other.width_at(highest - 1);
    top_width = width_at(highest) + other.width_at(highest);
    top = highest;
}

double openness(const Opening& opening, const OpeningSide& a, const OpeningSide& b,
                const Lattice& lattice, const DistanceMetric& metric)
{
    if (opening.links == 0) {
        return 0;
    }
    const bool flat = lattice.flat();
    const bool indoors = !a.outside && !b.outside;
    // The outside has neither walls nor a ceiling, so the other side stands in for it.
    const OpeningSide& first = a.outside ? b : a;
    const OpeningSide& second = b.outside ? a : b;
    const double walls = std::min(first.moments.walls, second.moments.walls);
    double result = opening.links / (opening.links + walls) * lattice.directions() / open_faces;

    const Extent& first_bounds = first.moments.bounds;
    const Extent& second_bounds = second.moments.bounds;
    const double width = flat ? 0 : width_at_ceiling(opening, first_bounds, second_bounds);
    const double share = width > 0 ? 1 : lintel_discount;
    const double cones = std::max(cone_faces(opening.area, 1, a), cone_faces(opening.area, -1, b));
    const double open_cones = indoors ? open_cones_indoors : open_cones_outward;
    result = std::max(result, share * cones / open_cones);

    // What stops short of the ceiling is furniture indoors, but a wall or a parapet at the outside.
    const double height = indoors && width > 0
                              ? std::min(first_bounds.sizes().y(), second_bounds.sizes().y()) + 1
                              : 0;
    const double counted = std::max(discounted(opening.area, lattice), width * height);
    const double clear_width = 2 * opening.ridge * metric.cap() / max_clearance;
    const double area = counted * undercount(width, clear_width);
    const double projected = opening.area.sum.norm();
    if (projected > 0) {
        const Point normal = opening.area.sum / projected;
        const auto [least, most] = std::minmax({per_section(a, normal), per_section(b, normal)});
        const double of_both = flat ? of_both_sections_in_plan : of_both_sections;
        const bool may_be_a_door = !flat && counted * lattice.side_measure() <= largest_door;
        const bool is_an_arcade = !flat && indoors && !may_be_a_door &&
                                  projected >= arcade_arches * clear_width * clear_width;
        result = std::max({result, may_be_a_door ? 0 : area * least / of_both,
                           area * most / (is_an_arcade ? of_both : of_either_section)});
    }
    if (!indoors) {
        // Pieces of the outside need not touch, so each may have only a part of the whole way out.
        const VectorArea& way_out = first.moments.way_out;
        result = std::max({result, share * cone_faces(way_out, 1, first) / open_cones,
                           discounted(way_out, lattice) *
                               per_section(first, way_out.sum.normalized()) / of_either_section});
    } else if (const int peak = std::max(a.peak, b.peak); opening.ridge >= bend_ridge * peak) {
        const double least = std::min(per_bore(a, lattice), per_bore(b, lattice));
        const double across = flat ? opening.top_width : counted;
        result = std::max(result, across * least / of_both_bores);
        // A third basin may have taken much of the passage's area, as it can at a side door. The
        // clearance still shows that nothing narrows it, unless that is capped.
        if (width > 0 && peak < int{max_clearance}) {
            result = std::max(result, opening.ridge / (wide_neck * peak));
        }
    }
    return result;
}

} // namespace atrium::rooms
