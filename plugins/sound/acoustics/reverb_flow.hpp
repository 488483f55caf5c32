#pragma once

#include <unordered_map>
#include <vector>

#include "room_graph.hpp"

namespace atrium::sound::acoustics {

/// The share of a source's power that falls on an opening. It is a half for a source right in the
/// opening. `way` joins the two, and points to the same side as `normal`.
[[nodiscard]] float share_falling_on(float area, const Vec3& normal, const Vec3& way);

/// How much of each room's reverberant sound reaches one listener. See reverb_flow.cpp.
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

    void compute(RoomGraph& graph, RegionId from, const Endpoint& listener,
                 float transmission_scale);

    [[nodiscard]] Leak leak_of(RegionId room) const;
    /// The share of a source's power that gets from another room into the listener's.
    [[nodiscard]] Spectrum share_from(RegionId room, const Vec3& source) const;
    /// How much a source in the listener's room, at this distance, excites the reverb that they
    /// hear. It is 1 unless the room is long or is the outside.
    [[nodiscard]] float nearness(float distance) const;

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

    /// Records `portal` as an exit of the room beyond it. `share` and `leak` are per square metre.
    Room& add_exit(RoomGraph& graph, const Portal& portal, const Spectrum& share, const Leak& leak);

    std::unordered_map<RegionId, Room> rooms_;
    /// The metres within which `nearness` is 1: about the size of the listener's room.
    float reach_ = 0;
};

} // namespace atrium::sound::acoustics
