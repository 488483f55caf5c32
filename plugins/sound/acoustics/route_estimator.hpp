#pragma once

#include <optional>
#include <span>
#include <vector>

#include "portal_search.hpp"

namespace atrium::sound::acoustics {

/// A way that sound probably takes.
struct EstimatedRoute {
    Route route;
    /// The loss through the walls and doors on it, before LossScales::transmission.
    Spectrum wall_db = Spectrum::Zero();
    /// Whether some leg still cuts through an obstacle that the sound goes round. The route's
    /// length then includes a guess at that detour.
    bool rough = false;
};

/// Estimates routes without the waypoint search, and so without its cold caches. See
/// route_estimator.cpp.
class RouteEstimator {
public:
    RouteEstimator(GeometryQueries& geometry, RoomGraph& graph, float transmission_scale);

    /// Returns up to two routes between ends that are in the air and out of each other's sight: one
    /// through the air, and one through doors or walls. They last until the next call. One search
    /// serves all the sources of a listener.
    [[nodiscard]] std::span<const EstimatedRoute> estimate(const Endpoint& listener,
                                                           const Endpoint& source);
    /// Drops that search. Call it whenever the world or the graph's focus has changed.
    void forget() { listener_.reset(); }

private:
    /// Adds the route through the portals of `chain_`, unless it is a dead end.
    void add_route();
    /// Leads a stretch that crosses no shut portal round its obstacles, and appends it. Returns
    /// false if there may be no way.
    [[nodiscard]] bool append_stretch(Route stretch, EstimatedRoute& estimated);
    /// Accounts for what blocks one leg of a rough stretch. Returns false if there may be no way.
    [[nodiscard]] bool charge_leg(const Vec3& from, const Vec3& to, EstimatedRoute& estimated);
    [[nodiscard]] bool go_round(Route& route, std::uint64_t work);

    GeometryQueries& geometry_;
    RoomGraph& graph_;
    PortalSearch through_openings_;
    PortalSearch through_walls_;
    /// Where the searches began.
    std::optional<Endpoint> listener_;
    std::uint64_t graph_version_ = 0;
    RegionId listeners_room_ = no_region;

    // Scratch space for the source that is being estimated.
    Endpoint source_;
    /// Whether the rooms vouch that all the air of one room is connected.
    bool trusts_rooms_ = false;
    std::vector<Crossing> chain_;
    std::vector<const Portal*> portals_;
    std::vector<Layer> layers_;
    WallStack walls_;
    std::vector<EstimatedRoute> routes_;
};

} // namespace atrium::sound::acoustics
