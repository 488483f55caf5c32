#include "aperture_shape.hpp"

#include <algorithm>

#include "polygon.hpp"

namespace atrium::rooms {
namespace {

/// In cells: how far an opening may reach beyond its rough outline, and how far before and behind
/// its plane a face narrows it.
constexpr double search_margin = 1;
constexpr double half_depth = 1.25;
/// The width that a plan's opening is given across the plan.
constexpr double sliver = 0.01;
constexpr int max_edges = 24;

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

/// The lengths of a rough outline's two sides; in a plan, of its one side twice.
Eigen::Vector2d sides_of(const ApertureShape& rough)
{
    const auto& corners = rough.outline;
    return {(corners[1] - corners[0]).norm(), (corners[2 % corners.size()] - corners[1]).norm()};
}

/// Cells give an opening's direction only roughly. The wall that it is in gives that exactly, so
/// these are the likeliest faces' normals, and then the rough one.
std::vector<Point> likely_normals(const ApertureShape& rough, std::span<const LatticeFace> faces,
                                  const Lattice& lattice)
{
    // The narrower it is, the more its rough direction may be out.
    const double width = sides_of(rough).minCoeff();
    const double least_facing = std::max(0.6, width / std::hypot(width, 3));
    std::vector<std::pair<double, Point>> ranked;
    for (const LatticeFace& face : faces) {
        const Point normal =
            lattice.flat() ? Point(face.normal.x(), face.normal.y(), 0).normalized() : face.normal;
        if (const double facing = normal.dot(rough.normal); std::abs(facing) > least_facing) {
            ranked.emplace_back(std::abs(face.height_of(rough.centre)) - 10 * std::abs(facing),
                                facing < 0 ? Point(-normal) : normal);
        }
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
    std::vector<Point> normals;
    for (const auto& each : ranked) {
        const auto is_alike = [&](const Point& known) { return known.dot(each.second) > 0.999; };
        if (normals.size() < 3 && std::ranges::none_of(normals, is_alike)) {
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

/// Cuts the window short at the nearest obstacle, again and again. Returns the depth at which
/// all that narrow it are found together, which is within the wall; nothing if it fails.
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
        if (distance < 0.01 || edges == max_edges) {
            return std::nullopt;
        }
        clip(window, nearest / distance, distance);
        Extent touching;
        for (Polygon& obstacle : obstacles) {
            for (const Point& corner : obstacle) {
                if (std::abs(corner.dot(nearest) / distance - distance) < 0.01) {
                    touching.extend(Point(0, 0, corner.z()));
                }
            }
            clip(obstacle, nearest / distance, distance - 0.009);
        }
        shared.clamp(grown(touching, Point::Constant(0.01)));
        std::erase_if(obstacles, [](const Polygon& obstacle) { return obstacle.empty(); });
    }
    return window.size() >= 3 ? std::optional(shared.isEmpty() ? 0 : shared.center().z())
                              : std::nullopt;
}

/// Whether some corner of what is left of a window lies on the rim that it had.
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
    // An `air` object that bulges out of a doorway does not widen it. One that wraps around a
    // region has no best direction to be seen from.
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
    // Cells can be out by up to half of one, all round the edge.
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
        // One that is framed all round is better than any that is not, and a wall's is better than
        // the cells' own.
        const double facing = normal.dot(rough.normal);
        const bool framed = !reaches_the_rim(window, whole, lattice);
        const std::pair score(framed, area * facing * (normal == rough.normal ? 0.8 : 1));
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
