#include "extrusion.hpp"

#include <algorithm>
#include <numeric>

#include <atrium/detail/require.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

/// Ear clipping takes cubic time at worst, so polygons are kept small.
constexpr std::size_t max_ring_points = 1024;

double twice_area(const Eigen::Vector2d& a, const Eigen::Vector2d& b, const Eigen::Vector2d& c)
{
    return (b.x() - a.x()) * (c.y() - a.y()) - (b.y() - a.y()) * (c.x() - a.x());
}

/// Triangulates a polygon of positive area by ear clipping. One that crosses itself may have no
/// ear. Then any corner is clipped, which at least keeps the mesh closed.
std::vector<Triangle> clip_ears(const PlanOutline& ring)
{
    std::vector<std::uint32_t> left(ring.size());
    std::iota(left.begin(), left.end(), 0);
    std::vector<Triangle> triangles;
    for (std::size_t at = 0, misses = 0; left.size() >= 3; at %= left.size()) {
        const Triangle ear{left[(at + left.size() - 1) % left.size()], left[at],
                           left[(at + 1) % left.size()]};
        const Eigen::Vector2d& a = ring[ear[0]];
        const Eigen::Vector2d& b = ring[ear[1]];
        const Eigen::Vector2d& c = ring[ear[2]];
        const auto intrudes = [&](std::uint32_t index) {
            const Eigen::Vector2d& point = ring[index];
            return point != a && point != b && point != c && twice_area(a, b, point) >= 0 &&
                   twice_area(b, c, point) >= 0 && twice_area(c, a, point) >= 0;
        };
        if (misses > left.size() ||
            (twice_area(a, b, c) > 0 && std::ranges::none_of(left, intrudes))) {
            triangles.push_back(ear);
            left.erase(left.begin() + static_cast<std::ptrdiff_t>(at));
            misses = 0;
        } else {
            ++at;
            ++misses;
        }
    }
    return triangles;
}

} // namespace

bool WallExtruder::add_prism(PlanOutline ring, float bottom, float top, MaterialId material)
{
    check_limit(ring.size(), max_ring_points, "points in one polygon");
    double area = 0;
    for (std::size_t i = 2; i < ring.size(); ++i) {
        area += twice_area(ring[0], ring[i - 1], ring[i]);
    }
    if (area == 0) {
        return false;
    }
    if (area < 0) {
        std::ranges::reverse(ring);
    }
    const std::uint32_t first = add_vertical_edges(ring, bottom, top);
    for (std::uint32_t i = 0; i < ring.size(); ++i) {
        add_side(first + 2 * i, first + 2 * ((i + 1) % ring.size()));
    }
    for (const auto& [a, b, c] : clip_ears(ring)) {
        triangles_.push_back({first + 2 * a, first + 2 * b, first + 2 * c});
        triangles_.push_back({first + 2 * c + 1, first + 2 * b + 1, first + 2 * a + 1});
    }
    materials_.resize(triangles_.size(), material);
    return true;
}

void WallExtruder::add_sheets(const PlanOutline& line, float bottom, float top, MaterialId material)
{
    const std::uint32_t first = add_vertical_edges(line, bottom, top);
    for (std::uint32_t i = 1; i < line.size(); ++i) {
        add_side(first + 2 * i - 2, first + 2 * i);
        add_side(first + 2 * i, first + 2 * i - 2);
    }
    materials_.resize(triangles_.size(), material);
}

Mesh WallExtruder::finish()
{
    return {std::move(vertices_), std::move(triangles_), std::move(materials_)};
}

std::uint32_t WallExtruder::add_vertical_edges(const PlanOutline& points, float bottom, float top)
{
    const auto first = static_cast<std::uint32_t>(vertices_.size());
    for (const Eigen::Vector2d& point : points) {
        require(is_in_range(point), "an object lies beyond 1e9 m");
        for (const float height : {bottom, top}) {
            vertices_.emplace_back(static_cast<float>(point.x()), height,
                                   static_cast<float>(point.y()));
        }
    }
    return first;
}

void WallExtruder::add_side(std::uint32_t from, std::uint32_t to)
{
    triangles_.push_back({from, from + 1, to + 1});
    triangles_.push_back({from, to + 1, to});
}

} // namespace atrium::importers
