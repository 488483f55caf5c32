#pragma once

#include "reverb_flow.hpp"
#include "room_routes.hpp"

namespace atrium::acoustics {

/// The rooms, as they lie around one listener. It may lag behind the snapshot, and is then
/// consistent with an earlier one.
class Surroundings {
public:
    Surroundings(Geometry& geometry, float transmission_scale)
        : graph_(geometry), transmission_scale_(transmission_scale)
    {
    }

    /// Notes a snapshot for the next `centre_on`.
    void note(const Snapshot& snapshot, bool has_rooms) { pending_.emplace(snapshot, has_rooms); }
    /// Catches up, if anything has changed. The listener must be in the air, and `sources` must
    /// hold those that will be asked about.
    void centre_on(const Endpoint& listener, const Box& sources);
    /// Rises whenever that has changed anything.
    [[nodiscard]] std::uint64_t version() const { return version_; }

    [[nodiscard]] RegionId listeners_room() const { return room_; }
    [[nodiscard]] RoomGraph& graph() { return graph_; }
    [[nodiscard]] const RoomWays& ways() const { return ways_; }
    [[nodiscard]] const RoomFlow& flow() const { return flow_; }

    /// In degrees, of the border by which a route leaves the listener's room; 0 if it does not.
    [[nodiscard]] float width_along(const Route& route);
    /// The room that gets the most of a source in the listener's, and that share of its power.
    [[nodiscard]] std::pair<RegionId, float> next_room_of(const Vec3& source);

private:
    RoomGraph graph_;
    float transmission_scale_;
    std::optional<std::pair<Snapshot, bool>> pending_;
    std::optional<Endpoint> listener_;
    RegionId room_ = no_region;
    std::uint64_t version_ = 0;
    /// Those of that room that look wider than a few degrees.
    std::vector<Border*> wide_borders_;
    RoomWays ways_;
    RoomFlow flow_;
};

} // namespace atrium::acoustics
