// Gives an aperture its area, normal and outline.
//
// Cells give a doorway's edges only to within half a cell, so an open aperture is fitted to the
// real triangles by growing a convex region. A window that is a little too large is laid in the
// opening's plane, and is clipped by a half-plane at the nearest obstacle until none is left in it.
// That is tried for a few likely planes, and the best result that agrees with the cells is kept.

#include "aperture_shape.hpp"

#include <algorithm>

#include "polygon.hpp"

namespace atrium::rooms {
namespace {

/// In cells: how far an opening may reach beyond its rough outline, and how far in front of and
/// behind its plane a face can narrow it. Larger values tolerate a rougher first guess, but let
/// nearby furniture narrow a doorway.
constexpr double search_margin = 1;
constexpr double half_depth = 1.25;
/// In cells. An opening in a plan is a line, and is given this height so that it can be clipped as
/// a polygon.
constexpr double sliver = 0.01;
/// A fit that needs more clips than this is abandoned, which bounds its cost among many faces.
constexpr int max_edges = 24;
/// In cells: an obstacle this near a clipping line lies on it.
constexpr double contact_distance = 0.01;
/// In cells: how far inside a clipping line obstacles are cut off, so that none is met twice.
constexpr double obstacle_inset = 0.009;
/// How many wall directions are tried for one opening. Each costs a whole fit.
constexpr std::size_t max_wall_normals = 3;

Polygon in_plane(std::span<const Point> points, const Eigen::Matrix3d& axes, const Point& origin)
{
    Polygon local;
    for (const Point& point : points) {
        local.emplace_back(axes.transpose() * (point - origin));
    }
    return local;
}

Polygon rectangle_around(std::span<const Point> points, const Eigen::Matrix3d& axes,
                         const Point& origin, double margin, const Lattice& lattice)
{
    Polygon rectangle = bounding_rectangle(convex_hull(in_plane(points, axes, origin)), margin);
    if (lattice.flat()) {
        clip(rectangle, Point::UnitY(), sliver / 2);
        clip(rectangle, -Point::UnitY(), sliver / 2);
    }
    return rectangle;
}

std::vector<Point> outline_of(Polygon polygon, const Eigen::Matrix3d& axes, const Point& origin,
                              const Lattice& lattice)
{
    if (lattice.flat()) {
        const auto [left, right] =
            std::ranges::minmax(polygon, {}, [](const Point& p) { return p.x(); });
        polygon = {Point(left.x(), 0, 0), Point(right.x(), 0, 0)};
    }
    for (Point& corner : polygon) {
        corner = origin + axes * corner;
    }
    return polygon;
}

/// Returns the lengths of a rough outline's two sides. In a plan it has one side, which is returned
/// twice.
Eigen::Vector2d sides_of(const ApertureShape& rough)
{
    const auto& corners = rough.outline;
    return {(corners[1] - corners[0]).norm(), (corners[2 % corners.size()] - corners[1]).norm()};
}

/// Returns the normals to try. Cells give an opening's direction only roughly, but the wall around
/// it gives it exactly. So the normals of the likeliest faces come first, and the rough normal
/// last.
std::vector<Point> likely_normals(const ApertureShape& rough, std::span<const LatticeFace> faces,
                                  const Lattice& lattice)
{
    // The narrower the opening, the less exact its rough normal is. Allow a tilt of 3 cells across
    // its width, and at most about 53 degrees.
    const double width = sides_of(rough).minCoeff();
    const double least_facing = std::max(0.6, width / std::hypot(width, 3));
    std::vector<std::pair<double, Point>> ranked;
    for (const LatticeFace& face : faces) {
        const Point normal =
            lattice.flat() ? Point(face.normal.x(), face.normal.y(), 0).normalized() : face.normal;
        if (const double facing = normal.dot(rough.normal); std::abs(facing) > least_facing) {
            // Prefer faces that are near and parallel. A tenth in cosine is worth one cell.
            ranked.emplace_back(std::abs(face.height_of(rough.centre)) - 10 * std::abs(facing),
                                facing < 0 ? Point(-normal) : normal);
        }
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
    std::vector<Point> normals;
    for (const auto& each : ranked) {
        // Normals within about 2.5 degrees count as one.
        const auto is_alike = [&](const Point& known) { return known.dot(each.second) > 0.999; };
        if (normals.size() < max_wall_normals && std::ranges::none_of(normals, is_alike)) {
            normals.push_back(each.second);
        }
    }
    normals.push_back(rough.normal);
    return normals;
}

/// The parts of faces that are near the opening's plane and within `window`.
std::vector<Polygon> obstacles_in(const Polygon& window, std::span<const LatticeFace> faces,
                                  const Eigen::Matrix3d& axes, const Point& origin)
{
    std::vector<Polygon> obstacles;
    for (const LatticeFace& face : faces) {
        Polygon obstacle = face.air ? Polygon() : in_plane(face.corners, axes, origin);
        clip(obstacle, Point::UnitZ(), half_depth);
        clip(obstacle, -Point::UnitZ(), half_depth);
        for (std::size_t i = 0; i < window.size(); ++i) {
            const Point outward =
                (window[(i + 1) % window.size()] - window[i]).cross(Point::UnitZ());
            clip(obstacle, outward, outward.dot(window[i]));
        }
        if (!obstacle.empty()) {
            obstacles.push_back(std::move(obstacle));
        }
    }
    return obstacles;
}

/// Clips the window at the nearest obstacle until none is left. Returns the depth that all those
/// obstacles have in common, which lies within the wall, or nothing if the fit fails.
std::optional<double> shrink_window(Polygon& window, std::vector<Polygon> obstacles)
{
    Extent shared(Point::Constant(-half_depth), Point::Constant(half_depth));
    for (int edges = 0; !obstacles.empty(); ++edges) {
        Point nearest = Point::Constant(infinity);
        for (const Polygon& obstacle : obstacles) {
            const Point point = nearest_to_axis(obstacle);
            nearest = point.squaredNorm() < nearest.squaredNorm() ? point : nearest;
        }
        const double distance = nearest.norm();
        if (distance < contact_distance || edges == max_edges) {
            return std::nullopt;
        }
        clip(window, nearest / distance, distance);
        Extent touching;
        for (Polygon& obstacle : obstacles) {
            for (const Point& corner : obstacle) {
                if (std::abs(corner.dot(nearest) / distance - distance) < contact_distance) {
                    touching.extend(Point(0, 0, corner.z()));
                }
            }
            clip(obstacle, nearest / distance, distance - obstacle_inset);
        }
        shared.clamp(grown(touching, Point::Constant(contact_distance)));
        std::erase_if(obstacles, [](const Polygon& obstacle) { return obstacle.empty(); });
    }
    return window.size() >= 3 ? std::optional(shared.isEmpty() ? 0 : shared.center().z())
                              : std::nullopt;
}

/// Whether a corner of the clipped window `left` still lies on the rim of the `whole` window. If
/// so, the opening has no frame on that side.
bool reaches_the_rim(const Polygon& left, const Polygon& whole, const Lattice& lattice)
{
    for (std::size_t i = 0; i < whole.size(); ++i) {
        const Point outward =
            (whole[(i + 1) % whole.size()] - whole[i]).cross(Point::UnitZ()).normalized();
        const auto is_on_it = [&](const Point& corner) {
            return outward.dot(corner - whole[i]) > -1e-6;
        };
        if ((!lattice.flat() || std::abs(outward.x()) > 0.5) &&
            std::ranges::any_of(left, is_on_it)) {
            return true;
        }
    }
    return false;
}

} // namespace

ApertureShape shape_on_lattice(const BorderPatch& patch, const Lattice& lattice)
{
    // An open patch uses its projected area, so an `air` object that bulges out of a doorway does
    // not widen it. A patch that wraps around a region projects to almost nothing, so under a
    // quarter it uses its full area.
    const double seen = patch.normal.norm();
    const Point normal = seen > 0 ? Point(patch.normal / seen) : Point::UnitY();
    const Point centre = patch.position / patch.area;
    const Eigen::Matrix3d axes = axes_about(normal, lattice);
    return {patch.kind == 0 && seen > patch.area / 4 ? seen : patch.area, centre, normal,
            outline_of(rectangle_around(patch.corners, axes, centre, 0.5, lattice), axes, centre,
                       lattice)};
}

Extent surroundings_of(const ApertureShape& rough)
{
    Extent extent;
    for (const Point& corner : rough.outline) {
        extent.extend(corner);
    }
    return grown(extent, Point::Constant(2 * search_margin + half_depth));
}

ApertureShape fit_opening(const ApertureShape& rough, std::span<const LatticeFace> faces,
                          const Lattice& lattice)
{
    // The length of the rough outline. The rough area can be wrong by about half a cell all along
    // it.
    const double edge = lattice.flat() ? 2 : 2 * sides_of(rough).sum();
    ApertureShape best = rough;
    std::pair best_score(false, 0.0);
    for (const Point& normal : likely_normals(rough, faces, lattice)) {
        const Eigen::Matrix3d axes = axes_about(normal, lattice);
        Polygon window =
            rectangle_around(rough.outline, axes, rough.centre, search_margin, lattice);
        const Polygon whole = window;
        const auto depth = shrink_window(window, obstacles_in(window, faces, axes, rough.centre));
        if (!depth) {
            continue;
        }
        const double area = area_of(window) / (lattice.flat() ? sliver : 1);
        // A fit that is framed all round beats any that is not. Then the larger wins, and the rough
        // normal is marked down by a fifth so that a wall's normal is preferred.
        const double facing = normal.dot(rough.normal);
        const bool framed = !reaches_the_rim(window, whole, lattice);
        const std::pair score(framed, area * facing * (normal == rough.normal ? 0.8 : 1));
        // An unframed fit must lie within 14 degrees of the rough plane, and any fit must have
        // about the area that the cells show.
        if ((framed || facing > 0.97) && score > best_score &&
            std::abs(area - rough.area) <= 0.6 * edge && area > rough.area / 3) {
            best_score = score;
            const Point origin = rough.centre + normal * *depth;
            best = {area, origin + axes * centroid_of(window), normal,
                    outline_of(window, axes, origin, lattice)};
        }
    }
    return best;
}

} // namespace atrium::rooms
