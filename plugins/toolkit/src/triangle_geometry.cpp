// Tests for overlap use the separating axis theorem.

#include <atrium/toolkit/triangle_geometry.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>

namespace atrium::toolkit {
namespace {

std::array<Eigen::Vector3d, 3> edges_of(const PreciseTriangle& triangle)
{
    return {triangle[1] - triangle[0], triangle[2] - triangle[1], triangle[0] - triangle[2]};
}

/// The interval that a triangle covers when projected onto an axis, measured from `origin`.
std::pair<double, double> projected_interval(const PreciseTriangle& triangle, const Point& origin,
                                             const Eigen::Vector3d& axis)
{
    const auto height = [&](std::size_t corner) {
        return dot(axis, difference(triangle[corner], origin));
    };
    const std::array heights{height(0), height(1), height(2)};
    return {std::min(std::min(heights[0], heights[1]), heights[2]),
            std::max(std::max(heights[0], heights[1]), heights[2])};
}

ATRIUM_NOINLINE bool an_edge_is_within(const PreciseTriangle& own, const PreciseTriangle& other,
                                       double distance)
{
    const auto edges = edges_of(own);
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int i) {
        return nearest_on_axis(other, own[i] + edges[i] / 2, edges[i] / 2).second <= distance;
    });
}

} // namespace

ATRIUM_FLATTEN PreciseTriangle world_triangle(const Object& object, const MeshPart& part,
                                              std::uint32_t triangle)
{
    const auto place = [&](std::size_t corner) -> Point {
        const Point own = precise(part.vertices[part.triangles[triangle][corner]]);
        const Point turned = object.only_moved ? own : times(object.linear, own);
        return {turned.x() + object.position.x(), turned.y() + object.position.y(),
                turned.z() + object.position.z()};
    };
    return {place(0), place(1), place(2)};
}

ATRIUM_FLATTEN bool triangles_touch(const PreciseTriangle& a, const PreciseTriangle& b,
                                    double tolerance)
{
    bool intersect = true;
    const auto separates = [&](const Eigen::Vector3d& axis) {
        const auto [a_low, a_high] = projected_interval(a, a[0], axis);
        const auto [b_low, b_high] = projected_interval(b, a[0], axis);
        const double gap = std::max(a_low - b_high, b_low - a_high);
        intersect = intersect && gap <= 0;
        return gap > 0 && gap * gap > tolerance * tolerance * axis.squaredNorm();
    };
    const auto a_edges = edges_of(a);
    const auto b_edges = edges_of(b);
    const Eigen::Vector3d a_normal = a_edges[0].cross(a_edges[1]);
    const Eigen::Vector3d b_normal = b_edges[0].cross(b_edges[1]);
    if (separates(a_normal) || separates(b_normal)) {
        return false;
    }
    for (std::size_t i = 0; i < 3; ++i) {
        // The edges' normals within each plane are the axes that separate coplanar triangles.
        if (separates(a_normal.cross(a_edges[i])) || separates(b_normal.cross(b_edges[i])) ||
            std::ranges::any_of(b_edges, [&](const Eigen::Vector3d& edge) {
                return separates(a_edges[i].cross(edge));
            })) {
            return false;
        }
    }
    // Beyond a sharp corner, they may be far apart though no single axis shows it. The factor is
    // the square root of 3, rounded up.
    return intersect || an_edge_is_within(a, b, 1.75 * tolerance) ||
           an_edge_is_within(b, a, 1.75 * tolerance);
}

bool triangle_touches_box(const PreciseTriangle& triangle, const Box& box)
{
    const Eigen::AlignedBox3d exact = box.cast<double>();
    const Point centre = exact.center();
    const Eigen::Vector3d half_size = exact.sizes() / 2;
    const auto separates = [&](const Eigen::Vector3d& axis) {
        const auto [low, high] = projected_interval(triangle, centre, axis);
        return std::max(low, -high) > half_size.dot(axis.cwiseAbs());
    };
    const auto edges = edges_of(triangle);
    if (separates(edges[0].cross(edges[1]))) {
        return false;
    }
    // The box's axes, and their cross products with the edges.
    return !separates({1, 0, 0}) && !separates({0, 1, 0}) && !separates({0, 0, 1}) &&
           std::ranges::none_of(edges, [&](const Eigen::Vector3d& edge) {
               return separates({0, -edge.z(), edge.y()}) || separates({edge.z(), 0, -edge.x()}) ||
                      separates({-edge.y(), edge.x(), 0});
           });
}

Outline clipped(const Outline& outline, const HalfSpace& kept)
{
    Outline inside;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Point& from = outline[i];
        const Point& to = outline[(i + 1) % outline.size()];
        const double start = kept.signedDistance(from);
        const double end = kept.signedDistance(to);
        if (start >= 0) {
            inside.push_back(from);
        }
        if (start * end < 0) {
            inside.emplace_back(from + (to - from) * (start / (start - end)));
        }
    }
    return inside;
}

Point middle_of(const Outline& outline)
{
    return std::accumulate(outline.begin(), outline.end(), Point(Point::Zero())) /
           static_cast<double>(outline.size());
}

std::optional<Point> point_in_box(const PreciseTriangle& triangle, const Box& box)
{
    Outline outline(triangle.begin(), triangle.end());
    for (int axis = 0; axis < 3; ++axis) {
        const Eigen::Vector3d unit = Eigen::Vector3d::Unit(axis);
        outline = clipped(clipped(outline, {unit, -box.min()[axis]}), {-unit, box.max()[axis]});
    }
    return outline.empty() ? std::nullopt : std::optional(middle_of(outline));
}

ATRIUM_FLATTEN Eigen::Vector3d nearest_weights(const PreciseTriangle& triangle, const Point& point)
{
    const std::array edges{difference(triangle[1], triangle[0]),
                           difference(triangle[2], triangle[1]),
                           difference(triangle[0], triangle[2])};
    const std::array offsets{difference(point, triangle[0]), difference(point, triangle[1]),
                             difference(point, triangle[2])};
    const Eigen::Vector3d normal = cross(edges[0], edges[1]);
    const auto facing = [&](std::size_t edge) {
        return dot(cross(edges[edge], offsets[edge]), normal);
    };
    const double a = facing(1);
    const double b = facing(2);
    const double c = facing(0);
    if (const double sum = a + b + c; std::min(std::min(a, b), c) >= 0 && sum > 0) {
        return {a / sum, b / sum, c / sum};
    }
    std::array<double, 3> along{};
    std::array<double, 3> gaps{};
    ATRIUM_UNROLL(3)
    for (std::size_t i = 0; i < 3; ++i) {
        along[i] =
            std::min(std::max(0.0, dot(offsets[i], edges[i]) / dot(edges[i], edges[i])), 1.0);
        const Eigen::Vector3d gap =
            difference(offsets[i],
                       {along[i] * edges[i].x(), along[i] * edges[i].y(), along[i] * edges[i].z()});
        gaps[i] = dot(gap, gap);
    }
    if (gaps[0] <= std::min(gaps[1], gaps[2])) {
        return {1 - along[0], along[0], 0};
    }
    return gaps[1] <= gaps[2] ? Eigen::Vector3d(0, 1 - along[1], along[1])
                              : Eigen::Vector3d(along[2], 0, 1 - along[2]);
}

std::pair<Point, double> nearest_on_axis(const PreciseTriangle& triangle, const Point& centre,
                                         const Eigen::Vector3d& half_axis)
{
    std::pair<Point, double> nearest(centre, infinity);
    const auto consider = [&](double along) {
        const Point point = centre + std::clamp(along, -1.0, 1.0) * half_axis;
        const double distance =
            (point_at(triangle, nearest_weights(triangle, point)) - point).norm();
        if (distance < nearest.second) {
            nearest = {point, distance};
        }
    };
    consider(0);
    if (half_axis.isZero(0)) {
        return nearest;
    }
    // Otherwise the nearest point is an end of the axis, or where it meets the plane, or where it
    // passes a corner or an edge's line.
    const auto consider_plane = [&](const Point& point, const Eigen::Vector3d& normal) {
        if (const double speed = normal.dot(half_axis); speed != 0) {
            consider(normal.dot(point - centre) / speed);
        }
    };
    consider(-1);
    consider(1);
    const auto edges = edges_of(triangle);
    consider_plane(triangle[0], edges[0].cross(edges[1]));
    for (std::size_t i = 0; i < 3; ++i) {
        consider_plane(triangle[i], half_axis);
        consider_plane(triangle[i], edges[i].cross(edges[i].cross(half_axis)));
    }
    return nearest;
}

} // namespace atrium::toolkit
