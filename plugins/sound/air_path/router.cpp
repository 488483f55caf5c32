#include "router.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include <sound/diffraction.hpp>

// Updates the routes between one listener and one source:
//
// 1. If the straight line is free and passes no crack, it is the only route.
// 2. Otherwise the routes of the last call are moved to the new ends. Keeping them makes the sound
//    change smoothly, since a fresh search does not always find the same ones.
// 3. If the effort allows, new candidates come from probes round the obstacle on the straight line,
//    and from the graph search. Each is pulled tight.
// 4. If the shortest route passes a crack, a second search runs with all cracks closed. Otherwise
//    the gap under a door would hide the open window beside it.
//
// Every route that is returned is free in the current snapshot, even if the search that proposed it
// began in an older one. Routes are sorted by length.

namespace atrium::sound::air {
namespace {

/// In rays; see Obstacles::work. It takes about two milliseconds, so that a source which is sealed
/// off does not stall the others.
constexpr std::uint64_t work_per_budgeted_search = 10'000;
/// With more changed boxes than this, it is quicker to drop the whole cache.
constexpr std::size_t max_stale_boxes = 4096;
/// Beyond this many routes to a source, one is kept only if it is the most open. Each route is
/// updated in every frame.
constexpr std::size_t max_routes = 6;
/// Metres along the straight line. A deeper obstacle is left to the graph search.
constexpr float max_probed_depth = 4;
/// A probe passes this many metres beside the obstacle, and then twice as far each time, up to
/// 1.6 m. The narrowest that is free is the likeliest to pull tight onto the shortest route.
constexpr float first_probe_offset = 0.05F;
constexpr int widenings = 6;

bool is_crack(const Route& route)
{
    return route.openness < crack_width / open_width;
}

/// Whether two routes sound the same: within 1 cm in length, and 3 cm at their first and last
/// bends.
bool coincide(const Route& a, const Route& b)
{
    const auto near = [](const Vec3& one, const Vec3& other) {
        return (one - other).norm() < 0.03F;
    };
    return std::abs(a.length - b.length) < 0.01F && near(a.point(1), b.point(1)) &&
           near(a.point(a.bends.size()), b.point(b.bends.size()));
}

/// Sorts routes by length. Drops duplicates, and routes that a much shorter and no less open one
/// masks.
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

} // namespace

void Router::note_change(const Box& box)
{
    if (box.isEmpty()) {
        return;
    }

    stale_everywhere_ = stale_everywhere_ || stale_.size() == max_stale_boxes;
    if (stale_everywhere_) {
        return;
    }
    // A moving object reports many boxes that are nearly the same, so merge two boxes if that
    // covers no more space than they do apart.
    const auto padded_volume = [](const Box& each) {
        return (each.sizes().array() + open_width).prod();
    };
    const auto known = std::ranges::find_if(stale_, [&](const Box& other) {
        return other.intersects(box) &&
               padded_volume(other.merged(box)) <= padded_volume(other) + padded_volume(box);
    });
    if (known != stale_.end()) {
        known->extend(box);
    } else {
        stale_.push_back(box);
    }
}

void Router::clear()
{
    search_.clear();
    wide_search_.clear();
    graph_.clear();
    origin_.reset();
    stale_ = std::vector<Box>();
    stale_everywhere_ = false;
}

bool Router::restart(const Endpoint& listener, float tolerance)
{
    // The cache counts as full at three quarters, which leaves room for what is added before the
    // next restart.
    const bool is_full = bytes() > cache_bytes_ / 4 * 3;
    if (origin_ && !is_full && stale_.empty() && !stale_everywhere_ &&
        origin_->object == listener.object &&
        (origin_->position - listener.position).norm() <= tolerance &&
        obstacles_.is_free(origin_->position, listener.position, {listener.object})) {
        return false;
    }
    if (stale_everywhere_) {
        graph_.clear();
    }
    const bool was_resized = graph_.fit_to(world_bounds_);
    for (PathSearch* search : {&search_, &wide_search_}) {
        search->reset();
        if (is_full || was_resized || stale_everywhere_) {
            search->clear();
        }
    }
    for (const Box& box : stale_) {
        graph_.forget(box);
        search_.forget(box);
        wide_search_.forget(box);
    }
    stale_.clear();
    stale_everywhere_ = false;
    if (is_full) {
        graph_.trim(listener.position, cache_bytes_ / 2);
    }
    origin_ = listener;
    return true;
}

bool Router::update(const Endpoint& listener, const Endpoint& source, RouteEffort effort,
                    bool measures_gaps, std::vector<Route>& routes)
{
    if (effort == RouteEffort::settle || !origin_) {
        restart(listener, 0);
    }
    const Request request{listener, source, effort, measures_gaps};
    carry_over(request, routes);
    bool knows = true;
    if (effort != RouteEffort::follow) {
        if (routes.empty() || !routes.front().bends.empty()) {
            StringPuller puller(with_cracks_, request.ignored());
            for (Route& route : probe_obstacle(request)) {
                tighten_and_add(request, puller, std::move(route), routes);
            }
            knows = add_searched_routes(request, with_cracks_, search_, routes);
        }
        if (!routes.empty() && is_crack(routes.front())) {
            knows = add_searched_routes(request, without_cracks_, wide_search_, routes) && knows;
        }
    }
    return knows;
}

void Router::carry_over(const Request& request, std::vector<Route>& routes)
{
    const Vec3& listener = request.listener.position;
    const Vec3& source = request.source.position;
    std::vector<Route> carried;
    if (obstacles_.is_free(listener, source, request.ignored())) {
        measure_openness(request,
                         carried.emplace_back(Route{.listener = listener,
                                                    .source = source,
                                                    .length = (source - listener).norm()}));
        if (!is_crack(carried.front())) {
            routes = std::move(carried);
            return;
        }
    }
    // A route that goes round a crack is pulled with cracks closed, or it would slip into that
    // crack.
    const bool avoids_a_crack = !carried.empty() || (!routes.empty() && is_crack(routes.front()));
    for (Route& route : routes) {
        StringPuller puller(avoids_a_crack && !is_crack(route) ? without_cracks_ : with_cracks_,
                            request.ignored());
        if (puller.follow(route, listener, source)) {
            if (request.effort != RouteEffort::follow) {
                puller.tighten(route,
                               [&](double gain) { return request.is_negligible(gain, route); });
            }
            measure_openness(request, carried.emplace_back(std::move(route)));
        }
    }
    routes = std::move(carried);
    prune(routes);
}

bool Router::add_searched_routes(const Request& request, const FreeSpace& space, PathSearch& search,
                                 std::vector<Route>& routes)
{
    std::optional<std::uint64_t> deadline;
    if (request.effort == RouteEffort::budgeted) {
        deadline = obstacles_.work() + (bytes() < cache_bytes_ ? work_per_budgeted_search : 0);
    }
    if (!search.origin()) {
        search.begin(*origin_);
    }
    const PathSearch::Outcome outcome = search.reach(request.source, deadline);
    StringPuller puller(space, request.ignored());
    for (Route& route : search.candidates(request.source)) {
        // The search may have begun in an older snapshot, and where the listener was then.
        if (puller.follow(route, request.listener.position, request.source.position)) {
            tighten_and_add(request, puller, std::move(route), routes);
        }
    }
    prune(routes);
    return outcome == PathSearch::Outcome::done;
}

std::vector<Route> Router::probe_obstacle(const Request& request)
{
    const Vec3& listener = request.listener.position;
    const Vec3& source = request.source.position;
    const auto front = obstacles_.first_hit(listener, source, request.ignored());
    const auto back = obstacles_.first_hit(source, listener, request.ignored());
    std::vector<Route> routes;
    if (!front || !back || (front->point - back->point).norm() > max_probed_depth) {
        return routes;
    }
    const Vec3 way = (source - listener).normalized();
    const Vec3 level =
        std::abs(way.y()) < 0.99F ? way.cross(Vec3::UnitY()).normalized() : way.unitOrthogonal();
    for (int turn = 0; turn < 8; ++turn) {
        const Vec3 aside =
            Eigen::AngleAxisf(static_cast<float>(turn) * std::numbers::pi_v<float> / 4, way) *
            level;
        for (int widening = 0; widening < widenings; ++widening) {
            const float offset = std::ldexp(first_probe_offset, widening);
            const Vec3 first =
                front->point + aside * offset - way * std::min(offset, front->distance);
            const Vec3 last = back->point + aside * offset + way * std::min(offset, back->distance);
            if (obstacles_.is_free(first, last, request.ignored()) &&
                obstacles_.is_free(listener, first, request.ignored()) &&
                obstacles_.is_free(last, source, request.ignored())) {
                routes.push_back({listener, {{first}, {last}}, source});
                break;
            }
        }
    }
    return routes;
}

void Router::tighten_and_add(const Request& request, StringPuller& puller, Route route,
                             std::vector<Route>& routes) const
{
    const auto is_known = [&] {
        return std::ranges::any_of(routes, [&](const Route& known) {
            return coincide(known, route) && route.length > known.length - 1e-3F;
        });
    };
    if (!is_known()) {
        puller.tighten(
            route, [&](double gain) { return request.is_negligible(gain, route) || is_known(); });
    }
    if (!is_known()) {
        measure_openness(request, routes.emplace_back(std::move(route)));
    }
}

void Router::measure_openness(const Request& request, Route& route) const
{
    route.openness = request.measures_gaps ? with_cracks_.openness_of(route) : 1;
}

} // namespace atrium::sound::air
