#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "room_graph.hpp"

namespace atrium::sound::acoustics {

/// A portal on a way through the rooms.
struct Crossing {
    const Portal* portal;
    /// If it is a wall, or an opening that something fills, this is about its loss at 1 kHz.
    std::optional<float> shut_db;
};

/// The portals from one point to another, in order. It is empty within one room.
using Chain = std::span<const Crossing>;

/// Finds the chains of portals from one point to many. See portal_search.cpp.
class PortalSearch {
public:
    /// Which portals a chain may cross.
    enum class Through : bool { openings, walls_too };

    PortalSearch(GeometryQueries& geometry, RoomGraph& graph, Through through,
                 float transmission_scale)
        : geometry_(geometry), graph_(graph), through_(through),
          transmission_scale_(transmission_scale)
    {
    }

    /// Starts again from a point in `room`. This must also be called after the graph has been
    /// pinned.
    void begin(RegionId room, const Vec3& origin);
    /// Visits the few most promising chains from the origin to a point in `room`.
    void reach(RegionId room, const Vec3& target, FunctionRef<void(Chain)> visit);

private:
    static constexpr int none = -1;

    /// One way into a room. The first is the origin, and has no portal.
    struct Entry {
        Portal* portal;
        int parent;
        /// Where it crosses the portal.
        Vec3 point;
        /// Metres from the origin, with the walls converted to metres.
        float cost;
        std::optional<float> shut_db{};
        /// Whether its chain has been outside. Such a chain never goes out again.
        bool has_been_outside = false;
    };

    /// Takes the cheapest entry from the queue, and accepts it if it is still wanted.
    void step();
    /// Whether something shuts an entry's opening. If so, it adds that to the entry.
    [[nodiscard]] bool finds_a_door(Entry& entry);
    void accept(RegionId room, int index);
    /// Lets the search go from the outside into the building that `room` is part of.
    void open_building_of(RegionId room);
    /// Queues the way on from an entry, through one portal.
    void extend(int index, Portal& portal);
    void enqueue(int index);

    GeometryQueries& geometry_;
    RoomGraph& graph_;
    Through through_;
    float transmission_scale_;
    RegionId home_ = no_region;
    RegionId target_ = no_region;
    /// The buildings that may be entered from the outside.
    std::vector<std::shared_ptr<const Building>> buildings_;
    std::vector<Entry> entries_;
    /// A heap of costs and indices into `entries_`, the cheapest first.
    std::vector<std::pair<float, int>> queue_;
    /// The entries that each room has accepted, the cheapest first.
    std::unordered_map<RegionId, std::vector<int>> accepted_;
    std::vector<Crossing> chain_;
};

} // namespace atrium::sound::acoustics
