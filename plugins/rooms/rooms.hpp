#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <atrium/region_lookup.hpp>
#include <atrium/store.hpp>

#include "brick_map.hpp"

namespace atrium::rooms {

inline constexpr RegionId outside_id = 1;

/// A shade under a cubic metre, so that rounding does not decide about a hollow of exactly one.
inline constexpr float smallest_room = 0.99F;

[[nodiscard]] inline bool is_pocket(const Region& region)
{
    return !region.outside && region.volume < smallest_room;
}

/// The regions as of one build.
struct Rooms final : Store::Version, std::enable_shared_from_this<Rooms> {
    std::shared_ptr<const Traversal> geometry;
    Lattice lattice{};
    BrickMap map;
    std::vector<RegionId> piece_regions;
    /// By id; and the same without the pockets.
    std::vector<Region> regions;
    std::vector<Region> listed;

    [[nodiscard]] RegionId region_of(Piece piece) const
    {
        return piece == no_piece ? no_region : piece_regions[piece];
    }

    /// Null if there is none.
    [[nodiscard]] const Region* find(RegionId id) const
    {
        const auto found = std::ranges::lower_bound(regions, id, {}, &Region::id);
        return found != regions.end() && found->id == id ? &*found : nullptr;
    }
};

} // namespace atrium::rooms
