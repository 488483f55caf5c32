#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include <atrium/aperture_search.hpp>

#include "barriers.hpp"
#include "edit_log.hpp"
#include "sliver_pools.hpp"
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
    /// See PooledAperture.
    bool is_a_pool = false;
    /// Cached by RoomGraph::transmittance_of.
    Spectrum transmittance = Spectrum::Zero();
    EditLog::Mark measured = 0;

    /// The radius of a disc of the same area.
    [[nodiscard]] float radius() const;
    /// Metres before and behind it within which something counts as standing in it. That is
    /// doorway_depth, or less for a slit, which a door's own leaf stands close to.
    [[nodiscard]] float reach() const;
    /// Moves a point in the portal's plane toward the centre, until it is `margin` metres within
    /// the outline.
    [[nodiscard]] Vec3 clamped(const Vec3& point, float margin) const;
};

/// What RoomGraph has read of one room.
struct RoomPortals {
    std::vector<Portal> portals;
    /// Those that lead outside, as they are seen from there.
    std::vector<Portal> facade;
    /// A hash of what it was read from, and the rooms' version in which that was last compared.
    std::size_t signature = 0;
    std::uint64_t checked = 0;
    /// Cached by RoomGraph::absorption_of, with the bounds of the rays that measured it.
    Spectrum absorption = Spectrum::Ones();
    Box sampled{};
    EditLog::Mark measured = 0;
};

/// All the rooms that portals join without leading outside. It keeps their portals alive.
struct Building {
    std::unordered_map<RegionId, std::shared_ptr<RoomPortals>> rooms;
    /// The portals by which it is entered from the outside.
    std::vector<Portal*> facade;
    Box bounds{};
    /// A barrier that is too thick to make a portal joins rooms that the graph does not.
    bool has_barriers = false;
};

/// The rooms of one snapshot and the portals between them, read and cached on demand. If rooms are
/// not available, every point is in no_region. The outside is never read, since it has the portals
/// of every building.
class RoomGraph {
public:
    explicit RoomGraph(GeometryQueries& geometry) : geometry_(geometry) {}

    /// Moves to a new snapshot, and keeps what has not changed. A Portal that no Building holds may
    /// be freed.
    void pin(const Snapshot& snapshot, bool has_rooms);
    /// Says whether to make the rooms that have not been made yet. Otherwise they are requested of
    /// their worker, and their points are in no_region meanwhile.
    void wait_for_rooms(bool waits);
    /// Increases with each `pin`.
    [[nodiscard]] std::uint64_t version() const { return version_; }
    /// Increases only if the rooms or their portals may have changed.
    [[nodiscard]] std::uint64_t rooms_version() const { return rooms_version_; }

    /// The work done on the graph so far, in units of about a tenth of a microsecond.
    [[nodiscard]] std::uint64_t work() const { return work_; }
    void count_work(std::uint64_t work) { work_ += work; }

    /// The room at a point, or no_region in matter.
    [[nodiscard]] RegionId room_at(const Vec3& point);
    /// The room at a point. For a point in matter, it is a room within about a metre.
    [[nodiscard]] RegionId room_near(const Vec3& point);
    /// See RegionLookup::way and RegionLookup::made_from. The second needs rooms.
    [[nodiscard]] std::span<const Vec3> way(RegionId room, const Vec3& from, const Vec3& to)
    {
        const auto way = handles_ ? handles_->lookup.way(room, from, to) : std::span<const Vec3>();
        work_ += 10 * way.size();
        return way;
    }
    [[nodiscard]] const Frame& made_from() { return handles_->lookup.made_from(); }
    /// A room of a two-dimensional plan is given the volume of one storey.
    [[nodiscard]] std::optional<Region> find(RegionId room);
    /// Whether the rooms come from a two-dimensional plan. Sound may then pass over and under their
    /// walls.
    [[nodiscard]] bool is_a_plan() const { return plan_; }
    [[nodiscard]] RegionId outside() const { return outside_; }
    [[nodiscard]] bool is_outside(RegionId room) const
    {
        return room == outside_ && room != no_region;
    }
    [[nodiscard]] std::size_t room_count() const { return room_count_; }
    /// The rooms whose bounds are within `reach` metres of a point.
    [[nodiscard]] std::vector<RegionId> rooms_within(float reach, const Vec3& point);
    /// Whether a region is the outside, is unknown, or is a room only because barriers close it in.
    [[nodiscard]] bool is_outdoors(RegionId room);
    /// The portals out of a room, and those into it from the outside. The outside itself has none.
    [[nodiscard]] std::span<Portal> portals_of(RegionId room) { return read(room)->portals; }
    [[nodiscard]] std::span<Portal> facade_of(RegionId room) { return read(room)->facade; }
    /// The building that a room is part of. The room must not be the outside.
    [[nodiscard]] std::shared_ptr<const Building> building_of(RegionId room);
    /// Does one room's worth of the work of `building_of`. Returns true once none is left.
    [[nodiscard]] bool explore_toward(RegionId room);

    /// The share of the incident energy that passes a portal, and any prop that stands in it.
    [[nodiscard]] const Spectrum& transmittance_of(Portal& portal, float transmission_scale);
    /// The share of a portal that can be seen from a point.
    [[nodiscard]] float visible_share(const Portal& portal, const Endpoint& eye);
    /// An estimate of the room constant, S a / (1 - a), plus what the air absorbs, in square
    /// metres. It leaves out the portals, and is infinite for the outside.
    [[nodiscard]] Spectrum absorption_of(RegionId room);

private:
    struct Handles {
        RegionLookup lookup;
        ApertureSearch apertures;
        /// These take turns to list each new snapshot's rooms, so that the last list is still
        /// alive to be compared with.
        RegionLookup lister;
        RegionLookup last_lister;
        const Region* last_list = nullptr;
    };

    [[nodiscard]] bool has_rooms_near(const Vec3& point, float radius);
    [[nodiscard]] const std::shared_ptr<RoomPortals>& read(RegionId room);
    [[nodiscard]] Portal portal_of(const PooledAperture& aperture) const;

    GeometryQueries& geometry_;
    std::optional<Handles> handles_;
    bool plan_ = false;
    bool waits_ = false;
    /// Whether some answer of this version of the rooms did without rooms that were missing.
    bool has_guessed_ = false;
    std::uint64_t version_ = 0;
    std::uint64_t rooms_version_ = 1;
    std::uint64_t work_ = 0;
    RegionId outside_ = no_region;
    std::size_t room_count_ = 0;
    std::unordered_map<RegionId, std::shared_ptr<RoomPortals>> rooms_;
    std::unordered_map<RegionId, std::shared_ptr<const Building>> buildings_;
    /// The building that is being flooded, and its rooms that have yet to be read.
    Building flooded_;
    std::vector<RegionId> frontier_;
    EditLog edits_;
    Barriers barriers_;
    WallStack walls_;
};

} // namespace atrium::sound::acoustics
