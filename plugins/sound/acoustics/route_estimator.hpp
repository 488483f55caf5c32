#pragma once

#include <optional>
#include <span>
#include <vector>

#include "detour_estimator.hpp"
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
    /// serves all the sources of a listener. With RouteEffort::settle, the air is searched wherever
    /// rays cannot lead the second route round its obstacles.
    [[nodiscard]] std::span<const EstimatedRoute>
    estimate(const Endpoint& listener, const Endpoint& source, RouteEffort effort);
    /// Drops that search. Call it whenever the world has changed.
    void forget() { listener_.reset(); }

private:
    /// The room that an end is in, or can see close by. It is no_region if the end is boxed in.
    [[nodiscard]] RegionId room_of(const Endpoint& end);
    /// The share of the energy at 1 kHz that a route of this length keeps.
    [[nodiscard]] float energy_along(float length) const;
    /// Sets `chain_` and `points_` to the loudest chain that has a `shut` portal, or that has none.
    /// Returns false if none keeps more energy than `to_beat`.
    [[nodiscard]] bool choose_chain(RegionId room, bool shut, float to_beat);
    /// Adds the route along `points_`, unless there may be no such way.
    void add_route(Trust trust);
    /// Returns the piece of a route that passes a shut portal of `chain_`, and adds its loss.
    [[nodiscard]] Route cross(std::size_t index, const Vec3& from, Spectrum& wall_db);
    /// Leads a stretch that crosses no shut portal round its obstacles, and appends it. Returns
    /// false if there may be no way.
    [[nodiscard]] bool append_stretch(const Route& stretch, Trust trust, EstimatedRoute& estimated);
    /// The rays that are worth spending on the silhouettes of a stretch.
    [[nodiscard]] std::uint64_t work_for(const Route& stretch, Trust trust, bool is_shut);
    [[nodiscard]] bool go_round(Route& route, std::uint64_t work);
    /// Replaces a stretch with the shortest open route between its ends, if there is one.
    [[nodiscard]] bool search_for(Route& stretch);

    GeometryQueries& geometry_;
    RoomGraph& graph_;
    PortalSearch through_openings_;
    PortalSearch through_walls_;
    DetourEstimator detours_;
    /// Where the searches began.
    std::optional<Endpoint> listener_;
    std::uint64_t graph_version_ = 0;
    RegionId listeners_room_ = no_region;

    // Scratch space for the source that is being estimated.
    Endpoint source_;
    RouteEffort effort_ = RouteEffort::follow;
    std::vector<Crossing> chain_;
    /// The listener, the point at which each portal of the chain is crossed, and the source.
    std::vector<Vec3> points_;
    /// The energy that the chain keeps at most, and DetourEstimator::Request::known_detour.
    float energy_ = 0;
    float known_detour_ = 0;
    std::vector<const Portal*> portals_;
    /// The room of each leg of the stretch that is being added.
    std::vector<RegionId> rooms_;
    WallStack walls_;
    std::vector<EstimatedRoute> routes_;
};

} // namespace atrium::sound::acoustics
