#include "router.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "bend_optimizer.hpp"

namespace atrium::air {
namespace {

/// About two milliseconds' worth.
constexpr std::uint64_t work_per_glance = 10'000;
/// Past this, it is quicker to begin again.
constexpr std::size_t most_stale_boxes = 4096;
constexpr std::size_t most_routes = 6;
/// Probes go round an obstacle up to this deep, by up to 5 cm doubled so many times.
constexpr float deepest_obstacle = 4;
constexpr int widenings = 6;

bool is_crack(const Route& route)
{
    return route.openness < crack_width / open_width;
}

bool coincide(const Route& a, const Route& b)
{
    const auto near = [](const Vec3& one, const Vec3& other) {
        return (one - other).norm() < 0.03F;
    };
    return std::abs(a.length - b.length) < 0.01F && near(a.point(1), b.point(1)) &&
           near(a.point(a.bends.size()), b.point(b.bends.size()));
}

/// Sorts them, and drops repeats and those that a shorter and more open one drowns.
void weed(std::vector<Route>& routes)
{
    std::ranges::stable_sort(routes, {}, &Route::length);
    std::vector<Route> kept;
    for (Route& route : routes) {
        const auto drowns = [&](const Route& better) {
            return coincide(better, route) ||
                   (better.openness >= route.openness &&
                    route.length > better.length + sound::audible_excess);
        };
        const auto is_as_open = [&](const Route& better) {
            return better.openness >= route.openness;
        };
        if (std::ranges::none_of(kept, drowns) &&
            (kept.size() < most_routes || std::ranges::none_of(kept, is_as_open))) {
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
    covered_.extend(box);
    stale_everywhere_ = stale_everywhere_ || stale_.size() == most_stale_boxes;
    if (stale_everywhere_) {
        return;
    }
    // What moves leaves a trail of boxes that are nearly the same.
    const auto room = [](const Box& each) { return (each.sizes().array() + open_width).prod(); };
    const auto known = std::ranges::find_if(stale_, [&](const Box& other) {
        return other.intersects(box) && room(other.merged(box)) <= room(other) + room(box);
    });
    if (known != stale_.end()) {
        known->extend(box);
    } else {
        stale_.push_back(box);
    }
}

bool Router::restart(const Endpoint& listener, float tolerance)
{
    // Room is left for what is learnt before the next restart.
    const bool is_full = bytes() > cache_bytes_ / 4 * 3;
    if (anchor_ && !is_full && stale_.empty() && !stale_everywhere_ &&
        anchor_->object == listener.object &&
        (anchor_->position - listener.position).norm() <= tolerance &&
        space_.is_free(anchor_->position, listener.position, {listener.object})) {
        return false;
    }
    if (stale_everywhere_) {
        cells_.clear();
    }
    const bool has_grown = cells_.cover(covered_);
    for (Search* search : {&search_, &wide_search_}) {
        search->reset();
        if (is_full || has_grown || stale_everywhere_) {
            search->clear();
        }
    }
    for (const Box& box : stale_) {
        cells_.forget(box);
        search_.forget(box);
        wide_search_.forget(box);
    }
    stale_.clear();
    stale_everywhere_ = false;
    if (is_full) {
        cells_.trim(listener.position, cache_bytes_ / 2);
    }
    anchor_ = listener;
    return true;
}

bool Router::update(const Endpoint& listener, const Endpoint& source, RouteEffort effort,
                    bool weighs_gaps, std::vector<Route>& routes)
{
    if (effort == RouteEffort::settle || !anchor_) {
        restart(listener, 0);
    }
    const Request request{listener, source, effort, weighs_gaps};
    carry(request, routes);
    bool knows = true;
    if (effort != RouteEffort::follow) {
        if (routes.empty() || !routes.front().bends.empty()) {
            Tightener tightener(with_cracks_, request.ignored());
            for (Route& route : probe_round(request)) {
                offer(request, tightener, std::move(route), routes);
            }
            knows = explore(request, with_cracks_, search_, routes);
        }
        if (!routes.empty() && is_crack(routes.front())) {
            knows = explore(request, without_cracks_, wide_search_, routes) && knows;
        }
    }
    return knows;
}

void Router::carry(const Request& request, std::vector<Route>& routes)
{
    const Vec3& listener = request.listener.position;
    const Vec3& source = request.source.position;
    std::vector<Route> carried;
    if (space_.is_free(listener, source, request.ignored())) {
        weigh(request,
              carried.emplace_back(Route{
                  .listener = listener, .source = source, .length = (source - listener).norm()}));
        if (!is_crack(carried.front())) {
            routes = std::move(carried);
            return;
        }
    }
    // A wider way is kept from slipping into the crack that it goes round.
    const bool avoids_a_crack = !carried.empty() || (!routes.empty() && is_crack(routes.front()));
    for (Route& route : routes) {
        Tightener tightener(avoids_a_crack && !is_crack(route) ? without_cracks_ : with_cracks_,
                            request.ignored());
        if (tightener.follow(route, listener, source)) {
            if (request.effort != RouteEffort::follow) {
                tightener.tighten(route,
                                  [&](double gain) { return request.is_slight(gain, route); });
            }
            weigh(request, carried.emplace_back(std::move(route)));
        }
    }
    routes = std::move(carried);
    weed(routes);
}

bool Router::explore(const Request& request, const Medium& medium, Search& search,
                     std::vector<Route>& routes)
{
    std::optional<std::uint64_t> deadline;
    if (request.effort == RouteEffort::glance) {
        deadline = space_.work() + (bytes() < cache_bytes_ ? work_per_glance : 0);
    }
    if (!search.origin()) {
        search.begin(*anchor_);
    }
    const Search::Outcome outcome = search.reach(request.source, deadline);
    Tightener tightener(medium, request.ignored());
    for (Route& route : search.proposals(request.source)) {
        // The search may be of an older world, and from where the listener was.
        if (tightener.follow(route, request.listener.position, request.source.position)) {
            offer(request, tightener, std::move(route), routes);
        }
    }
    weed(routes);
    return outcome == Search::Outcome::done;
}

std::vector<Route> Router::probe_round(const Request& request)
{
    const Vec3& listener = request.listener.position;
    const Vec3& source = request.source.position;
    const auto front = space_.first_hit(listener, source, request.ignored());
    const auto back = space_.first_hit(source, listener, request.ignored());
    std::vector<Route> routes;
    if (!front || !back || (front->point - back->point).norm() > deepest_obstacle) {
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
            const float offset = std::ldexp(0.05F, widening);
            const Vec3 first =
                front->point + aside * offset - way * std::min(offset, front->distance);
            const Vec3 last = back->point + aside * offset + way * std::min(offset, back->distance);
            if (space_.is_free(first, last, request.ignored()) &&
                space_.is_free(listener, first, request.ignored()) &&
                space_.is_free(last, source, request.ignored())) {
                routes.push_back({listener, {{first}, {last}}, source});
                break;
            }
        }
    }
    return routes;
}

void Router::offer(const Request& request, Tightener& tightener, Route route,
                   std::vector<Route>& routes) const
{
    const auto is_known = [&] {
        return std::ranges::any_of(routes, [&](const Route& known) {
            return coincide(known, route) && route.length > known.length - 1e-3F;
        });
    };
    if (!is_known()) {
        tightener.tighten(
            route, [&](double gain) { return request.is_slight(gain, route) || is_known(); });
    }
    if (!is_known()) {
        weigh(request, routes.emplace_back(std::move(route)));
    }
}

void Router::weigh(const Request& request, Route& route) const
{
    route.openness = request.weighs_gaps ? with_cracks_.openness_of(route) : 1;
}

} // namespace atrium::air
