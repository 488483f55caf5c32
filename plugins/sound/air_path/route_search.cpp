#include "route_search.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <sound/diffraction.hpp>

#include "nearest_opening.hpp"
#include "obstacle_width.hpp"
#include "route_list.hpp"
#include "silhouette_search.hpp"

// Finds the routes between two ends at any distance. Two searches propose routes, and every
// proposal is pulled tight against the same triangles, so the loss does not depend on which of them
// found it. The waypoint search is thorough, but costs as much as the space that it covers. The
// silhouette search costs only as much as the obstacles in the way, but gets lost in a maze.
//
// 1. The known routes are pulled tight again.
// 2. A short silhouette search finds the ways round whatever is small, or stands alone.
// 3. The waypoints are searched from the listener, near the listener and wherever there is a roof.
//    Indoors that reaches the source, and is all. Otherwise it ends at exits into the open.
// 4. If it has exits, the same is done from the source.
// 5. Silhouette searches join the listener's exits to the source's. Steps 3 to 5 then run once
//    more, since a long way through the open makes a tunnel worth following.
// 6. If there is still no route, and neither end is sealed in, all waypoints are searched.
// 7. If the shortest route passes a crack, steps 2 to 6 run again with all cracks closed. Otherwise
//    the gap under a door would hide the open window beside it.
//
// Each step is a coroutine that pauses when the graph's allowance of work is spent. The world may
// change between two slices, so the caller checks the routes again before it uses them.

namespace atrium::sound::air {
namespace {

/// The most work for a silhouette search: from under a roof, where the waypoints do better; to
/// better a known route; and to find the first.
constexpr std::uint64_t work_for_a_glance = 400;
constexpr std::uint64_t work_for_a_better_route = 5000;
constexpr std::uint64_t work_for_a_first_route = 40'000;
/// How many routes a silhouette search proposes: enough for each side of a pillar, and the top.
constexpr std::size_t routes_per_silhouette_search = 3;
/// The most rounds of pulling. It bounds the time spent on a route that creeps round a curved
/// surface.
constexpr int max_pulling_rounds = 12;

/// The last point of a route out of a building, from which the way is open.
const Vec3& last_corner(const Route& exit)
{
    return exit.point(exit.bends.size());
}

float length_to_last_corner(const Route& exit)
{
    return exit.length - (exit.source - last_corner(exit)).norm();
}

/// Whether two corners have been joined already, or two that are within a stride of them.
bool is_among(std::span<const std::pair<Vec3, Vec3>> joined, const Vec3& from, const Vec3& to)
{
    return std::ranges::any_of(joined, [&](const auto& pair) {
        return (pair.first - from).norm() + (pair.second - to).norm() < 1.5F;
    });
}

/// Whether one of `routes` sounds the same as `route`, and is no longer.
bool is_among(std::span<const Route> routes, const Route& route)
{
    return std::ranges::any_of(routes, [&](const Route& known) {
        return coincide(known, route) && route.length > known.length - 1e-3F;
    });
}

} // namespace

RouteSearch::RouteSearch(EndSearches& with_cracks, EndSearches& without_cracks,
                         const Request& request, std::vector<Route> known)
    : with_cracks_(with_cracks), without_cracks_(without_cracks), request_(request),
      straight_((request.source.position - request.listener.position).norm()),
      task_(run(std::move(known)))
{
}

Task RouteSearch::run(std::vector<Route> known)
{
    // A route that goes round a crack is pulled with cracks closed, or it would slip into that
    // crack.
    for (const Route& route : known) {
        if (!routes_.empty() && routes_.front().bends.empty() && !is_crack(routes_.front())) {
            break;
        }
        const bool avoids_a_crack = !routes_.empty() && is_crack(routes_.front());
        const FreeSpace& space =
            avoids_a_crack && !is_crack(route) ? without_cracks_.space : with_cracks_.space;
        std::vector<Route> one(1, route);
        co_await add(space, std::move(one));
    }
    if (routes_.empty() || !routes_.front().bends.empty()) {
        co_await search_in(with_cracks_);
    }
    if (!routes_.empty() && is_crack(routes_.front())) {
        co_await search_in(without_cracks_);
    }
}

Task RouteSearch::search_in(EndSearches& searches)
{
    const FreeSpace& space = searches.space;
    const Vec3& listener = request_.listener.position;
    const Vec3& source = request_.source.position;
    const bool is_under_the_sky =
        !space.is_covered(listener, ignored()) && !space.is_covered(source, ignored());
    if (is_under_the_sky) {
        co_await join(space, straight_from(false), straight_from(true));
    } else {
        SilhouetteSearch glance(space, listener, source, ignored(), routes_per_silhouette_search,
                                bound_in(space) + audible_excess);
        while (!glance.run(work_for_a_glance)) {
            co_await Task::pause;
        }
        co_await add(space, glance.take_routes());
    }

    searches.from_source.reset();
    std::vector<std::pair<Vec3, Vec3>> joined;
    if (is_under_the_sky) {
        joined.emplace_back(listener, source);
    }
    for (int round = 0; round < 2; ++round) {
        std::array<std::vector<Route>, 2> exits;
        co_await find_exits(space, searches.from_listener, false, exits[0]);
        if (exits[0].empty()) {
            co_return;
        }
        co_await find_exits(space, searches.from_source, true, exits[1]);
        if (exits[1].empty()) {
            if (best_in(space) == nullptr) {
                searches.from_listener.seal_all_reached_by(searches.from_source);
            }
            co_return;
        }
        const float bound = bound_in(space);
        co_await join_each(space, exits, joined);
        // With a bound from the start, the waypoint searches have already gone as far as it allows.
        if (bound < infinity) {
            break;
        }
    }
    if (best_in(space) == nullptr) {
        std::vector<Route> exits;
        co_await search_from(space, searches.from_listener, false, PathSearch::Scope::everywhere,
                             exits);
    }
}

Task RouteSearch::find_exits(const FreeSpace& space, PathSearch& search, bool is_at_source,
                             std::vector<Route>& exits)
{
    if (!is_in_the_open(space, is_at_source)) {
        co_await search_from(space, search, is_at_source, PathSearch::Scope::near_or_covered,
                             exits);
        co_return;
    }
    exits.push_back(straight_from(is_at_source));
}

Route RouteSearch::straight_from(bool is_at_source) const
{
    Route straight{.listener = request_.listener.position,
                   .source = request_.source.position,
                   .length = straight_};
    if (is_at_source) {
        straight.reverse();
    }
    return straight;
}

Task RouteSearch::search_from(const FreeSpace& space, PathSearch& search, bool is_at_source,
                              PathSearch::Scope scope, std::vector<Route>& exits)
{
    const Endpoint& start = is_at_source ? request_.source : request_.origin;
    const Endpoint& target = is_at_source ? request_.listener : request_.source;
    while (!search.origin() && !search.begin(start)) {
        co_await Task::pause;
    }
    while (!search.aim_at(target, scope, !request_.is_exact)) {
        co_await Task::pause;
    }
    const float bound =
        bound_in(space) + (is_at_source ? 0 : (start.position - request_.listener.position).norm());
    PathSearch::Outcome outcome{};
    while ((outcome = search.advance(bound)) == PathSearch::Outcome::paused) {
        co_await Task::pause;
    }
    has_given_up_ = has_given_up_ || outcome == PathSearch::Outcome::gave_up;
    std::vector<Route> candidates = search.candidates(target);
    if (is_at_source) {
        std::ranges::for_each(candidates, &Route::reverse);
    }
    co_await add(space, std::move(candidates));
    exits = search.exits(bound_in(space));
}

Task RouteSearch::join_each(const FreeSpace& space, const std::array<std::vector<Route>, 2>& exits,
                            std::vector<std::pair<Vec3, Vec3>>& joined)
{
    for (const Route& out : exits[0]) {
        for (const Route& in : exits[1]) {
            if (!is_among(joined, last_corner(out), last_corner(in))) {
                joined.emplace_back(last_corner(out), last_corner(in));
                co_await join(space, out, in);
            }
        }
    }
}

Task RouteSearch::join(const FreeSpace& space, Route out, Route in)
{
    const float limit =
        bound_in(space) + 1 - length_to_last_corner(out) - length_to_last_corner(in);
    SilhouetteSearch search(space, last_corner(out), last_corner(in), ignored(),
                            routes_per_silhouette_search, limit);
    while (!search.run(silhouette_work_in(space))) {
        co_await Task::pause;
    }
    std::vector<Route> candidates = search.take_routes();
    // Among mountains that search may get lost, or grow too greedy. The way over the top is sure.
    if (search.has_grown_greedy() && (request_.is_exact || best_in(space) == nullptr)) {
        SilhouetteSearch over(space, last_corner(out), last_corner(in), ignored(), 1, limit,
                              SilhouetteSearch::Ways::over_the_top);
        while (!over.run(silhouette_work_in(space))) {
            co_await Task::pause;
        }
        std::ranges::move(over.take_routes(), std::back_inserter(candidates));
    }
    for (Route& route : candidates) {
        route.listener = out.listener;
        route.bends.insert(route.bends.begin(), out.bends.begin(), out.bends.end());
        route.bends.insert(route.bends.end(), in.bends.rbegin(), in.bends.rend());
        route.source = in.listener;
        route.measure_length();
    }
    co_await add(space, std::move(candidates));
}

bool RouteSearch::move_to_the_ends(const FreeSpace& space, StringPuller& puller, Route& route) const
{
    // The search may have begun in an older snapshot, and where the listener was then.
    if (puller.follow(route, request_.listener.position, request_.source.position)) {
        return true;
    }
    // In an unchanged world, the search's ray has slipped through where this one has not.
    if (request_.is_exact) {
        with_cracks_.space.obstacles().is_airtight(route, ignored());
        return false;
    }
    return mend(space, ignored(), route, work_for_a_glance) &&
           puller.follow(route, request_.listener.position, request_.source.position);
}

Task RouteSearch::measure(Route& route)
{
    const FreeSpace& space = with_cracks_.space;
    while (!measure_widths(space.obstacles(), ignored(), route)) {
        if (space.graph().is_allowance_spent()) {
            co_await Task::pause;
        }
    }
    while (!space.measure_openness(route)) {
        co_await Task::pause;
    }
}

Task RouteSearch::add(const FreeSpace& space, std::vector<Route> candidates)
{
    StringPuller puller(space, ignored());
    const std::size_t proposed = candidates.size();
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        Route route = std::move(candidates[i]);
        if (space.graph().is_allowance_spent()) {
            co_await Task::pause;
        }
        if (!move_to_the_ends(space, puller, route)) {
            continue;
        }
        for (int round = 0;
             round < max_pulling_rounds && !route.bends.empty() && !is_among(routes_, route);
             ++round) {
            if (space.graph().is_allowance_spent()) {
                co_await Task::pause;
            }
            // Two percent of the detour changes the loss by too little to hear.
            const double negligible = request_.is_exact ? 0 : 0.02 * (route.length - straight_);
            if (puller.shorten(route) <
                std::max<double>(negligible, toolkit::clearance(route.listener) / 5)) {
                break;
            }
        }
        if (is_among(routes_, route) || !space.obstacles().is_airtight(route, ignored())) {
            continue;
        }
        route.openness = route.narrowest = 1;
        if (request_.measures_gaps) {
            co_await measure(route);
        }
        if (i < proposed) {
            add_nearest_opening(space, ignored(), route, candidates);
        }
        routes_.push_back(std::move(route));
        prune(routes_);
    }
}

const Route* RouteSearch::best_in(const FreeSpace& space) const
{
    const auto best = std::ranges::find_if(routes_, [&](const Route& route) {
        return &space == &with_cracks_.space || !is_crack(route);
    });
    return best != routes_.end() ? &*best : nullptr;
}

float RouteSearch::bound_in(const FreeSpace& space) const
{
    // A loose route is a little longer than it will be once it is tight.
    const Route* best = best_in(space);
    return best != nullptr ? best->length + 0.1F * (best->length - straight_) : infinity;
}

std::uint64_t RouteSearch::silhouette_work_in(const FreeSpace& space) const
{
    return best_in(space) != nullptr ? work_for_a_better_route : work_for_a_first_route;
}

bool RouteSearch::is_in_the_open(const FreeSpace& space, bool is_at_source) const
{
    const Route* best = best_in(space);
    if (best == nullptr) {
        return false;
    }
    const Vec3& end = is_at_source ? best->source : best->listener;
    const Vec3& next = best->point(is_at_source ? best->bends.size() : 1);
    return space.obstacles().is_free(
               end, end + (best->source + best->listener - 2 * end).normalized() * near_an_end,
               ignored()) &&
           (next - end).norm() > near_an_end && !space.is_covered(end, ignored());
}

} // namespace atrium::sound::air
