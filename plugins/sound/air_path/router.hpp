#pragma once

#include "path_search.hpp"
#include "string_pulling.hpp"

namespace atrium::air {

struct RouterSettings {
    float cell_size;
    std::size_t cache_bytes;
};

/// Finds the routes of one Passage, and keeps what it learns of the world.
class Router {
public:
    Router(RayShooting& rays, Passage passage, const RouterSettings& settings)
        : space_(rays, passage), cells_(space_, settings.cell_size),
          cache_bytes_(settings.cache_bytes)
    {
    }

    void attach(const Traversal& geometry) { space_.attach(geometry); }
    /// Notes where the world has changed, which counts from the next restart.
    void note_change(const Box& box);
    /// Notes that anything may have.
    void note_change_everywhere() { stale_everywhere_ = true; }

    /// Unless nothing has changed, and the searches began in sight and within `tolerance` metres.
    /// Returns whether it did.
    bool restart(const Endpoint& listener, float tolerance);

    /// See AirRoutes::update_routes. Only with `weighs_gaps` do routes get their openness, and are
    /// wider ways looked for.
    bool update(const Endpoint& listener, const Endpoint& source, RouteEffort effort,
                bool weighs_gaps, std::vector<Route>& routes);

private:
    struct Request {
        const Endpoint& listener;
        const Endpoint& source;
        RouteEffort effort;
        bool weighs_gaps;

        [[nodiscard]] Ignored ignored() const { return {listener.object, source.object}; }
        /// Whether a glance can do without so many metres off a route, which nobody would hear.
        [[nodiscard]] bool is_slight(double gain, const Route& route) const
        {
            return effort == RouteEffort::glance &&
                   gain < 0.02 * (route.length - (route.source - route.listener).norm());
        }
    };

    void carry(const Request& request, std::vector<Route>& routes);
    /// Adds the routes that a search gives. False if it paused.
    bool explore(const Request& request, const Medium& medium, Search& search,
                 std::vector<Route>& routes);
    /// Loose routes round the sides of what blocks the straight line, if that is small.
    [[nodiscard]] std::vector<Route> probe_round(const Request& request);
    /// Pulls a route taut and adds it, unless it is one of those already.
    void offer(const Request& request, Tightener& tightener, Route route,
               std::vector<Route>& routes) const;
    void weigh(const Request& request, Route& route) const;
    [[nodiscard]] std::size_t bytes() const
    {
        return cells_.bytes() + search_.bytes() + wide_search_.bytes();
    }

    Space space_;
    Cells cells_;
    std::size_t cache_bytes_;
    Medium with_cracks_{space_, cells_, false};
    Medium without_cracks_{space_, cells_, true};
    Search search_{with_cracks_};
    Search wide_search_{without_cracks_};
    /// Where the searches begin.
    std::optional<Endpoint> anchor_;

    Box covered_;
    std::vector<Box> stale_;
    bool stale_everywhere_ = false;
};

} // namespace atrium::air
