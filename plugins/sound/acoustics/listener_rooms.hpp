#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "reverb_flow.hpp"
#include "room_routes.hpp"

namespace atrium::sound::acoustics {

/// The room graph as seen from one listener: their room, and how sound reaches it from the others.
/// See listener_rooms.cpp.
class ListenerRooms {
public:
    ListenerRooms(GeometryQueries& geometry, float transmission_scale)
        : graph_(geometry), transmission_scale_(transmission_scale)
    {
    }

    /// Notes a snapshot, to which a later `centre_on` or `follow` moves.
    void note(const Snapshot& snapshot, bool has_rooms) { pending_.emplace(snapshot, has_rooms); }
    /// Moves to the noted snapshot and this listener, who must be in the air. Until the next
    /// `follow`, every answer is exact, however long it takes.
    void centre_on(const Endpoint& listener);

    /// The same for a game's loop, `dt` seconds after the last call. Answers may then lag. Call
    /// `want` with each source's room next, and then `catch_up`.
    void follow(const Endpoint& listener, double dt);
    void want(RegionId room);
    /// Does a bounded amount of work on the answers for the rooms that are wanted.
    void catch_up();

    /// Increases whenever an answer may have changed.
    [[nodiscard]] std::uint64_t version() const { return version_; }
    [[nodiscard]] RegionId listeners_room() const { return room_; }
    [[nodiscard]] RoomGraph& graph() { return graph_; }
    /// The nearby portals of the listener's room that look wider than about 3 degrees.
    [[nodiscard]] const std::vector<Portal*>& wide_portals() const { return wide_portals_; }

    /// A lower bound on the loss to walls from a room. It is 0 wherever the rooms cannot tell.
    [[nodiscard]] float least_db(RegionId room);
    /// As RoomRoutes::propose. After `centre_on`, swapping the ends gives the same routes.
    void propose(RegionId room, const Vec3& listener, const Vec3& source, const Spectrum& to_beat,
                 std::vector<Route>& routes);
    /// How the reverb of this room reaches the listener.
    [[nodiscard]] const ReverbFlow& flow_from(RegionId room);
    /// How much a source in the listener's room, at this distance, excites the reverb that they
    /// hear. It is 1 unless the room is long or is the outside.
    [[nodiscard]] float nearness(float distance) const { return nearness_of(distance, reach_); }

    /// The apparent width, in degrees, of the portal by which a route leaves the listener's room.
    /// It is 0 if the route does not leave.
    [[nodiscard]] float width_along(const Route& route);
    /// As ReverbFlow::next_room_of.
    [[nodiscard]] ReverbFlow::Send next_room_of(RegionId room, const Vec3& source);

private:
    /// How sound reaches the listener from the rooms of one building.
    struct Survey {
        std::shared_ptr<const Building> building;
        /// The listener's building, if they are in another, since the routes begin there.
        std::shared_ptr<const Building> home;
        /// What it was made for, and when.
        RegionId from = no_region;
        Endpoint listener{};
        std::uint64_t graph_version = 0;
        std::uint64_t rooms_version = 0;
        double time = 0;
        double wanted_at = 0;
        RoomRoutes routes{};
        ReverbFlow flow{};
    };

    void move_to(const Endpoint& listener, bool may_pin);
    void find_wide_portals();
    [[nodiscard]] RegionId surveyed_with(RegionId room) const;
    [[nodiscard]] Survey* find_survey(RegionId room) const;
    [[nodiscard]] const Survey* survey_of(RegionId room);
    [[nodiscard]] bool is_current(const Survey& survey) const;
    [[nodiscard]] RegionId next_to_survey();
    [[nodiscard]] bool work_on_survey(std::uint64_t deadline);
    void begin_survey(std::shared_ptr<const Building> building);
    void publish_survey();
    void propose_backward(RegionId room, const Vec3& listener, const Vec3& source,
                          const Spectrum& to_beat, std::vector<Route>& routes);

    RoomGraph graph_;
    float transmission_scale_;
    std::optional<std::pair<Snapshot, bool>> pending_;
    Endpoint listener_{};
    /// The listener's room, and the version of the rooms in which it was looked up.
    RegionId room_ = no_region;
    std::uint64_t placed_in_ = 0;
    float reach_ = 0;
    std::uint64_t version_ = 0;
    std::vector<Portal*> wide_portals_;
    /// The listener's room, or if they are outdoors, the room whose opening looks largest to them.
    RegionId home_room_ = no_region;
    /// The rooms near a listener who is outdoors, and the place and rooms' version that they are
    /// for.
    std::vector<RegionId> nearby_rooms_;
    std::optional<std::pair<Vec3, std::uint64_t>> nearby_as_of_;

    /// The latest finished survey of each room's building.
    std::unordered_map<RegionId, std::shared_ptr<Survey>> surveys_;
    /// A room of the building that is being surveyed, and that survey once it has begun.
    RegionId surveying_ = no_region;
    std::shared_ptr<Survey> unfinished_;
    bool is_exact_ = false;

    /// The rooms that are wanted in this call of `follow`.
    std::vector<RegionId> wanted_;
    /// The sum of every `dt` so far, and its value when unwanted surveys were last dropped.
    double time_ = 0;
    double tidied_at_ = 0;
    /// The work that routine surveys have earned, and RoomGraph::work at which this call must stop.
    double credit_ = 0;
    std::uint64_t deadline_ = 0;
    ReverbFlow no_flow_;
};

} // namespace atrium::sound::acoustics
