#pragma once

#include "room_graph.hpp"

namespace atrium::acoustics {

/// The share of a source's power that falls on an opening: half, from right in it. `way` is between
/// them, in the sense of the `normal`.
[[nodiscard]] float share_falling_on(float area, const Vec3& normal, const Vec3& way);

/// How the reverberant sound of each room flows to a listener. A room's diffuse field leaves by
/// each border in proportion to that border's area and to what it passes.
class RoomFlow {
public:
    /// A room's diffuse field, as it comes through the borders of the listener's room.
    struct Leak {
        /// Against that field itself.
        sound::Spectrum energy = sound::Spectrum::Zero();
        /// Toward where it comes from, as Reverb::pan, times that energy at 1 kHz.
        Vec3 pull = Vec3::Zero();
    };

    void spread(RoomGraph& graph, RegionId from, const Endpoint& listener,
                float transmission_scale);

    [[nodiscard]] Leak leak_of(RegionId room) const;
    /// The share of a source's power that gets from another room into the listener's.
    [[nodiscard]] sound::Spectrum share_from(RegionId room, const Vec3& source) const;
    /// How much of the power that is put into the listener's room so far away excites their reverb.
    [[nodiscard]] float nearness(float distance) const;

private:
    /// A border on the way to the listener.
    struct Exit {
        Vec3 center;
        Vec3 normal;
        float area;
        /// Its area, times the share of what falls on it that gets into the listener's room.
        sound::Spectrum weight;
    };
    struct Room {
        /// Of all its exits.
        sound::Spectrum weight = sound::Spectrum::Zero();
        Leak leak;
        sound::Spectrum absorption = sound::Spectrum::Ones();
        /// The weightiest.
        std::vector<Exit> exits;
        bool done = false;

        [[nodiscard]] sound::Spectrum diffuse_share() const { return (weight / absorption).min(1); }
    };

    /// Adds to the room beyond `border` the way out that it is. `share` and `leak` are those of
    /// each square metre.
    Room& add_exit(RoomGraph& graph, const Border& border, const sound::Spectrum& share,
                   const Leak& leak);

    std::unordered_map<RegionId, Room> rooms_;
    float reach_ = 0;
};

} // namespace atrium::acoustics
