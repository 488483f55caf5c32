#pragma once

#include <map>

#include "local_merge.hpp"

namespace atrium::rooms {

/// Where the air of the replaced regions has gone.
struct Overlaps {
    /// As a body: any of the outside, or matter.
    static constexpr std::uint32_t outside = LocalMerge::untouched - 1;
    static constexpr std::uint32_t matter = LocalMerge::untouched - 2;

    /// Some cells of one brick, by what they were and are.
    struct Move {
        Cell brick;
        RegionId was;
        std::uint32_t is;
    };

    /// The cells that each old room has in each new body, matter aside.
    std::map<RegionId, std::map<std::uint32_t, double>> cells;
    std::vector<Move> moves;
};

/// `map` has its new surveys. `touched` includes the bricks that have gone.
[[nodiscard]] Overlaps find_overlaps(const Rooms& before, const BrickMap& map,
                                     const BrickKeys& touched, const LocalMerge& merge);

} // namespace atrium::rooms
