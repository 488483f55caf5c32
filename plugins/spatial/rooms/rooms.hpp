#pragma once

#include <memory>
#include <vector>

#include <atrium/aperture_search.hpp>
#include <atrium/store.hpp>

#include "brick_map.hpp"

namespace atrium::rooms {

inline constexpr RegionId outside_id = 1;

/// A room's part has the room's id. The outside's parts have this bit.
inline constexpr PartId outside_bit = 1U << 31U;

[[nodiscard]] inline RegionId region_of(PartId part)
{
    return (part & outside_bit) != 0 ? outside_id : part;
}

/// Apertures, with what their spans point to.
struct ApertureList {
    ApertureList() = default;
    ApertureList(const ApertureList&) = delete;
    ApertureList& operator=(const ApertureList&) = delete;
    ~ApertureList() = default;

    std::vector<Aperture> own;
    /// Those that lead outside, as they are seen from there.
    std::vector<Aperture> from_outside;
    std::vector<std::vector<ApertureLayer>> layers;
    std::vector<std::vector<Vec3>> outlines;
    /// Around the geometry that the outlines were fitted to.
    Extent fitted_to;
};

/// A room, a pocket, or a connected part of the outside.
struct RegionPart {
    PartId id;
    Region region{};
    /// Too small to be listed.
    bool pocket = false;
    /// Those whose surveys have a piece of it.
    std::shared_ptr<const BrickKeys> bricks{};
    /// Null for the outside.
    std::shared_ptr<const ApertureList> apertures{};
};

/// The regions as of one build.
struct Rooms final : Store::Version, std::enable_shared_from_this<Rooms> {
    explicit Rooms(const Lattice& of) : lattice(of) {}

    Lattice lattice;
    /// Counts the versions of one store.
    std::uint64_t number = 0;
    std::shared_ptr<const Traversal> geometry;
    BrickMap map;
    /// By id.
    std::vector<RegionPart> parts;
    /// The outside, and then the rooms by id.
    std::vector<Region> listed{{.id = outside_id, .outside = true}};
    RegionId last_room = outside_id;
    PartId last_outside_part = 0;

    /// The next version, as yet the same but for its geometry.
    [[nodiscard]] std::shared_ptr<Rooms> next_version(std::shared_ptr<const Traversal> next) const;

    /// Null if there is none.
    [[nodiscard]] const RegionPart* part(PartId id) const;
    [[nodiscard]] const Region* find(RegionId id) const;
    [[nodiscard]] bool is_pocket(RegionId id) const;
    [[nodiscard]] bool is_listed_room(RegionId id) const;

    /// `room_cells` and `room_bytes`.
    [[nodiscard]] Value statistics() const override;
};

/// Of one cell of a place; no_region in matter.
[[nodiscard]] RegionId region_at(const BrickOrGap& place, int cell);

} // namespace atrium::rooms
