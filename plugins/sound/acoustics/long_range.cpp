#include "long_range.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::sound::acoustics {
namespace {

/// The horizontal metres up to which a source is searched for, on terrain and off it. Rough ground
/// has edges everywhere, so a search over it becomes costly sooner.
constexpr float max_search_over_terrain = 64;
constexpr float max_search = 256;

float horizontal_length(const Vec3& way)
{
    return std::hypot(way.x(), way.z());
}

/// The bends are lifted just clear of the ground.
Route route_along(const TerrainPath::Path& path)
{
    Route route{
        .listener = path.points.front(), .source = path.points.back(), .length = path.length};
    for (const Vec3& corner : path.points.subspan(1, path.points.size() - 2)) {
        route.bends.push_back({corner + 2 * toolkit::clearance(corner) * Vec3::UnitY()});
    }
    return route;
}

/// Whether architecture stands on a route, away from its ends.
bool meets_a_building(GeometryQueries& geometry, const Route& route)
{
    const auto is_midway = [&](const Hit& hit) {
        return geometry.rays.frame().find(hit.object)->role == Role::architecture &&
               horizontal_length(hit.point - route.listener) > end_search_distance &&
               horizontal_length(hit.point - route.source) > end_search_distance;
    };
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3 leg = route.point(i + 1) - route.point(i);
        if (!leg.isZero(0) &&
            std::ranges::any_of(geometry.rays.all({route.point(i), leg, leg.norm()}), is_midway)) {
            return true;
        }
    }
    return false;
}

} // namespace

bool is_long_range(GeometryQueries& geometry, const Vec3& listener, const Vec3& source)
{
    const float distance = horizontal_length(source - listener);
    if (distance <= max_search_over_terrain) {
        return false;
    }
    const auto is_on_terrain = [&](const Vec3& end) {
        return geometry.terrain.height(end.x(), end.z()).has_value();
    };
    const auto is_covered = [&](const Vec3& end) {
        return geometry.rays.any({end, Vec3::UnitY()});
    };
    const bool on_terrain = is_on_terrain(listener) || is_on_terrain(source);
    const bool is_long = distance > max_search;
    // Two ends that are both under cover may be in one building.
    return (on_terrain && is_long) ||
           ((on_terrain || is_long) && !(is_covered(listener) && is_covered(source)));
}

std::optional<Route> route_over_terrain(GeometryQueries& geometry, const Endpoint& listener,
                                        const Endpoint& source)
{
    const TerrainPath::Path path = geometry.terrain.taut(listener.position, source.position);
    if (path.points.size() == 2) {
        return std::nullopt;
    }
    Route route = route_along(path);
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3 leg = route.point(i + 1) - route.point(i);
        const float margin = toolkit::clearance(route.point(i));
        if (leg.norm() > 2 * margin &&
            geometry.rays.any({.origin = route.point(i) + margin * leg.normalized(),
                               .direction = leg,
                               .max_distance = leg.norm() - 2 * margin,
                               .ignore = i == 0 ? listener.object : source.object})) {
            return std::nullopt;
        }
    }
    return route;
}

Route long_range_route(GeometryQueries& geometry, const Vec3& listener, const Vec3& source)
{
    Route route = route_along(geometry.terrain.taut(listener, source));
    if (meets_a_building(geometry, route)) {
        route = route_along(geometry.terrain.taut(listener, source, end_search_distance));
    }
    return route;
}

Vec3 handover_point(const Vec3& end, const Vec3& next)
{
    const Vec3 way = (next - end).normalized();
    return end + way * end_search_distance / std::max(horizontal_length(way), 0.5F);
}

} // namespace atrium::sound::acoustics
