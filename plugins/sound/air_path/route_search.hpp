#pragma once

#include <vector>

#include "path_search.hpp"
#include "string_pulling.hpp"
#include "task.hpp"

namespace atrium::sound::air {

/// The waypoint searches in one FreeSpace. The one from the listener serves every source.
struct EndSearches {
    explicit EndSearches(const FreeSpace& within)
        : space(within), from_listener(within, 0), from_source(within, 1)
    {
    }

    const FreeSpace& space;
    PathSearch from_listener;
    PathSearch from_source;
};

/// One search for the routes between two ends, which can be done in slices. See route_search.cpp.
class RouteSearch {
public:
    struct Request {
        Endpoint listener;
        Endpoint source;
        /// Where the shared search begins, which is the listener's place now or a little earlier.
        Endpoint origin;
        /// Without it every route counts as fully open, and so none is sought round a crack.
        bool measures_gaps;
        /// An exact search does not trust what earlier ones found to be sealed, and pulls its
        /// routes as tight as it can.
        bool is_exact;
    };

    /// `known` are free routes between the request's ends. The search must be destroyed before the
    /// graph frees any waypoint.
    RouteSearch(EndSearches& with_cracks, EndSearches& without_cracks, const Request& request,
                std::vector<Route> known);
    RouteSearch(const RouteSearch&) = delete;

    /// Works until the graph's allowance is spent. Returns whether the search has ended.
    [[nodiscard]] bool resume() { return task_.resume(); }
    /// The best routes so far, shortest first. Until the search has ended, these may be fewer than
    /// it was given.
    [[nodiscard]] std::vector<Route>& routes() { return routes_; }
    /// Whether a waypoint search ran out of labels, so that there may be routes that it missed.
    [[nodiscard]] bool has_given_up() const { return has_given_up_; }

private:
    [[nodiscard]] Task run(std::vector<Route> known);
    [[nodiscard]] Task search_in(EndSearches& searches);
    /// The exit of an end that is in the open itself.
    [[nodiscard]] Route straight_from(bool is_at_source) const;
    /// As `search_from`, except that an end in the open is its own exit.
    [[nodiscard]] Task find_exits(const FreeSpace& space, PathSearch& search, bool is_at_source,
                                  std::vector<Route>& exits);
    /// Searches the waypoints round one end, and adds the routes that reach the other. Sets `exits`
    /// to the routes that lead into the open; see PathSearch::exits.
    [[nodiscard]] Task search_from(const FreeSpace& space, PathSearch& search, bool is_at_source,
                                   PathSearch::Scope scope, std::vector<Route>& exits);
    /// Joins each of the listener's exits to each of the source's. `joined` lists the pairs of
    /// corners that have been joined already.
    [[nodiscard]] Task join_each(const FreeSpace& space,
                                 const std::array<std::vector<Route>, 2>& exits,
                                 std::vector<std::pair<Vec3, Vec3>>& joined);
    /// Adds the routes that go out by one exit, through open space, and in by another.
    [[nodiscard]] Task join(const FreeSpace& space, Route out, Route in);
    /// Returns false if the route is blocked.
    [[nodiscard]] bool move_to_the_ends(const FreeSpace& space, StringPuller& puller,
                                        Route& route) const;
    /// Measures the obstacles at a route's bends, and the gaps that it passes.
    [[nodiscard]] Task measure(Route& route);
    /// Pulls each route tight and adds it, unless it turns out to be known.
    [[nodiscard]] Task add(const FreeSpace& space, std::vector<Route> candidates);
    /// The shortest route that is free in this space, if there is one.
    [[nodiscard]] const Route* best_in(const FreeSpace& space) const;
    /// A length above which a loose route in this space is not worth looking at.
    [[nodiscard]] float bound_in(const FreeSpace& space) const;
    [[nodiscard]] std::uint64_t silhouette_work_in(const FreeSpace& space) const;
    /// Whether an end stands under the open sky, and the best route leaves it with no bend nearby.
    [[nodiscard]] bool is_in_the_open(const FreeSpace& space, bool is_at_source) const;
    [[nodiscard]] Ignored ignored() const
    {
        return {request_.listener.object, request_.source.object};
    }

    EndSearches& with_cracks_;
    EndSearches& without_cracks_;
    Request request_;
    float straight_;
    std::vector<Route> routes_;
    bool has_given_up_ = false;
    Task task_;
};

} // namespace atrium::sound::air
