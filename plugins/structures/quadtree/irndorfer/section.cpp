// Cuts an object at the plan's height into convex walls, since the thesis knows only rectangles. A
// convex solid becomes one wall. Any other mesh gives a thin wall behind each face, and trapezoids
// for its matter (trapezoids.cpp). It runs on the store's worker.

#include "section.hpp"

#include <optional>

namespace atrium::irndorfer {
namespace {

/// In cells. It is over the diagonal between two test positions, so a sheet covers a row of them at
/// any angle.
constexpr double sheet_thickness = 1.5 / positions_per_leaf;

/// A corner on the plane counts as below it, so a wall that ends there is not cut.
std::optional<SectionEdge> cut_triangle(const std::array<Eigen::Vector3d, 3>& corners,
                                        const PlanSettings& settings)
{
    const double height = settings.plan_height;
    // Interpolate from the lower end, so that neighbouring triangles agree to the last bit.
    const auto crossing = [&](const Eigen::Vector3d& low, const Eigen::Vector3d& high) -> Point {
        const Eigen::Vector3d point =
            low + (high - low) * ((height - low.y()) / (high.y() - low.y()));
        return Point(point.x(), point.z()) / settings.cell_size;
    };
    SectionEdge edge{Point::Zero(), Point::Zero(), object_material};
    for (std::size_t i = 0; i < 3; ++i) {
        const Eigen::Vector3d& start = corners[i];
        const Eigen::Vector3d& end = corners[(i + 1) % 3];
        if (start.y() <= height && end.y() > height) {
            edge.from = crossing(start, end);
        } else if (start.y() > height && end.y() <= height) {
            edge.to = crossing(end, start);
        }
    }
    return edge.from != edge.to ? std::optional(edge) : std::nullopt;
}

/// Cuts `mesh`, placed by the object's transform.
std::vector<SectionEdge> cut_mesh(const Object& object, const Mesh& mesh,
                                  const PlanSettings& settings)
{
    const Eigen::Matrix3d linear = object.linear.cast<double>();
    std::vector<SectionEdge> edges;
    for (const auto& part : mesh.parts()) {
        for (std::uint32_t triangle = 0; triangle < part->triangles.size(); ++triangle) {
            std::array<Eigen::Vector3d, 3> corners;
            std::ranges::transform(part->corners(triangle), corners.begin(),
                                   [&](const Vec3& corner) -> Eigen::Vector3d {
                                       return linear * corner.cast<double>() +
                                              object.position.cast<double>();
                                   });
            if (object.mirrored()) {
                std::swap(corners[1], corners[2]);
            }
            if (const auto edge = cut_triangle(corners, settings)) {
                edges.push_back({edge->from, edge->to, object.material_of(*part, triangle)});
            }
        }
    }
    return edges;
}

/// Returns the outline at which the matter around an inward mesh ends. That is its bounding box,
/// grown a little to keep clear of the outermost faces.
std::vector<SectionEdge> cut_bounds(const Object& object, const PlanSettings& settings)
{
    const Box& bounds = object.mesh.bounds();
    const Vec3 margin = bounds.sizes() / 10000;
    const Mesh around = box((bounds.min() - margin).cwiseMax(-max_coordinate),
                            (bounds.max() + margin).cwiseMin(max_coordinate));
    std::vector<SectionEdge> edges = cut_mesh(object, around, settings);
    for (SectionEdge& edge : edges) {
        edge.material = object.material_of(*object.mesh.parts().front(), 0);
    }
    return edges;
}

/// Returns a closed outline as one wall, if it is convex, of one material and thicker than a sheet.
std::optional<ConvexWall> as_one_wall(const std::vector<SectionEdge>& edges)
{
    // The test of convexity compares all pairs of edges, so longer outlines skip it.
    constexpr std::size_t max_edges = 256;
    // In cells: how far a corner may stick out past an edge through rounding.
    constexpr double flat = 1e-4;
    if (edges.empty() || edges.size() > max_edges) {
        return std::nullopt;
    }
    ConvexWall wall{.bounds = {}, .sides = {}, .material = edges.front().material};
    for (const SectionEdge& edge : edges) {
        const HalfPlane side = edge.side();
        const auto [lowest, highest] = std::ranges::minmax_element(
            edges, {}, [&](const SectionEdge& other) { return side.height_of(other.from); });
        if (edge.material != wall.material || side.height_of(highest->from) > flat ||
            side.height_of(lowest->from) > -sheet_thickness) {
            return std::nullopt;
        }
        wall.bounds.extend(edge.from);
        const auto is_same = [&](const HalfPlane& other) {
            return other.outward.isApprox(side.outward, 1e-9);
        };
        if (std::ranges::none_of(wall.sides, is_same)) {
            wall.sides.push_back(side);
        }
    }
    return wall;
}

/// A thin box behind a face.
ConvexWall sheet_behind(const SectionEdge& edge)
{
    const Point inward = -sheet_thickness * edge.side().outward;
    const std::array<Point, 4> corners{edge.from, edge.to, edge.to + inward, edge.from + inward};
    ConvexWall wall{.bounds = {}, .sides = {}, .material = edge.material};
    for (std::size_t i = 0; i < corners.size(); ++i) {
        wall.bounds.extend(corners[i]);
        wall.sides.push_back(SectionEdge{corners[i], corners[(i + 1) % 4], edge.material}.side());
    }
    return wall;
}

} // namespace

std::vector<ConvexWall> walls_of(const Object& object, const PlanSettings& settings)
{
    std::vector<SectionEdge> edges = cut_mesh(object, object.mesh, settings);
    if (object.solid && object.mesh.closed() && !object.mesh.faces_inward()) {
        if (const auto wall = as_one_wall(edges)) {
            return {*wall};
        }
    }
    std::vector<ConvexWall> walls;
    std::ranges::transform(edges, std::back_inserter(walls), sheet_behind);
    if (object.solid) {
        if (object.mesh.faces_inward()) {
            std::ranges::copy(cut_bounds(object, settings), std::back_inserter(edges));
        }
        std::ranges::move(trapezoids_between(edges), std::back_inserter(walls));
    }
    return walls;
}

} // namespace atrium::irndorfer
