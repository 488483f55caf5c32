#pragma once

// One version of the rooms: what the store publishes and what queries read.

#include <memory>
#include <vector>

#include <atrium/aperture_search.hpp>
#include <atrium/store.hpp>

#include "brick_map.hpp"

namespace atrium::rooms {

inline constexpr RegionId outside_id = 1;

/// A room is one part, whose id is the room's. The outside is many parts, so that an edit need not
/// merge all of it again, and their ids have this bit set.
inline constexpr PartId outside_bit = 1U << 31U;

[[nodiscard]] inline RegionId region_of(PartId part)
{
    return (part & outside_bit) != 0 ? outside_id : part;
}

/// One room's apertures, together with the storage that their spans point into.
struct ApertureList {
    ApertureList() = default;
    ApertureList(const ApertureList&) = delete;
    ApertureList& operator=(const ApertureList&) = delete;
    ~ApertureList() = default;

    /// As seen from the room: the open ones first, and then by falling area.
    std::vector<Aperture> own;
    /// The apertures that lead outside, as they are seen from the outside.
    std::vector<Aperture> from_outside;
    std::vector<std::vector<ApertureLayer>> layers;
    std::vector<std::vector<Vec3>> outlines;
    /// The bounds of the geometry that the outlines were fitted to. An edit within them makes the
    /// list stale.
    Extent fitted_to;
};

/// A room, a pocket, or a connected part of the outside.
struct RegionPart {
    PartId id;
    Region region{};
    /// A pocket is a sealed space that is too small to be listed as a room.
    bool pocket = false;
    /// The bricks whose summaries have a fragment of this part.
    std::shared_ptr<const BrickKeys> bricks{};
    /// Null for the outside.
    std::shared_ptr<const ApertureList> apertures{};
};

/// The regions as of one build. It is immutable once the store has returned it.
struct Rooms final : Store::Version, std::enable_shared_from_this<Rooms> {
    explicit Rooms(const Lattice& of) : lattice(of) {}

    Lattice lattice;
    /// Goes up by one with each version of a store.
    std::uint64_t number = 0;
    /// The snapshot that this version came from. A lookup near a wall needs its exact triangles.
    std::shared_ptr<const Traversal> geometry;
    BrickMap map;
    /// Sorted by id.
    std::vector<RegionPart> parts;
    /// What RegionLookup::all returns: the outside, and then the rooms in order of id.
    std::vector<Region> listed{{.id = outside_id, .outside = true}};
    /// The highest ids given out so far. None is ever used twice.
    RegionId last_room = outside_id;
    PartId last_outside_part = 0;

    /// Returns a copy to make the next version from. It differs only in its number and its
    /// geometry.
    [[nodiscard]] std::shared_ptr<Rooms> next_version(std::shared_ptr<const Traversal> next) const;

    /// These two return null if there is no such id.
    [[nodiscard]] const RegionPart* part(PartId id) const;
    [[nodiscard]] const Region* find(RegionId id) const;
    [[nodiscard]] bool is_pocket(RegionId id) const;
    [[nodiscard]] bool is_listed_room(RegionId id) const;

    /// Reports `room_cells` and `room_bytes`.
    [[nodiscard]] Value statistics() const override;

    /// Asserts that the parts are in order, and that they agree with those of `bricks` that exist.
    void check_invariants(const BrickKeys& bricks) const;
};

/// Returns the region of one cell of a brick or a gap, or no_region if the cell is in matter.
[[nodiscard]] RegionId region_at(const BrickOrGap& place, int cell);

} // namespace atrium::rooms
