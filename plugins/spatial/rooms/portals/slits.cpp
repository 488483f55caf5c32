// Finds the gap beside a door that is ajar by less than a cell, as part of step 8 in
// room_store.cpp.
//
// No link passes such a gap, so the lattice sees only a closed aperture. If that has the shape of a
// door, the faces at each of its sides are cut by a level plane, halfway up. A gap is where two
// edges of the cut come close without meeting, and no other edge lies between them. It is a slit if
// straight lines lead from its middle to cells of both regions. Every slit is therefore a real way
// through the air, though one with a bend in it, such as round a door's rebate, may be missed.

#include "slits.hpp"

#include <algorithm>
#include <numbers>

namespace atrium::rooms {
namespace {

/// In metres: the widest and the lowest door. A window's casement counts as one.
constexpr double widest_door = 2.5;
constexpr double lowest_door = 0.7;
/// In metres. A narrower gap is the play that a shut door has in its frame.
constexpr double narrowest_slit = 0.02;
/// In cells. A link always passes a wider gap, at any angle.
constexpr double widest_slit = 1.5;
/// In cells: how far from a door's side a slit can be, and how far a way through it is followed.
/// That is also the thickest door.
constexpr double slit_range = 2;
constexpr double passage = 1.5;
/// In cells: how far the end of that way looks for a cell of air.
constexpr int sight_range = 2;
/// A cut with more edges than this is no door frame, and comparing them all would be slow.
constexpr std::size_t max_cut_edges = 200;

int up_axis(const Lattice& lattice)
{
    return lattice.flat() ? 2 : 1;
}

Point nearest_on(const Point& from, const Point& to, const Point& point)
{
    const Point way = to - from;
    return from + way * std::clamp(way.dot(point - from) / way.squaredNorm(), 0.0, 1.0);
}

} // namespace

std::vector<ApertureShape> SlitFinder::beside(const BorderPatch& patch, const ApertureShape& shape)
{
    const Lattice& lattice = rooms_.lattice;
    const Point up = Point::Unit(up_axis(lattice));
    if (std::abs(shape.normal.dot(up)) > 0.5 || patch.depth > passage * patch.area ||
        rooms_.is_pocket(patch.from) || rooms_.is_pocket(patch.to)) {
        return {};
    }
    const Point along = up.cross(shape.normal).normalized();
    Eigen::AlignedBox2d door;
    for (const Point& corner : shape.outline) {
        door.extend(
            Eigen::Vector2d(along.dot(corner - shape.centre), up.dot(corner - shape.centre)));
    }
    const Eigen::Vector2d size = door.sizes() * lattice.cell_size();
    if (size.x() > widest_door || (!lattice.flat() && size.y() < lowest_door)) {
        return {};
    }

    std::vector<ApertureShape> slits;
    for (const double side : {door.min().x(), door.max().x()}) {
        const Point jamb = shape.centre + along * side;
        cut_around(jamb);
        for (const Gap& gap : gaps_near(jamb)) {
            const auto is_known = [&](const ApertureShape& slit) {
                return up.cross(slit.centre - gap.middle).norm() < slit_range;
            };
            if (std::ranges::any_of(slits, is_known)) {
                continue;
            }
            const Point way = up.cross(gap.across);
            const RegionId ahead = region_toward(gap.middle, way);
            if ((ahead == patch.to || ahead == patch.from) &&
                region_toward(gap.middle, -way) == (ahead == patch.to ? patch.from : patch.to)) {
                slits.push_back(
                    shape_of(gap, ahead == patch.to ? way : -way, door.sizes().y() / 2));
                faces_read_.push_back(grown(Extent(gap.middle), up * door.sizes().y() / 2));
            }
        }
    }
    return slits;
}

void SlitFinder::cut_around(const Point& point)
{
    const int up = up_axis(rooms_.lattice);
    Point half = Point::Constant(slit_range + passage);
    half[up] = 0.01;
    const Extent window = grown(Extent(point), half);
    faces_read_.push_back(window);
    edges_.clear();
    for (const LatticeFace& face : faces_.find(*rooms_.geometry, rooms_.lattice, window)) {
        std::array<Point, 2> ends;
        int count = 0;
        for (int i = 0; i < 3; ++i) {
            const Point& a = face.corners[i];
            const Point& b = face.corners[(i + 1) % 3];
            if ((a[up] < point[up]) != (b[up] < point[up])) {
                ends[count++] = a + (b - a) * ((point[up] - a[up]) / (b[up] - a[up]));
            }
        }
        if (count == 2 && !face.air && ends[0] != ends[1]) {
            edges_.push_back({ends[0], ends[1]});
        }
    }
    if (edges_.size() > max_cut_edges) {
        edges_.clear();
    }
}

// Two edges that do not cross are nearest at an end of one of them.
std::vector<SlitFinder::Gap> SlitFinder::gaps_near(const Point& point) const
{
    const double narrowest = narrowest_slit / rooms_.lattice.cell_size();
    std::vector<Gap> gaps;
    for (const Edge& one : edges_) {
        for (const Point& end : {one.from, one.to}) {
            if ((end - point).norm() > slit_range + widest_slit) {
                continue;
            }
            for (const Edge& other : edges_) {
                const Point across = nearest_on(other.from, other.to, end) - end;
                const Point middle = end + across / 2;
                const double width = across.norm();
                const auto narrows = [&](const Edge& third) {
                    return (nearest_on(third.from, third.to, middle) - middle).norm() <
                           0.49 * width;
                };
                const auto is_the_same = [&](const Gap& gap) {
                    return (gap.middle - middle).norm() < 0.01;
                };
                if (width >= narrowest && width <= widest_slit &&
                    (middle - point).norm() <= slit_range &&
                    std::ranges::none_of(gaps, is_the_same) &&
                    std::ranges::none_of(edges_, narrows)) {
                    gaps.push_back({middle, across / width, width});
                }
            }
        }
    }
    std::ranges::stable_sort(gaps, {}, &Gap::width);
    return gaps;
}

RegionId SlitFinder::region_toward(const Point& point, const Point& way)
{
    const Point up = Point::Unit(up_axis(rooms_.lattice));
    for (const int sixteenths : {0, 1, -1, 2, -2, 3, -3}) {
        const Point step = Eigen::AngleAxisd(sixteenths * std::numbers::pi / 8, up) * way * passage;
        const auto blocks = [&](const Edge& edge) {
            const auto turn = [&](const Point& a, const Point& b) { return up.dot(a.cross(b)); };
            const Point side = edge.to - edge.from;
            return turn(step, edge.from - point) * turn(step, edge.to - point) <= 0 &&
                   turn(side, point - edge.from) * turn(side, point + step - edge.from) <= 0;
        };
        if (std::ranges::any_of(edges_, blocks)) {
            continue;
        }
        const Extent around = grown(Extent(point + step), Point::Constant(sight_range + 1));
        faces_read_.push_back(around);
        cells_read_.extend(around);
        BrickCursor cursor(rooms_.map);
        const auto seen = cell_search_.nearest_air(rooms_, point + step, sight_range,
                                                   [](const Cell& /*cell*/) { return false; });
        if (seen && seen->sightline == VisibleCellSearch::Sightline::clear) {
            return region_at(cursor.locate(seen->cell), index_in_brick(seen->cell));
        }
    }
    return no_region;
}

ApertureShape SlitFinder::shape_of(const Gap& gap, const Point& normal, double half_height) const
{
    const Lattice& lattice = rooms_.lattice;
    const Point up = Point::Unit(up_axis(lattice));
    const Point side = up.cross(normal) * (gap.width / 2);
    if (lattice.flat()) {
        return {gap.width, gap.middle, normal, {gap.middle - side, gap.middle + side}};
    }
    const auto end_along = [&](const Point& way) -> Point {
        double length = half_height;
        visit_faces_across(*rooms_.geometry, lattice, gap.middle, gap.middle + way * half_height,
                           [&](const LatticeFace& face) {
                               length = std::min(length, -face.height_of(gap.middle) /
                                                             face.normal.dot(way));
                               return Visit::more;
                           });
        return gap.middle + way * length;
    };
    const Point low = end_along(-up);
    const Point high = end_along(up);
    return {gap.width * (high - low).norm(),
            (low + high) / 2,
            normal,
            {low - side, low + side, high + side, high - side}};
}

} // namespace atrium::rooms
