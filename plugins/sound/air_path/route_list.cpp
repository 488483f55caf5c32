#include "route_list.hpp"

#include <algorithm>

#include <sound/diffraction.hpp>

namespace atrium::sound::air {
namespace {

/// Beyond this many routes to a source, one is kept only if it is the most open. Each route is
/// updated in every frame.
constexpr std::size_t max_routes = 6;

} // namespace

bool coincide(const Route& a, const Route& b)
{
    const auto look_alike = [](const Vec3& end, const Vec3& one, const Vec3& other) {
        return (one - other).norm() < 0.03F + 0.01F * (one - end).norm();
    };
    return std::abs(a.length - b.length) < 0.01F &&
           look_alike(a.listener, a.point(1), b.point(1)) &&
           look_alike(a.source, a.point(a.bends.size()), b.point(b.bends.size()));
}

void prune(std::vector<Route>& routes)
{
    std::ranges::stable_sort(routes, {}, &Route::length);
    std::vector<Route> kept;
    for (Route& route : routes) {
        const auto masks = [&](const Route& better) {
            return coincide(better, route) ||
                   (better.openness >= route.openness &&
                    route.length > better.length + sound::audible_excess);
        };
        const auto is_as_open = [&](const Route& better) {
            return better.openness >= route.openness;
        };
        if (std::ranges::none_of(kept, masks) &&
            (kept.size() < max_routes || std::ranges::none_of(kept, is_as_open))) {
            kept.push_back(std::move(route));
        }
    }
    routes = std::move(kept);
}

} // namespace atrium::sound::air
