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

/// Metres. Waypoints are moved by this much, which is in no simple ratio. In a level of tiles, rays
/// between them would otherwise run right along the seams, where rounding may let one through.
const Vec3 waypoint_skew(0.0071F, 0.0043F, -0.0029F);

/// Whether a point is clear of every face. A ray does not see a face that its end touches, so two
/// links that met on a face would lead through it.
bool is_clear_of_faces(Obstacles& obstacles, const Vec3& point)
{
    obstacles.add_work(4);
    return !obstacles.any_touches(
        toolkit::grown(Box(point), Vec3::Constant(toolkit::clearance(point) / 7)));
}

std::vector<Vec3> edge_waypoints(Obstacles& obstacles, std::span<const DiffractionEdge> edges)
{
    std::vector<const DiffractionEdge*> kept;
    std::vector<Vec3> points;
    for (const DiffractionEdge& edge : edges) {
        const bool is_in_a_gap = edge.passage > 0;
        const float spacing = is_in_a_gap ? edge.passage / 2 : edge_waypoint_spacing;
        const auto makes_redundant = [&](const DiffractionEdge* other) {
            // The two edges at the end of a wall face different ways, and each sees only its own
            // side, so both need a waypoint.
            return (other->passage > 0) == is_in_a_gap &&
                   (is_in_a_gap || other->outward.dot(edge.outward) > 0.3F) &&
                   (other->waypoint - edge.waypoint).norm() < spacing &&
                   obstacles.is_free(other->waypoint, edge.waypoint);
        };
        if (kept.size() == max_edge_waypoints || std::ranges::any_of(kept, makes_redundant)) {
            continue;
        }
        const Vec3 skewed = edge.waypoint + waypoint_skew;
        const Vec3& point = !is_in_a_gap && obstacles.is_free(edge.waypoint, skewed + waypoint_skew)
                                ? skewed
                                : edge.waypoint;
        if (is_clear_of_faces(obstacles, point)) {
            kept.push_back(&edge);
            points.push_back(point);
        }
    }
    return points;
}

/// Returns a point and the normal of each of the largest facets in a box.
std::vector<std::pair<Vec3, Vec3>> points_on_facets(const Box& box, std::span<const Facet> facets)
{
    const auto area_normal = [](const Facet& facet) -> Vec3 {
        const auto& [a, b, c] = facet.corners;
        return (b - a).cross(c - a);
    };
    std::vector<std::pair<float, const Facet*>> by_area;
    for (const Facet& facet : facets) {
        if (facet.bounds.intersects(box)) {
            by_area.emplace_back(area_normal(facet).squaredNorm(), &facet);
        }
    }
    std::ranges::make_heap(by_area);
    std::vector<std::pair<Vec3, Vec3>> points;
    for (; !by_area.empty() && points.size() < max_probed_facets; by_area.pop_back()) {
        std::ranges::pop_heap(by_area);
        const Facet& facet = *by_area.back().second;
        if (const auto point = toolkit::point_in_box(facet.precise_corners(), box)) {
            points.emplace_back(point->cast<float>(), area_normal(facet).normalized());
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
    obstacles.add_work(4 * on_facets.size() + facets.size() / 20);
    const auto offer = [&](const Vec3& point) {
        if (points.size() < max_waypoints &&
            std::ranges::none_of(
                points, [&](const Vec3& kept) { return obstacles.is_free(point, kept); }) &&
            (on_facets.empty() || !obstacles.is_behind_a_face(point, on_facets.front().first)) &&
            is_clear_of_faces(obstacles, point)) {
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
