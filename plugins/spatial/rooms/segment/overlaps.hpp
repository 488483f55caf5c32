#pragma once

#include <map>

#include "local_merge.hpp"

namespace atrium::rooms {

/// Where the air of the replaced regions has gone.
struct Overlaps {
    /// In place of a segment: any part of the outside, and matter.
    static constexpr std::uint32_t outside = LocalMerge::untouched - 1;
    static constexpr std::uint32_t matter = LocalMerge::untouched - 2;

    /// Says that some cells at one key were in region `was`, and are in segment `is`.
    struct Move {
        Cell brick;
        RegionId was;
        std::uint32_t is;
    };

    /// How many cells each old room has in each new segment. Cells that became matter are left out.
    std::map<RegionId, std::map<std::uint32_t, double>> cells;
    std::vector<Move> moves;
};

/// `map` must have its new summaries and its old owners. `touched` includes the bricks that were
/// removed.
[[nodiscard]] Overlaps find_overlaps(const Rooms& before, const BrickMap& map,
                                     const BrickKeys& touched, const LocalMerge& merge);

} // namespace atrium::rooms
