#pragma once

#include <optional>
#include <queue>
#include <unordered_map>
#include <vector>

#include "room_graph.hpp"

namespace atrium::sound::acoustics {

/// Returns a nearly shortest polyline that crosses these portals in turn: the listener, a point in
/// each portal, and the source. It ignores all else.
[[nodiscard]] std::vector<Vec3> straighten_through(std::span<const Portal* const> portals,
                                                   const Vec3& listener, const Vec3& source);

/// The least occluded routes from a listener to the rooms of one building. See room_routes.cpp.
class RoomRoutes {
public:
    /// Begins a search from a room of the building, or from the outside. The building must outlive
    /// the routes.
    void begin(RoomGraph& graph, const Building& building, RegionId from, const Vec3& listener,
               float transmission_scale);
    /// Begins a search for a listener in another building, by the best ways out that `home` has
    /// found. That building must outlive the routes too.
    void begin_beyond(RoomGraph& graph, const Building& building, const RoomRoutes& home);
    /// Searches one more room. Returns false if there was none left.
    [[nodiscard]] bool step(RoomGraph& graph);

    /// The loss to walls on the best route from a room, in the band that loses least. It is
    /// infinite if there is no route.
    [[nodiscard]] float least_db(RegionId room) const;

    /// Appends to `routes` the most promising routes through walls to a source in `room`. Only
    /// those count that may keep more energy than `to_beat` in some band.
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
        /// The previous step into the same room whose route has crossed a wall, or `none`.
        int rival = none;
    };
    struct Room {
        /// The step by which the room is best entered, once that is known.
        std::optional<int> best;
        /// The last step into the room whose route has crossed a wall.
        int last_entry = none;
        /// The least cost of any step into the room.
        float cost = infinity;
    };
    using Open = std::pair<float, int>;

    [[nodiscard]] int copy_route(const RoomRoutes& other, int last);
    void enter(RoomGraph& graph, RegionId id, int by);
    [[nodiscard]] Route route_along(int last, const Vec3& listener, const Vec3& source) const;

    const Building* building_ = nullptr;
    RegionId from_ = no_region;
    Vec3 origin_ = Vec3::Zero();
    float transmission_scale_ = 1;
    std::priority_queue<Open, std::vector<Open>, std::greater<>> open_;
    std::vector<Step> steps_;
    /// The steps that lead outside.
    std::vector<int> ways_out_;
    std::unordered_map<RegionId, Room> rooms_;
};

} // namespace atrium::sound::acoustics
