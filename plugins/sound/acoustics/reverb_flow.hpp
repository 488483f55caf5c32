#pragma once

#include <queue>
#include <unordered_map>
#include <vector>

#include "room_graph.hpp"

namespace atrium::sound::acoustics {

/// The share of a source's power that falls on an opening. It is a half for a source right in the
/// opening. `way` joins the two, and points to the same side as `normal`.
[[nodiscard]] float share_falling_on(float area, const Vec3& normal, const Vec3& way);

/// The metres within which a source in a room excites the same surfaces as one at the listener
/// would.
[[nodiscard]] float reverb_reach_of(const std::optional<Region>& room);
/// How much a source in the listener's room excites the reverb that they hear, from 0 to 1.
[[nodiscard]] float nearness_of(float distance, float reach);

/// How much of the reverberant sound in each room of one building reaches one listener. See
/// reverb_flow.cpp.
class ReverbFlow {
public:
    /// Another room's diffuse field, as it is heard through the portals of the listener's room.
    struct Leak {
        /// Relative to that field inside its own room.
        Spectrum energy = Spectrum::Zero();
        /// Points toward where it comes from, as Reverb::pan does, and is scaled by the energy in
        /// the mid band.
        Vec3 weighted_direction = Vec3::Zero();
    };

    /// Begins from a room of the building, or from the outside. The building must last until the
    /// last step.
    void begin(RoomGraph& graph, const Building& building, RegionId from, const Endpoint& listener,
               float transmission_scale);
    /// Takes in one more portal or room. Returns false if there was none left.
    [[nodiscard]] bool step(RoomGraph& graph);

    [[nodiscard]] Leak leak_of(RegionId room) const;
    /// The share of a source's power that gets from another room into the listener's.
    [[nodiscard]] Spectrum share_from(RegionId room, const Vec3& source) const;

private:
    /// A portal by which sound leaves a room toward the listener.
    struct Exit {
        Vec3 center;
        Vec3 normal;
        float area;
        /// Its area, times the share of the incident energy that reaches the listener's room.
        Spectrum weight;
    };
    struct Room {
        /// The sum over all its exits.
        Spectrum weight = Spectrum::Zero();
        Leak leak;
        Spectrum absorption = Spectrum::Ones();
        /// The exits with the largest weights, in descending order.
        std::vector<Exit> exits;
        bool done = false;

        [[nodiscard]] Spectrum diffuse_share() const { return (weight / absorption).min(1); }
    };

    void visit(RoomGraph& graph, RegionId id);
    void take_in(RoomGraph& graph, Portal& portal);
    /// Records `portal` as an exit of the room beyond it. `share` and `leak` are per square metre.
    Room& add_exit(RoomGraph& graph, const Portal& portal, const Spectrum& share, const Leak& leak);

    std::unordered_map<RegionId, Room> rooms_;

    const Building* building_ = nullptr;
    RegionId from_ = no_region;
    Endpoint listener_{};
    float transmission_scale_ = 1;
    float reach_ = 0;
    std::priority_queue<std::pair<float, RegionId>> open_;
    /// The room that is being visited, and its portals that have yet to be taken in, last first.
    RegionId visited_ = no_region;
    std::vector<Portal*> untaken_;
};

} // namespace atrium::sound::acoustics
