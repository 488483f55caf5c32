#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include <atrium/aperture_search.hpp>

#include "wall_stack.hpp"

namespace atrium::acoustics {

/// An aperture, as sound sees it from one side.
struct Border {
    RegionId to;
    bool open;
    float area;
    Vec3 center;
    /// Out of the room whose border it is.
    Vec3 normal;
    /// To the air on the other side.
    float depth;
    std::vector<Vec3> outline;
    /// Of its architecture.
    sound::Spectrum wall_db;
    /// See RoomGraph::passed_by.
    std::optional<sound::Spectrum> passed{};

    /// Of a disc that is as large.
    [[nodiscard]] float radius() const;
    /// The point that is nearest to this one, on the way to it from the centre, and lies `margin`
    /// metres within the outline. Both are in its plane.
    [[nodiscard]] Vec3 clamped(const Vec3& point, float margin) const;
};

/// The rooms of one snapshot and their borders, read as they are asked for. Without rooms, every
/// point is in no_region.
class RoomGraph {
public:
    explicit RoomGraph(Geometry& geometry) : geometry_(geometry) {}

    /// Forgets the last snapshot, and with it every Border.
    void pin(const Snapshot& snapshot, bool has_rooms);
    /// Rises with each snapshot.
    [[nodiscard]] std::uint64_t edition() const { return edition_; }
    /// Leaves out the borders that no audible way between points of `ends` would cross, so that
    /// the rest of a large world costs nothing. Returns whether that may change which.
    bool focus_on(const Box& ends);

    /// For a point in matter, a room within about a metre.
    [[nodiscard]] RegionId room_near(const Vec3& point);
    /// The rooms of a plan are given a storey's height.
    [[nodiscard]] std::optional<Region> find(RegionId room);
    /// If so, sound may also pass over and under their walls.
    [[nodiscard]] bool is_a_plan() const { return plan_; }
    /// Those near the focus.
    [[nodiscard]] std::span<Border* const> borders_of(RegionId room);

    /// The share that passes a border of what falls on it, and on any prop that stands in it.
    [[nodiscard]] const sound::Spectrum& passed_by(Border& border, float transmission_scale);
    /// The share of a border that can be seen from a point.
    [[nodiscard]] float seen_of(const Border& border, const Endpoint& eye);
    /// The room constant in square metres, roughly; infinite for the outside.
    [[nodiscard]] sound::Spectrum absorption_of(RegionId room);

private:
    struct Room {
        std::optional<std::vector<Border>> borders;
        std::optional<std::vector<Border*>> in_focus;
        std::optional<sound::Spectrum> absorption;
    };
    struct Handles {
        RegionLookup lookup;
        ApertureSearch apertures;
    };

    [[nodiscard]] std::span<Border> all_borders_of(RegionId room);
    [[nodiscard]] Border border_of(const Aperture& aperture) const;

    Geometry& geometry_;
    std::optional<Handles> handles_;
    bool plan_ = false;
    std::uint64_t edition_ = 0;
    Box focus_;
    std::unordered_map<RegionId, Room> rooms_;
    Walls walls_;
};

} // namespace atrium::acoustics
