#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include <atrium/aperture_search.hpp>

#include "barriers.hpp"
#include "wall_stack.hpp"

namespace atrium::sound::acoustics {

/// Metres. A prop within this distance of a doorway's plane counts as standing in it.
inline constexpr float doorway_depth = 0.4F;

/// An aperture between two rooms, as sound sees it from one side. It is either an opening, such as
/// a doorway, or a wall that is thin enough to pass sound.
struct Portal {
    RegionId to;
    bool open;
    float area;
    Vec3 center;
    /// A unit vector out of the room that it is seen from.
    Vec3 normal;
    /// Metres to the air on the other side.
    float depth;
    std::vector<Vec3> outline;
    /// The loss through its own layers, not counting props.
    Spectrum wall_db;
    /// Cached by RoomGraph::transmittance_of.
    std::optional<Spectrum> transmittance{};

    /// The radius of a disc of the same area.
    [[nodiscard]] float radius() const;
    /// Moves a point in the portal's plane toward the centre, until it is `margin` metres within
    /// the outline.
    [[nodiscard]] Vec3 clamped(const Vec3& point, float margin) const;
};

/// The rooms of one snapshot and the portals between them, read and cached on demand. If rooms are
/// not available, every point is in no_region.
class RoomGraph {
public:
    explicit RoomGraph(GeometryQueries& geometry) : geometry_(geometry) {}

    /// Moves to a new snapshot. This frees every Portal.
    void pin(const Snapshot& snapshot, bool has_rooms);
    /// Increases with each `pin`.
    [[nodiscard]] std::uint64_t version() const { return version_; }
    /// Hides the portals that no audible route between points in `ends` would cross, so that the
    /// rest of a large world costs nothing. Returns whether the visible set may have changed.
    bool focus_on(const Box& ends);

    /// The room at a point, or no_region in matter and in a nook that is too small for the rooms.
    [[nodiscard]] RegionId room_at(const Vec3& point);
    /// The room at a point. For a point in matter, it is a room within about a metre.
    [[nodiscard]] RegionId room_near(const Vec3& point);
    /// A room of a two-dimensional plan is given the volume of one storey.
    [[nodiscard]] std::optional<Region> find(RegionId room);
    /// Whether the rooms come from a two-dimensional plan. Sound may then pass over and under their
    /// walls.
    [[nodiscard]] bool is_a_plan() const { return plan_; }
    /// Whether a barrier is near the focus. One that is too thick to make a portal lets sound into
    /// rooms that the graph does not connect.
    [[nodiscard]] bool has_barriers();
    /// Whether a region is the outside, is unknown, or is a room only because barriers close it in.
    [[nodiscard]] bool is_outdoors(RegionId room);
    /// The portals of a room that are near the focus. They last until the next `pin`.
    [[nodiscard]] std::span<Portal* const> portals_of(RegionId room);

    /// The share of the incident energy that passes a portal, and any prop that stands in it.
    [[nodiscard]] const Spectrum& transmittance_of(Portal& portal, float transmission_scale);
    /// The share of a portal that can be seen from a point.
    [[nodiscard]] float visible_share(const Portal& portal, const Endpoint& eye);
    /// An estimate of the room constant, S a / (1 - a), plus the area of the room's openings, in
    /// square metres. It is infinite for the outside.
    [[nodiscard]] Spectrum absorption_of(RegionId room);

private:
    struct Room {
        std::optional<std::vector<Portal>> portals;
        std::optional<std::vector<Portal*>> in_focus;
        std::optional<Spectrum> absorption;
    };
    struct Handles {
        RegionLookup lookup;
        ApertureSearch apertures;
    };

    [[nodiscard]] std::span<Portal> all_portals_of(RegionId room);
    [[nodiscard]] Portal portal_of(const Aperture& aperture) const;

    GeometryQueries& geometry_;
    std::optional<Handles> handles_;
    bool plan_ = false;
    std::uint64_t version_ = 0;
    Box focus_;
    std::unordered_map<RegionId, Room> rooms_;
    Barriers barriers_;
    std::optional<bool> has_barriers_;
    WallStack walls_;
};

} // namespace atrium::sound::acoustics
