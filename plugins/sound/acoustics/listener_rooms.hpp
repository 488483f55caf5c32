#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "reverb_flow.hpp"
#include "room_routes.hpp"

namespace atrium::sound::acoustics {

/// The room graph as seen from one listener: their room, and how sound reaches it from the others.
/// It is updated only by `centre_on`, so it may lag behind the latest snapshot. It is then
/// consistent with an earlier one.
class ListenerRooms {
public:
    ListenerRooms(GeometryQueries& geometry, float transmission_scale)
        : graph_(geometry), transmission_scale_(transmission_scale)
    {
    }

    /// Notes a snapshot for the next `centre_on`.
    void note(const Snapshot& snapshot, bool has_rooms) { pending_.emplace(snapshot, has_rooms); }
    /// Moves to the noted snapshot and this listener, if anything has changed. The listener must be
    /// in the air, and `sources` must hold every source that will be asked about.
    void centre_on(const Endpoint& listener, const Box& sources);
    /// Increases whenever `centre_on` changes anything.
    [[nodiscard]] std::uint64_t version() const { return version_; }

    [[nodiscard]] RegionId listeners_room() const { return room_; }
    [[nodiscard]] RoomGraph& graph() { return graph_; }
    [[nodiscard]] const RoomRoutes& routes() const { return routes_; }
    [[nodiscard]] const ReverbFlow& flow() const { return flow_; }
    [[nodiscard]] const std::vector<Portal*>& wide_portals() const { return wide_portals_; }

    /// The apparent width, in degrees, of the portal by which a route leaves the listener's room.
    /// It is 0 if the route does not leave.
    [[nodiscard]] float width_along(const Route& route);
    /// For a source in the listener's room, returns the neighbouring room that gets the most of its
    /// power, and that share.
    [[nodiscard]] std::pair<RegionId, float> next_room_of(const Vec3& source);

private:
    RoomGraph graph_;
    float transmission_scale_;
    std::optional<std::pair<Snapshot, bool>> pending_;
    std::optional<Endpoint> listener_;
    RegionId room_ = no_region;
    std::uint64_t version_ = 0;
    /// The portals of the listener's room that look wider than about 3 degrees.
    std::vector<Portal*> wide_portals_;
    RoomRoutes routes_;
    ReverbFlow flow_;
};

} // namespace atrium::sound::acoustics
