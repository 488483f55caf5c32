// Finds the gaps that are narrower than a cell, such as beside a door that is ajar, between two
// leaves or under a gate, as part of step 8 in room_store.cpp.
//
// No link passes such a gap, so the lattice sees only a closed aperture. A slit is long, though, so
// one of two planes that cut the aperture like a cross will meet it. A gap is where two edges of
// such a section come close without meeting, and no other edge lies between them. It is a slit if
// straight lines lead from its middle to cells of both regions. Every slit is therefore a real way
// through the air, though one with a bend in it, such as round a door's rebate, may be missed.

#include "slits.hpp"

#include <algorithm>
#include <numbers>

namespace atrium::rooms {
namespace {

/// In metres: the lowest door. A window's casement counts as one.
constexpr double lowest_door = 0.7;
/// In metres: how far above the foot of a tall wall it is cut, so that its doors are cut too.
constexpr double handle_height = 1.1;
/// The upright section lies this share of a wall's width from its middle, where two leaves meet.
constexpr double off_centre = 0.1;
/// In metres. A narrower gap is the play that a shut door has in its frame.
constexpr double narrowest_slit = 0.02;
/// In cells. A link always passes a wider gap, at any angle.
constexpr double widest_slit = 1.5;
/// In cells: how far from an aperture a slit can be, and how far a way through it is followed.
/// That is also the thickest door.
constexpr double slit_range = 2;
constexpr double passage = 1.5;
/// In cells: how far the end of that way looks for a cell of air.
constexpr int sight_range = 2;
/// In cells: a margin for rounding.
constexpr double hair = 0.01;
/// A section with more edges than this, or with more around one corner, shows ornament and no door
/// frame. Comparing them all would be slow.
constexpr std::size_t max_cut_edges = 1000;
constexpr std::size_t max_near_edges = 100;

template <class Vector>
Vector nearest_on(const Vector& from, const Vector& to, const Vector& point)
{
    const Vector way = to - from;
    return from + way * std::clamp(way.dot(point - from) / way.squaredNorm(), 0.0, 1.0);
}

/// Returns the steps that are tried out of a gap, the straightest first.
std::array<Eigen::Vector2d, 7> steps_along(const Eigen::Vector2d& way)
{
    const Eigen::Matrix2d turn = Eigen::Rotation2Dd(std::numbers::pi / 8).toRotationMatrix();
    std::array<Eigen::Vector2d, 7> steps;
    steps[0] = way * passage;
    for (std::size_t i = 1; i < steps.size(); i += 2) {
        steps[i] = turn * steps[i > 1 ? i - 2 : 0];
        steps[i + 1] = turn.transpose() * steps[i - 1];
    }
    return steps;
}

/// Whether a point lies between two faces that are the sides of one solid.
bool is_between_backs(const LatticeFace& a, const LatticeFace& b, const Point& point)
{
    return a.object == b.object && a.object->solid && a.height_of(point) < -hair &&
           b.height_of(point) < -hair;
}

/// Any line through a closed mesh tells, so this takes the one that leaves it by the shorter way.
bool is_in_matter(const Traversal& geometry, const Vec3& point, toolkit::MatterFinder& matter)
{
    using Axes = toolkit::MatterFinder::Axes;
    return geometry.visit_objects({.origin = point}, [&](const Object& object) {
        const Axes axes = object.mesh.closed() ? Axes::only_y : Axes::all;
        return fills_rooms(object) && matter.contains(geometry, object, point, axes) ? Visit::stop
                                                                                     : Visit::more;
    }) == Visit::stop;
}

/// Returns how far the flat surface that `side` is part of reaches beyond a point, along a unit
/// vector, as far as `faces` show.
double reach_of(const LatticeFace& side, std::span<const LatticeFace> faces, const Point& from,
                const Point& way)
{
    double reach = 0;
    for (const LatticeFace& face : faces) {
        if (face.normal.dot(side.normal) > 0.999 &&
            std::abs(face.height_of(from) - side.height_of(from)) < 10 * hair) {
            for (const Point& corner : face.corners) {
                reach = std::max(reach, way.dot(corner - from));
            }
        }
    }
    return reach;
}

} // namespace

void SlitFinder::search(const BorderPatch& patch, const ApertureShape& shape)
{
    const Lattice& lattice = rooms_.lattice;
    const Point up = Point::Unit(lattice.flat() ? 2 : 1);
    if (std::abs(shape.normal.dot(up)) > 0.5 || patch.depth > passage * patch.area ||
        rooms_.is_pocket(patch.from) || rooms_.is_pocket(patch.to)) {
        return;
    }
    const Point along = up.cross(shape.normal).normalized();
    const Point rise = shape.normal.cross(along);
    Eigen::AlignedBox2d wall;
    for (const Point& corner : shape.outline) {
        wall.extend(Place(along.dot(corner - shape.centre), rise.dot(corner - shape.centre)));
    }
    if (!lattice.flat() && wall.sizes().y() * lattice.cell_size() < lowest_door) {
        return;
    }

    const double height = std::min(0.0, wall.min().y() + handle_height / lattice.cell_size());
    section_.origin = shape.centre + rise * height;
    section_.axes << along, shape.normal, rise;
    section_.wall = wall.translated(Place(0, -height));
    search_section(patch);
    if (!lattice.flat()) {
        const double aside = wall.center().x() + off_centre * wall.sizes().x();
        wall.translate(Place(-aside, 0));
        section_.origin = shape.centre + along * aside;
        section_.axes << rise, shape.normal, along;
        section_.wall = {wall.min().reverse(), wall.max().reverse()};
        search_section(patch);
    }
}

void SlitFinder::search_section(const BorderPatch& patch)
{
    cut_faces();
    for (const Gap& gap : find_gaps()) {
        const Point middle = section_.to_lattice(gap.middle);
        const auto is_known = [&](const Slit& slit) {
            const Point line = slit.last - slit.first;
            return slit.to == patch.to &&
                   std::abs(line.dot(section_.axes.col(2))) > line.norm() / 2 &&
                   (nearest_on(slit.first, slit.last, middle) - middle).norm() < slit_range;
        };
        if (std::ranges::any_of(slits_, is_known) || !leads_into_the_wall(gap) ||
            is_in_matter(*rooms_.geometry, rooms_.lattice.to_world(middle), matter_)) {
            continue;
        }
        const RegionId ahead = region_toward(gap.middle, gap.way);
        if ((ahead != patch.to && ahead != patch.from) ||
            region_toward(gap.middle, -gap.way) != (ahead == patch.to ? patch.from : patch.to)) {
            continue;
        }
        if (Slit slit = slit_of(gap, ahead == patch.to ? gap.way : Place(-gap.way), patch.to);
            slit.shape.area > 0) {
            slits_.push_back(std::move(slit));
        }
    }
}

void SlitFinder::cut_faces()
{
    constexpr double margin = slit_range + passage;
    const Eigen::AlignedBox2d strip(Place(section_.wall.min().x() - margin, -margin),
                                    Place(section_.wall.max().x() + margin, margin));
    Extent window;
    for (int i = 0; i < 4; ++i) {
        window.extend(
            section_.to_lattice(strip.corner(static_cast<Eigen::AlignedBox2d::CornerType>(i))));
    }
    window = grown(window, Point::Constant(hair));
    faces_read_.push_back(window);
    edges_.clear();
    for (const LatticeFace& face : faces_.find(*rooms_.geometry, rooms_.lattice, window)) {
        std::array<Point, 3> corners;
        std::ranges::transform(face.corners, corners.begin(), [&](const Point& corner) -> Point {
            return section_.axes.transpose() * (corner - section_.origin);
        });
        std::array<Place, 2> ends;
        int count = 0;
        for (int i = 0; i < 3; ++i) {
            const Point& a = corners[i];
            const Point& b = corners[(i + 1) % 3];
            if ((a.z() < 0) != (b.z() < 0)) {
                ends[count++] = (a + (b - a) * (a.z() / (a.z() - b.z()))).head<2>();
            }
        }
        if (count < 2 || face.air || ends[0] == ends[1]) {
            continue;
        }
        if (const auto bounds = Eigen::AlignedBox2d(ends[0]).extend(ends[1]);
            strip.intersects(bounds)) {
            edges_.push_back({ends[0], ends[1], bounds, &face});
        }
    }
    if (edges_.size() > max_cut_edges) {
        edges_.clear();
    }
}

// Two edges that do not cross are nearest at an end of one of them.
ATRIUM_FLATTEN std::vector<SlitFinder::Gap> SlitFinder::find_gaps()
{
    const double narrowest = narrowest_slit / rooms_.lattice.cell_size();
    const Eigen::AlignedBox2d surface(Place(section_.wall.min().x(), 0),
                                      Place(section_.wall.max().x(), 0));
    const auto way_to = [](const Edge& edge, const Place& from) -> Place {
        return nearest_on(edge.from, edge.to, from) - from;
    };
    std::vector<Gap> gaps;
    const auto add_gaps_from = [&](const Edge& one, const Place& end) {
        near_edges_.clear();
        const Eigen::AlignedBox2d around(end.array() - widest_slit, end.array() + widest_slit);
        for (const Edge& other : edges_) {
            if (around.intersects(other.bounds) &&
                way_to(other, end).squaredNorm() <= widest_slit * widest_slit) {
                near_edges_.push_back(&other);
            }
        }
        if (near_edges_.size() > max_near_edges) {
            return;
        }
        for (const Edge* other : near_edges_) {
            const Place across = way_to(*other, end);
            const Place middle = end + across / 2;
            const double width = across.norm();
            const auto narrows = [&](const Edge* third) {
                return way_to(*third, middle).squaredNorm() < 0.24 * width * width;
            };
            const auto is_the_same = [&](const Gap& gap) {
                return (gap.middle - middle).squaredNorm() < hair * hair;
            };
            if (width >= narrowest && surface.exteriorDistance(middle) <= slit_range &&
                !is_between_backs(*one.face, *other->face, section_.to_lattice(middle)) &&
                std::ranges::none_of(near_edges_, narrows) &&
                std::ranges::none_of(gaps, is_the_same)) {
                gaps.push_back({middle,
                                Place(-across.y(), across.x()) / width,
                                width,
                                {one.face, other->face}});
            }
        }
    };
    for (const Edge& one : edges_) {
        for (const Place& end : {one.from, one.to}) {
            if (surface.exteriorDistance(end) <= slit_range + widest_slit / 2) {
                add_gaps_from(one, end);
            }
        }
    }
    std::ranges::stable_sort(gaps, {}, &Gap::width);
    return gaps;
}

bool SlitFinder::is_clear(const Place& from, const Place& to) const
{
    const auto turn = [](const Place& a, const Place& b) { return a.x() * b.y() - a.y() * b.x(); };
    const Place step = to - from;
    return std::ranges::none_of(edges_, [&](const Edge& edge) {
        const Place side = edge.to - edge.from;
        return turn(step, edge.from - from) * turn(step, edge.to - from) <= 0 &&
               turn(side, from - edge.from) * turn(side, to - edge.from) <= 0;
    });
}

// Most gaps lie between furniture and a whole wall, and this rules them out without a look at the
// cells.
bool SlitFinder::leads_into_the_wall(const Gap& gap) const
{
    const auto leads_in = [&](const Place& step) {
        const Place end = gap.middle + step;
        return end.y() > 0 && is_clear(gap.middle, end);
    };
    return std::ranges::any_of(steps_along(gap.way), leads_in) ||
           std::ranges::any_of(steps_along(-gap.way), leads_in);
}

RegionId SlitFinder::region_toward(const Place& place, const Place& way)
{
    for (const Place& step : steps_along(way)) {
        if (!is_clear(place, place + step)) {
            continue;
        }
        const Point end = section_.to_lattice(place + step);
        const Extent around = grown(Extent(end), Point::Constant(sight_range + 1));
        faces_read_.push_back(around);
        cells_read_.extend(around);
        BrickCursor cursor(rooms_.map);
        const auto seen = cell_search_.nearest_air(rooms_, end, sight_range,
                                                   [](const Cell& /*cell*/) { return false; });
        if (seen && seen->sightline == VisibleCellSearch::Sightline::clear) {
            return region_at(cursor.locate(seen->cell), index_in_brick(seen->cell));
        }
    }
    return no_region;
}

// A slit ends at a face, where one of its sides ends, or with the wall.
Slit SlitFinder::slit_of(const Gap& gap, const Place& way, RegionId to)
{
    const Lattice& lattice = rooms_.lattice;
    const Point middle = section_.to_lattice(gap.middle);
    const Point normal = section_.axes.leftCols<2>() * way;
    const Point axis = section_.axes.col(2);
    const Point side = axis.cross(normal) * (gap.width / 2);
    if (lattice.flat()) {
        return {to,
                {gap.width, middle, normal, {middle - side, middle + side}},
                middle - axis,
                middle + axis};
    }
    const auto end_along = [&](const Point& direction, double length) -> Point {
        const Point farthest = middle + direction * length;
        const Extent around =
            grown(Extent(middle).extend(farthest), Point::Constant(gap.width / 2 + hair));
        faces_read_.push_back(around);
        const auto faces = faces_along_.find(*rooms_.geometry, lattice, around);
        for (const LatticeFace& face : faces) {
            if (face.cuts(middle, farthest)) {
                length = std::min(length, -face.height_of(middle) / face.normal.dot(direction));
            }
        }
        for (const LatticeFace* face : gap.sides) {
            length = std::min(length, reach_of(*face, faces, middle, direction));
        }
        return middle + direction * length;
    };
    const Point first = end_along(-axis, -section_.wall.min().y());
    const Point last = end_along(axis, section_.wall.max().y());
    return {to,
            {gap.width * (last - first).norm(),
             (first + last) / 2,
             normal,
             {first - side, first + side, last + side, last - side}},
            first,
            last};
}

} // namespace atrium::rooms
