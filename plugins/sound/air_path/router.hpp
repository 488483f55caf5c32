#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "path_search.hpp"
#include "string_pulling.hpp"

namespace atrium::sound::air {

struct RouterSettings {
    /// The side of the smallest octree cell, in metres.
    float cell_size;
    std::size_t cache_bytes;
};

/// Finds the routes for one Passage, and caches what it learns of the world. See router.cpp.
class Router {
public:
    Router(RayShooting& rays, Passage passage, const RouterSettings& settings)
        : obstacles_(rays, passage), graph_(obstacles_, settings.cell_size),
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

    /// Applies the noted changes, and begins the searches again from the listener. It does nothing
    /// if the world is unchanged, the cache has room, and the searches began in sight of the
    /// listener and within `tolerance` metres. Returns whether it restarted.
    bool restart(const Endpoint& listener, float tolerance);

    /// See AirRoutes::update_routes. Without `measures_gaps`, every route counts as fully open, and
    /// so no route is sought round a crack.
    bool update(const Endpoint& listener, const Endpoint& source, RouteEffort effort,
                bool measures_gaps, std::vector<Route>& routes);

private:
    struct Request {
        const Endpoint& listener;
        const Endpoint& source;
        RouteEffort effort;
        bool measures_gaps;

        [[nodiscard]] Ignored ignored() const { return {listener.object, source.object}; }
        /// Whether a budgeted search may stop shortening a route after a round that gained `gain`
        /// metres. Two percent of the detour changes the loss by too little to hear.
        [[nodiscard]] bool is_negligible(double gain, const Route& route) const
        {
            return effort == RouteEffort::budgeted &&
                   gain < 0.02 * (route.length - (route.source - route.listener).norm());
        }
    };

    /// Moves the known routes to the request's ends, and drops those that are blocked.
    void carry_over(const Request& request, std::vector<Route>& routes);
    /// Runs a search, and adds the routes that it finds. Returns false if it paused.
    bool add_searched_routes(const Request& request, const FreeSpace& space, PathSearch& search,
                             std::vector<Route>& routes);
    /// Returns loose routes round the sides of whatever blocks the straight line, if that is small.
    /// The waypoints are too sparse to show every side of a pillar or a crate.
    [[nodiscard]] std::vector<Route> probe_obstacle(const Request& request);
    /// Pulls a route tight and adds it to `routes`, unless it turns out to be one of them.
    void tighten_and_add(const Request& request, StringPuller& puller, Route route,
                         std::vector<Route>& routes) const;
    void measure_openness(const Request& request, Route& route) const;
    [[nodiscard]] std::size_t bytes() const
    {
        return graph_.bytes() + search_.bytes() + wide_search_.bytes();
    }

    Obstacles obstacles_;
    WaypointGraph graph_;
    std::size_t cache_bytes_;
    FreeSpace with_cracks_{obstacles_, graph_, false};
    FreeSpace without_cracks_{obstacles_, graph_, true};
    PathSearch search_{with_cracks_};
    PathSearch wide_search_{without_cracks_};
    /// Where both searches begin: the listener, as of the last restart.
    std::optional<Endpoint> origin_;

    Box world_bounds_;
    /// Where the world has changed since the last restart.
    std::vector<Box> stale_;
    bool stale_everywhere_ = false;
};

} // namespace atrium::sound::air
