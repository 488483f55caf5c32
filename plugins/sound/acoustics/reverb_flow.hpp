#pragma once

#include <queue>
#include <unordered_map>
#include <vector>

#include "coupled_rooms.hpp"
#include "room_graph.hpp"

namespace atrium::sound::acoustics {

/// The metres within which a source in a room excites the same surfaces as one at the listener
/// would.
[[nodiscard]] float reverb_reach_of(const std::optional<Region>& room);
/// How much a source in the listener's room excites the reverb that they hear, from 0 to 1.
[[nodiscard]] float nearness_of(float distance, float reach);

/// How much of the reverberant sound in each room of one building reaches one listener. See
/// reverb_flow.cpp. Its rooms point to each other, so it must not be copied once it has begun.
class ReverbFlow {
public:
    /// A send to the reverb of a room that holds neither the source nor the listener.
    struct Send {
        RegionId room = no_region;
        /// Relative to a source in that room.
        float share = 0;
    };

    /// Begins from a room of the building, or from the outside. The building must last until the
    /// last step.
    void begin(RoomGraph& graph, const Building& building, RegionId from, const Endpoint& listener,
               float transmission_scale);
    /// Works on one more portal or room. Returns false if there was none left.
    [[nodiscard]] bool step(RoomGraph& graph);

    /// What is heard of a room's reverb, relative to its level inside that room.
    [[nodiscard]] Leak leak_of(RegionId room) const;
    /// The same in its loudest band, but relative to the direct sound at 1 m of a source there.
    [[nodiscard]] float level_of(RegionId room) const;
    /// The share of a source's power that gets from another room into the listener's.
    [[nodiscard]] Spectrum share_from(RegionId room, const Vec3& source) const;
    /// The send that carries all that is heard of a source's reverb through the portals of the
    /// listener's room. There is none if the reverb of the source's own room does that.
    [[nodiscard]] Send next_room_of(RegionId room, const Vec3& source) const;

private:
    /// A portal on which some of a source's sound falls before any reflection.
    struct Exit {
        const CoupledRoom* to;
        Vec3 center;
        /// A unit vector into the room that it leads from.
        Vec3 normal;
        float area;
        Spectrum transmittance;
        /// If it leads into the listener's room, how much what passes excites the reverb that they
        /// hear. Otherwise it is 0.
        float nearness = 0;

        /// The share of a source's power that passes it.
        [[nodiscard]] Spectrum passed_from(const Vec3& source) const;
        /// The share of that which excites the listener's reverb.
        [[nodiscard]] Spectrum onward() const { return to->share + nearness; }
    };
    struct Room : CoupledRoom {
        std::vector<Exit> exits;
        /// The sum over the portals that have been taken in, of what each lets out times the
        /// `estimate` beyond it.
        float outflow = 0;
        bool is_ranked = false;
    };

    [[nodiscard]] Room& room_of(RoomGraph& graph, RegionId id);
    void visit(RoomGraph& graph, Room& room);
    void take_in(RoomGraph& graph, Portal& portal);
    static void keep_main_exits(Room& room);

    std::unordered_map<RegionId, Room> rooms_;
    /// The rooms by rank, and how many of them each pass of the solution has done.
    std::vector<Room*> ranked_;
    std::size_t eliminated_ = 0;
    std::size_t substituted_ = 0;
    std::size_t finished_ = 0;

    const Building* building_ = nullptr;
    Endpoint listener_{};
    float transmission_scale_ = 1;
    float reach_ = 0;
    std::priority_queue<std::pair<float, RegionId>> open_;
    /// The portals of the last room in `ranked_` that have yet to be taken in, last first.
    std::vector<Portal*> untaken_;
};

} // namespace atrium::sound::acoustics
