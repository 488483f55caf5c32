#include "router.hpp"

#include <algorithm>
#include <utility>

#include <sound/diffraction.hpp>

#include "obstacle_width.hpp"
#include "route_list.hpp"
#include "silhouette_search.hpp"
#include "string_pulling.hpp"

// Keeps the routes of one Passage current, in two ways:
//
// - Following moves known routes to new ends, in microseconds. If the straight line is free and
//   passes no crack, it is the only route. A route that something has stepped into is led round it.
//   If the best route has grown much longer, a few rays look for another.
// - A search finds new routes, in milliseconds; see route_search.cpp. It starts from the known
//   ones, which makes the sound change smoothly, since it does not always find the same ones.
//
// Every route that `follow` returns is free in the current snapshot, even if the search that
// proposed it began in an older one. Routes are sorted by length.

namespace atrium::sound::air {
namespace {

/// With more changed boxes than this, it is quicker to drop the whole cache.
constexpr std::size_t max_stale_boxes = 4096;
/// The work that following may spend on leading one route round something that blocks it. It is
/// enough for a few props.
constexpr std::uint64_t work_for_mending = 300;

/// Whether a route has lost about 2 dB more in the high band than it once did. The way round the
/// obstacle's other side has then become shorter, and may have overtaken it.
bool has_been_dragged(const Route& route)
{
    const float half = half_energy_detour()[high_band];
    return route.detour() + half > 1.6F * (route.least_detour + half);
}
/// A search whose routes leak through matter is done again, at most this many times in all.
constexpr int max_attempts = 8;

/// Moves a route to new ends. Returns whether it is free there.
bool move_to(const FreeSpace& space, const Endpoint& listener, const Endpoint& source,
             bool may_mend, Route& route)
{
    const Ignored ignored{listener.object, source.object};
    StringPuller puller(space, ignored);
    // A loose bend may lie anywhere, so a route that has one may leak.
    const bool is_loose =
        std::ranges::any_of(route.bends, [](const Bend& bend) { return bend.edge.isZero(); });
    if (puller.follow(route, listener.position, source.position)) {
        return (!is_loose && !route.bends.empty()) || space.obstacles().is_airtight(route, ignored);
    }
    return may_mend && mend(space, ignored, route, work_for_mending) &&
           puller.follow(route, listener.position, source.position) &&
           space.obstacles().is_airtight(route, ignored);
}

/// The straight line, with the gap of the best of the routes that it follows on from.
Route straight_route(const Vec3& listener, const Vec3& source, std::span<const Route> earlier)
{
    return {.listener = listener,
            .source = source,
            .length = (source - listener).norm(),
            .openness = earlier.empty() ? 1 : earlier.front().openness,
            .narrowest = earlier.empty() ? 1 : earlier.front().narrowest};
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
    search_.reset();
    std::ranges::for_each(path_searches(), &PathSearch::clear);
    graph_.clear();
    obstacles_.forget_leaks();
    origin_.reset();
    stale_ = std::vector<Box>();
    stale_everywhere_ = false;
}

bool Router::note_leaks()
{
    const std::vector<Box> leaks = obstacles_.adopt_leaks();
    for (const Box& leak : leaks) {
        note_change(leak);
    }
    return !leaks.empty();
}

bool Router::restart(const Endpoint& listener, float tolerance)
{
    note_leaks();
    // The cache counts as full at three quarters, which leaves room for what is added before the
    // next restart.
    const bool is_full = bytes() > cache_bytes_ / 4 * 3;
    if (origin_ && !is_full && stale_.empty() && !stale_everywhere_ &&
        origin_->object == listener.object &&
        (origin_->position - listener.position).norm() <= tolerance &&
        obstacles_.is_free(origin_->position, listener.position, {listener.object})) {
        return false;
    }
    search_.reset();
    if (stale_everywhere_) {
        graph_.clear();
    }
    const bool was_resized = graph_.fit_to(world_bounds_);
    for (PathSearch* search : path_searches()) {
        search->reset();
        if (is_full || was_resized || stale_everywhere_) {
            search->clear();
        }
    }
    for (const Box& box : stale_) {
        graph_.forget(box);
        for (PathSearch* search : path_searches()) {
            search->forget(box);
        }
    }
    stale_.clear();
    stale_everywhere_ = false;
    if (is_full) {
        // Freeing takes time too, so it is done a megabyte at a time.
        graph_.trim(listener.position,
                    cache_bytes_ / 4 * 3 - std::min<std::size_t>(cache_bytes_ / 4, 1'000'000));
    }
    origin_ = listener;
    return true;
}

std::size_t Router::bytes()
{
    std::size_t sum = graph_.bytes();
    for (const PathSearch* search : path_searches()) {
        sum += search->bytes();
    }
    return sum;
}

void Router::follow(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                    std::vector<Route>& routes)
{
    const Ignored ignored{listener.object, source.object};
    std::vector<Route> carried;
    // Once the allowance is spent, only the best route is worth more than being moved.
    const auto may_do_extras = [&] { return carried.empty() || !graph_.is_allowance_spent(); };
    // If the allowance does not stretch to the cells on its way, a route keeps its last openness.
    const auto carry = [&](Route route) {
        if (measures_gaps) {
            if (may_do_extras()) {
                measure_widths(obstacles_, ignored, route);
            }
            with_cracks_.measure_openness(route);
        }
        carried.push_back(std::move(route));
    };
    if (obstacles_.is_free(listener.position, source.position, ignored) &&
        !obstacles_.seam_along(listener.position, source.position, ignored)) {
        carry(straight_route(listener.position, source.position, routes));
        if (!is_crack(carried.front())) {
            routes = std::move(carried);
            return;
        }
    }
    // A route that goes round a crack is pulled with cracks closed, or it would slip into that
    // crack.
    const bool avoids_a_crack = !carried.empty() || (!routes.empty() && is_crack(routes.front()));
    for (Route& route : routes) {
        const FreeSpace& space =
            avoids_a_crack && !is_crack(route) ? without_cracks_ : with_cracks_;
        if (move_to(space, listener, source, may_do_extras(), route)) {
            carry(std::move(route));
        }
    }
    prune(carried);
    if (!carried.empty() && may_do_extras() && has_been_dragged(carried.front())) {
        Route& best = carried.front();
        best.least_detour = best.detour();
        if (auto other = look_for_a_shorter_route(best, ignored)) {
            carry(std::move(*other));
            prune(carried);
        }
    }
    for (Route& route : carried) {
        route.least_detour = std::min(route.least_detour, route.detour());
    }
    routes = std::move(carried);
}

std::optional<Route> Router::look_for_a_shorter_route(const Route& known, const Ignored& ignored)
{
    SilhouetteSearch search(with_cracks_, known.listener, known.source, ignored, 1,
                            known.length - 0.1 * known.detour());
    while (!search.run(work_for_mending)) {
    }
    std::vector<Route> found = search.take_routes();
    if (found.empty() || !go_round(found.front(), ignored, work_for_mending)) {
        return std::nullopt;
    }
    return std::move(found.front());
}

bool Router::go_round(Route& route, const Ignored& ignored, std::uint64_t work)
{
    const std::uint64_t deadline = obstacles_.work() + work;
    StringPuller puller(with_cracks_, ignored);
    if (!mend(with_cracks_, ignored, route, work) ||
        !puller.follow(route, Vec3(route.listener), Vec3(route.source))) {
        return false;
    }
    // A round that gains under a tenth of the detour leaves less than half a decibel to gain.
    const float straight = (route.source - route.listener).norm();
    while (puller.shorten(route) > 0.1 * (route.length - straight) + 1e-3 &&
           obstacles_.work() < deadline) {
    }
    measure_widths(obstacles_, ignored, route);
    return obstacles_.is_airtight(route, ignored);
}

void Router::begin_search(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                          std::vector<Route> known, bool is_exact)
{
    if (!origin_) {
        restart(listener, 0);
    }
    if (obstacles_.is_free(listener.position, source.position, {listener.object, source.object})) {
        known.insert(known.begin(), {.listener = listener.position, .source = source.position});
    }
    search_.emplace(searches_, wide_searches_,
                    RouteSearch::Request{listener, source, *origin_, measures_gaps, is_exact},
                    std::move(known));
}

bool Router::settle(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                    std::vector<Route>& routes)
{
    bool knows = true;
    int attempts = 0;
    do {
        restart(listener, 0);
        begin_search(listener, source, measures_gaps, std::move(routes), true);
        graph_.allow(unlimited_work);
        while (!search_->resume()) {
        }
        routes = std::move(search_->routes());
        knows = !search_->has_given_up();
        search_.reset();
    } while (note_leaks() && ++attempts < max_attempts);
    return knows;
}

void Router::settle_both_ways(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                              std::vector<Route>& routes)
{
    const bool is_swapped =
        std::lexicographical_compare(source.position.begin(), source.position.end(),
                                     listener.position.begin(), listener.position.end());
    const Endpoint& first = is_swapped ? source : listener;
    const Endpoint& second = is_swapped ? listener : source;
    routes.clear();
    origin_.reset();
    const bool knows = settle(first, second, measures_gaps, routes);
    if (routes.empty() ? !knows : !routes.front().bends.empty() || routes.size() > 1) {
        std::ranges::for_each(routes, &Route::reverse);
        settle(second, first, measures_gaps, routes);
        std::ranges::for_each(routes, &Route::reverse);
    }
    if (is_swapped) {
        std::ranges::for_each(routes, &Route::reverse);
    }
    origin_.reset();
}

} // namespace atrium::sound::air
