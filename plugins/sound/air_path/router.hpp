#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "route_search.hpp"

namespace atrium::sound::air {

struct RouterSettings {
    /// The side of the smallest octree cell, in metres.
    float cell_size;
    std::size_t cache_bytes;
};

/// Finds the routes for one Passage, and caches what it learns of the world. See router.cpp.
class Router {
public:
    Router(RayShooting& rays, const Walkers& walkers, Passage passage,
           const RouterSettings& settings)
        : obstacles_(rays, walkers, passage), graph_(obstacles_, settings.cell_size),
          cache_bytes_(settings.cache_bytes)
    {
    }

    void attach(const Traversal& geometry) { obstacles_.attach(geometry); }
    /// Notes that the world has changed within a box. The cache forgets that space at the next
    /// restart.
    void note_change(const Box& box);
    /// Notes that the world may have changed anywhere.
    void note_change_everywhere() { stale_everywhere_ = true; }
    /// Sets the box that holds every object. From the next restart, searches stay near it.
    void set_world_bounds(const Box& bounds) { world_bounds_ = bounds; }
    /// Frees the whole cache at once.
    void clear();

    /// Applies the noted changes, and makes the next search begin afresh from the listener. That
    /// abandons the current one. It does nothing if the world is unchanged, the cache has room, and
    /// the searches began in sight of the listener and within `tolerance` metres. Returns whether
    /// it restarted.
    bool restart(const Endpoint& listener, float tolerance);

    [[nodiscard]] std::uint64_t work() const { return obstacles_.work(); }
    /// Sets the work that the next calls may do; see WaypointGraph::allow.
    void allow(std::uint64_t work) { graph_.allow(bytes() < cache_bytes_ ? work : 0); }

    /// Moves routes to new ends. One that has become blocked is mended, or else dropped. Without
    /// `measures_gaps`, every route counts as fully open.
    void follow(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                std::vector<Route>& routes);
    /// See AirRoutes::go_round.
    bool go_round(Route& route, const Ignored& ignored, std::uint64_t work);

    /// Begins a search that builds on these routes, and abandons any other.
    void begin_search(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                      std::vector<Route> known, bool is_exact = false);
    /// The current search, if there is one.
    [[nodiscard]] std::optional<RouteSearch>& search() { return search_; }
    /// Searches the current world to the end, and improves `routes`. Returns false if the search
    /// gave up. It may build on what an earlier search from the same listener has found.
    bool settle(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                std::vector<Route>& routes);
    /// Searches from each end in turn, with no memory of earlier searches. So the routes are the
    /// same whichever end is the listener, and whatever was asked before.
    void settle_both_ways(const Endpoint& listener, const Endpoint& source, bool measures_gaps,
                          std::vector<Route>& routes);

private:
    /// Treats the places where routes have lately leaked as changed. Returns whether there are any.
    bool note_leaks();
    [[nodiscard]] std::array<PathSearch*, 4> path_searches()
    {
        return {&searches_.from_listener, &searches_.from_source, &wide_searches_.from_listener,
                &wide_searches_.from_source};
    }
    [[nodiscard]] std::optional<Route> look_for_a_shorter_route(const Route& known,
                                                                const Ignored& ignored);
    [[nodiscard]] std::size_t bytes();

    Obstacles obstacles_;
    WaypointGraph graph_;
    std::size_t cache_bytes_;
    FreeSpace with_cracks_{obstacles_, graph_, false};
    FreeSpace without_cracks_{obstacles_, graph_, true};
    EndSearches searches_{with_cracks_};
    EndSearches wide_searches_{without_cracks_};
    std::optional<RouteSearch> search_;
    /// Where the shared searches begin: the listener, as of the last restart.
    std::optional<Endpoint> origin_;

    Box world_bounds_;
    /// Where the world has changed since the last restart.
    std::vector<Box> stale_;
    bool stale_everywhere_ = false;
};

} // namespace atrium::sound::air
