#include "extrusion.hpp"

#include <algorithm>

#include <atrium/detail/require.hpp>

#include "meshes/polygons.hpp"

namespace atrium::importers {
namespace {

double twice_area(const Eigen::Vector2d& a, const Eigen::Vector2d& b, const Eigen::Vector2d& c)
{
    return (b.x() - a.x()) * (c.y() - a.y()) - (b.y() - a.y()) * (c.x() - a.x());
}

} // namespace

bool WallExtruder::add_prism(PlanOutline ring, float bottom, float top, MaterialId material)
{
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
    for (const auto& [a, b, c] : triangulate_ring(ring)) {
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
