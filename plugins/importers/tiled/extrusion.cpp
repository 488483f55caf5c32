#include "extrusion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <atrium/detail/require.hpp>
#include <atrium/function_ref.hpp>

#include "bytes.hpp"
#include "meshes/polygons.hpp"

namespace atrium::importers {
namespace {

/// The search for crossings tries every pair of edges, so polygons are kept small.
constexpr std::size_t max_ring_points = 1024;

double twice_area(const Eigen::Vector2d& a, const Eigen::Vector2d& b, const Eigen::Vector2d& c)
{
    return (b.x() - a.x()) * (c.y() - a.y()) - (b.y() - a.y()) * (c.x() - a.x());
}

/// Returns the x at which the line through `a` and `b` has this y.
double line_x_at(const Eigen::Vector2d& a, const Eigen::Vector2d& b, double y)
{
    return std::lerp(a.x(), b.x(), (y - a.y()) / (b.y() - a.y()));
}

/// Returns the y of each point at which two edges of a polygon cross.
std::vector<double> crossing_levels(const PlanOutline& ring)
{
    std::vector<double> levels;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const Eigen::Vector2d& a = ring[i];
        const Eigen::Vector2d& b = ring[(i + 1) % ring.size()];
        for (std::size_t j = 1; j < i; ++j) {
            const Eigen::Vector2d& c = ring[j - 1];
            const Eigen::Vector2d& d = ring[j];
            // Edges that only touch must not count, however their ends were rounded.
            const double margin = 1e-9 * (b - a).squaredNorm() * (d - c).squaredNorm();
            const double from = twice_area(c, d, a);
            const double to = twice_area(c, d, b);
            if (from * to < -margin && twice_area(a, b, c) * twice_area(a, b, d) < -margin) {
                levels.push_back(std::lerp(a.y(), b.y(), from / (from - to)));
            }
        }
        check_limit(levels.size(), max_ring_points, "crossings in one polygon");
    }
    return levels;
}

/// Cuts a polygon into trapezoids, at the y of each corner and of each crossing in `levels`, and
/// visits those round which its winding number is not zero.
void visit_trapezoids(const PlanOutline& ring, std::vector<double> levels,
                      FunctionRef<void(PlanOutline)> visit)
{
    for (const Eigen::Vector2d& corner : ring) {
        levels.push_back(corner.y());
    }
    std::ranges::sort(levels);
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    struct Edge {
        double low_x;
        double high_x;
        int winding;
    };
    for (std::size_t level = 1; level < levels.size(); ++level) {
        const double low = levels[level - 1];
        const double high = levels[level];
        std::vector<Edge> edges;
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const Eigen::Vector2d& a = ring[i];
            const Eigen::Vector2d& b = ring[(i + 1) % ring.size()];
            if ((a.y() <= low) != (b.y() <= low)) {
                edges.push_back(
                    {line_x_at(a, b, low), line_x_at(a, b, high), a.y() < b.y() ? 1 : -1});
            }
        }
        std::ranges::sort(edges, {}, [](const Edge& edge) { return edge.low_x + edge.high_x; });
        int winding = 0;
        Edge left{};
        for (const Edge& edge : edges) {
            left = winding == 0 ? edge : left;
            winding += edge.winding;
            if (winding == 0) {
                visit({{left.low_x, low},
                       {edge.low_x, low},
                       {edge.high_x, high},
                       {left.high_x, high}});
            }
        }
    }
}

} // namespace

void WallExtruder::add_prism(const PlanOutline& ring, float bottom, float top, MaterialId material,
                             SharedSides sharing)
{
    check_limit(ring.size(), max_ring_points, "points in one polygon");
    admit(ring);
    std::vector<double> levels = crossing_levels(ring);
    if (levels.empty()) {
        add_simple_prism(ring, bottom, top, material, sharing);
        return;
    }
    visit_trapezoids(ring, std::move(levels), [&](PlanOutline piece) {
        admit(piece);
        add_simple_prism(std::move(piece), bottom, top, material, SharedSides::removed);
    });
}

void WallExtruder::add_sheets(const PlanOutline& line, float bottom, float top, MaterialId material)
{
    admit(line);
    const std::uint32_t first = add_vertical_edges(line, bottom, top);
    for (std::uint32_t i = 1; i < line.size(); ++i) {
        add_side({first + 2 * i - 2, first + 2 * i, material});
        add_side({first + 2 * i, first + 2 * i - 2, material});
    }
}

Mesh WallExtruder::finish()
{
    add_unshared_sides();
    return {std::move(vertices_), std::move(triangles_), std::move(materials_)};
}

void WallExtruder::admit(const PlanOutline& points)
{
    points_ += points.size();
    check_limit(points_, max_outline_points, "points in its outlines");
    for (const Eigen::Vector2d& point : points) {
        require(is_in_range(point), "an object lies beyond 1e9 m");
    }
}

void WallExtruder::add_simple_prism(PlanOutline ring, float bottom, float top, MaterialId material,
                                    SharedSides sharing)
{
    ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
    double area = 0;
    for (std::size_t i = 2; i < ring.size(); ++i) {
        area += twice_area(ring[0], ring[i - 1], ring[i]);
    }
    if (area == 0) {
        return;
    }
    if (area < 0) {
        std::ranges::reverse(ring);
    }
    const std::uint32_t first = add_vertical_edges(ring, bottom, top);
    const auto count = static_cast<std::uint32_t>(ring.size());
    for (std::uint32_t i = 0; i < count; ++i) {
        const Side side{first + 2 * i, first + 2 * ((i + 1) % count), material};
        if (sharing == SharedSides::kept) {
            add_side(side);
        } else {
            held_.push_back(side);
        }
    }
    for (const auto& [a, b, c] : triangulate_ring(ring)) {
        triangles_.push_back({first + 2 * a, first + 2 * b, first + 2 * c});
        triangles_.push_back({first + 2 * c + 1, first + 2 * b + 1, first + 2 * a + 1});
    }
    materials_.resize(triangles_.size(), material);
}

std::uint32_t WallExtruder::add_vertical_edges(const PlanOutline& points, float bottom, float top)
{
    const auto first = static_cast<std::uint32_t>(vertices_.size());
    for (const Eigen::Vector2d& point : points) {
        for (const float height : {bottom, top}) {
            vertices_.emplace_back(static_cast<float>(point.x()), height,
                                   static_cast<float>(point.y()));
        }
    }
    return first;
}

void WallExtruder::add_side(const Side& side)
{
    triangles_.push_back({side.from, side.from + 1, side.to + 1});
    triangles_.push_back({side.from, side.to + 1, side.to});
    materials_.resize(triangles_.size(), side.material);
}

/// Sorting brings together the sides that are in the same place. Those that face opposite ways
/// then cancel in pairs, which leaves the mesh closed.
void WallExtruder::add_unshared_sides()
{
    const auto end = [&](std::uint32_t index) {
        const Vec3& point = vertices_[index];
        return std::array{point.x(), point.z(), point.y(), vertices_[index + 1].y()};
    };
    const auto is_forward = [&](const Side& side) { return end(side.from) < end(side.to); };
    const auto place = [&](const Side& side) {
        return is_forward(side) ? std::tuple(end(side.from), end(side.to), side.material)
                                : std::tuple(end(side.to), end(side.from), side.material);
    };
    std::ranges::sort(held_, {}, place);
    std::vector<Side> unshared;
    for (const Side& side : held_) {
        if (!unshared.empty() && place(unshared.back()) == place(side) &&
            is_forward(unshared.back()) != is_forward(side)) {
            unshared.pop_back();
        } else {
            unshared.push_back(side);
        }
    }
    for (const Side& side : unshared) {
        add_side(side);
    }
}

} // namespace atrium::importers
