#include <algorithm>

#include "waypoint_graph.hpp"

// Places the waypoints of one cell that holds triangles.
//
// Shortest paths turn only at edges, so the first waypoints go beside the cell's diffraction edges.
// More are then added wherever none of those is in sight, as guards are in a visibility roadmap, so
// that separate pockets of air in the cell each get one.

namespace atrium::sound::air {
namespace {

/// The most waypoints beside edges, and in all, in one cell. More would find more shortcuts among
/// clutter, but linking costs rays in proportion to the square of their number.
constexpr std::size_t max_edge_waypoints = 8;
constexpr std::size_t max_waypoints = 12;
/// How many of the largest triangles are probed for thin spaces in front of them.
constexpr std::size_t max_probed_facets = 8;
/// Metres. An edge needs no waypoint of its own if it sees one this near, of an edge that faces the
/// same way. In a gap, half the gap's width counts instead.
constexpr float edge_waypoint_spacing = 0.5F;

std::vector<Vec3> edge_waypoints(Obstacles& obstacles, std::span<const DiffractionEdge> edges)
{
    std::vector<const DiffractionEdge*> kept;
    for (const DiffractionEdge& edge : edges) {
        const float spacing =
            edge.gap ? static_cast<float>(edge.gap->width()) / 2 : edge_waypoint_spacing;
        const auto makes_redundant = [&](const DiffractionEdge* other) {
            // The two edges at the end of a wall face different ways, and each sees only its own
            // side, so both need a waypoint.
            return other->gap.has_value() == edge.gap.has_value() &&
                   (edge.gap || other->outward.dot(edge.outward) > 0.3F) &&
                   (other->waypoint - edge.waypoint).norm() < spacing &&
                   obstacles.is_free(other->waypoint, edge.waypoint);
        };
        if (kept.size() < max_edge_waypoints && std::ranges::none_of(kept, makes_redundant)) {
            kept.push_back(&edge);
        }
    }
    std::vector<Vec3> points(kept.size());
    std::ranges::transform(kept, points.begin(), &DiffractionEdge::waypoint);
    return points;
}

/// Returns a point and the normal of each of the largest facets in a box.
std::vector<std::pair<Vec3, Vec3>> points_on_facets(const Box& box, std::span<const Facet> facets)
{
    std::vector<std::pair<double, const Facet*>> by_area;
    for (const Facet& facet : facets) {
        const auto& [a, b, c] = facet.corners;
        by_area.emplace_back(-(b - a).cross(c - a).squaredNorm(), &facet);
    }
    std::ranges::sort(by_area);
    std::vector<std::pair<Vec3, Vec3>> points;
    for (auto next = by_area.begin(); next != by_area.end() && points.size() < max_probed_facets;
         ++next) {
        if (const auto point = toolkit::point_in_box(next->second->corners, box)) {
            points.emplace_back(point->cast<float>(), next->second->normal.cast<float>());
        }
    }
    return points;
}

} // namespace

std::vector<Vec3> choose_waypoints(Obstacles& obstacles, const Box& box,
                                   std::span<const Facet> facets,
                                   std::span<const DiffractionEdge> edges)
{
    std::vector<Vec3> points = edge_waypoints(obstacles, edges);
    const auto on_facets = points_on_facets(box, facets);
    const auto offer = [&](const Vec3& point) {
        if (points.size() < max_waypoints &&
            std::ranges::none_of(
                points, [&](const Vec3& kept) { return obstacles.is_free(point, kept); }) &&
            (on_facets.empty() || !obstacles.is_behind_a_face(point, on_facets.front().first))) {
            points.push_back(point);
        }
    };
    offer(box.center());
    for (int octant = 0; octant < 8; ++octant) {
        offer((box.center() + box.corner(static_cast<Box::CornerType>(octant))) / 2);
    }
    // A duct or a sliver of air may miss all of those points, but it lies in front of some face.
    for (const auto& [point, normal] : on_facets) {
        const Vec3 start = point + normal * toolkit::clearance(point);
        const auto hit = obstacles.first_hit(start, start + normal * open_width);
        const Vec3 before = start + normal * (hit ? hit->distance : open_width) / 2;
        offer(before.cwiseMax(box.min()).cwiseMin(box.max()));
    }
    return points;
}

} // namespace atrium::sound::air
