#include "waypoint_placement.hpp"

#include <algorithm>

namespace atrium::air {
namespace {

constexpr std::size_t most_lookouts = 8;
constexpr std::size_t most_waypoints = 12;
constexpr std::size_t most_probed_facets = 8;
constexpr float lookout_spacing = 0.5F;

std::vector<Vec3> choose_lookouts(Space& space, std::span<const Crease> creases)
{
    std::vector<const Crease*> kept;
    for (const Crease& crease : creases) {
        const float spacing =
            crease.gate ? static_cast<float>(crease.gate->width()) / 2 : lookout_spacing;
        const auto stands_in = [&](const Crease* other) {
            // The two edges of a wall's end each see only their own side.
            return other->gate.has_value() == crease.gate.has_value() &&
                   (crease.gate || other->outward.dot(crease.outward) > 0.3F) &&
                   (other->lookout - crease.lookout).norm() < spacing &&
                   space.is_free(other->lookout, crease.lookout);
        };
        if (kept.size() < most_lookouts && std::ranges::none_of(kept, stands_in)) {
            kept.push_back(&crease);
        }
    }
    std::vector<Vec3> points(kept.size());
    std::ranges::transform(kept, points.begin(), &Crease::lookout);
    return points;
}

/// A point on each of the largest facets in a box, with its normal.
std::vector<std::pair<Vec3, Vec3>> points_on_facets(const Box& box, std::span<const Facet> facets)
{
    std::vector<std::pair<double, const Facet*>> by_area;
    for (const Facet& facet : facets) {
        const auto& [a, b, c] = facet.corners;
        by_area.emplace_back(-(b - a).cross(c - a).squaredNorm(), &facet);
    }
    std::ranges::sort(by_area);
    std::vector<std::pair<Vec3, Vec3>> points;
    for (auto next = by_area.begin(); next != by_area.end() && points.size() < most_probed_facets;
         ++next) {
        if (const auto point = toolkit::point_in_box(next->second->corners, box)) {
            points.emplace_back(point->cast<float>(), next->second->normal.cast<float>());
        }
    }
    return points;
}

} // namespace

std::vector<Vec3> choose_waypoints(Space& space, const Box& box, std::span<const Facet> facets,
                                   std::span<const Crease> creases)
{
    std::vector<Vec3> points = choose_lookouts(space, creases);
    const auto on_facets = points_on_facets(box, facets);
    const auto offer = [&](const Vec3& point) {
        if (points.size() < most_waypoints &&
            std::ranges::none_of(points,
                                 [&](const Vec3& kept) { return space.is_free(point, kept); }) &&
            (on_facets.empty() || !space.is_behind_a_face(point, on_facets.front().first))) {
            points.push_back(point);
        }
    };
    offer(box.center());
    for (int octant = 0; octant < 8; ++octant) {
        offer((box.center() + box.corner(static_cast<Box::CornerType>(octant))) / 2);
    }
    // Ducts and slivers of air that miss all of those lie before some face.
    for (const auto& [point, normal] : on_facets) {
        const Vec3 start = point + normal * toolkit::clearance(point);
        const auto hit = space.first_hit(start, start + normal * open_width);
        const Vec3 before = start + normal * (hit ? hit->distance : open_width) / 2;
        offer(before.cwiseMax(box.min()).cwiseMin(box.max()));
    }
    return points;
}

} // namespace atrium::air
