#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "room_graph.hpp"

namespace atrium::sound::acoustics {

/// Returns a nearly shortest polyline that crosses these portals in turn: the listener, a point in
/// each portal, and the source. It ignores all else.
[[nodiscard]] std::vector<Vec3> straighten_through(std::span<const Portal* const> portals,
                                                   const Vec3& listener, const Vec3& source);

/// The least occluded routes from a listener through the room graph. See room_routes.cpp.
class RoomRoutes {
public:
    /// Searches outward from the room `from`. The result lasts until the graph is pinned again.
    void compute(RoomGraph& graph, RegionId from, const Vec3& listener, float transmission_scale);

    /// The loss to walls on the best route from a room, in the band that loses least. It is
    /// infinite if there is no route.
    [[nodiscard]] float least_db(RegionId room) const;

    /// Sets `routes` to the most promising routes through walls to a source in `room`. Only those
    /// count that may keep more energy than `to_beat` in some band.
    void propose(RegionId room, const Vec3& listener, const Vec3& source, const Spectrum& to_beat,
                 std::vector<Route>& routes) const;

private:
    static constexpr int none = -1;

    /// One crossing of a portal, on a route outward from the listener.
    struct Step {
        const Portal* portal;
        /// The index of the previous step, or `none` in the listener's room.
        int parent;
        /// The totals from the listener up to and including this portal.
        Spectrum wall_db;
        float length;
    };
    struct Room {
        /// The step by which the room is best entered, once that is known.
        std::optional<int> best;
        /// The steps into the room whose routes have crossed a wall, the most promising first.
        std::vector<int> entries;
    };

    void note_entry(Room& room, int step);
    [[nodiscard]] Route route_along(int last, const Vec3& listener, const Vec3& source) const;

    std::vector<Step> steps_;
    std::unordered_map<RegionId, Room> rooms_;
};

} // namespace atrium::sound::acoustics
