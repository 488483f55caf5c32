#pragma once

#include "room_graph.hpp"

namespace atrium::acoustics {

/// The least-occluded ways from a listener through the graph of rooms. They go by the borders'
/// own layers, so they are proposals, whose real loss has to be measured.
class RoomWays {
public:
    /// Lasts until the graph is pinned again.
    void spread(RoomGraph& graph, RegionId from, const Vec3& listener, float transmission_scale);

    /// The least that any band loses to walls on its way from a room; infinite if there is no way.
    [[nodiscard]] float least_db(RegionId room) const;

    /// The likeliest routes through walls to a source in `room` that may keep more than `to_beat`
    /// of its energy in some band.
    void propose(RegionId room, const Vec3& listener, const Vec3& source,
                 const sound::Spectrum& to_beat, std::vector<Route>& routes) const;

private:
    static constexpr int none = -1;

    struct Step {
        const Border* border;
        /// The one before it, toward the listener.
        int parent;
        /// So far.
        sound::Spectrum wall_db;
        float length;
    };
    struct Room {
        /// The best way in, once it is known.
        std::optional<int> best;
        /// The ways in that have crossed a wall, the likeliest first.
        std::vector<int> entries;
    };

    void note_entry(Room& room, int step);
    [[nodiscard]] Route route_along(int last, const Vec3& listener, const Vec3& source) const;

    std::vector<Step> steps_;
    std::unordered_map<RegionId, Room> rooms_;
};

} // namespace atrium::acoustics
