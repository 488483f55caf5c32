#pragma once

#include <vector>

#include "brick_map.hpp"

namespace atrium::rooms {

/// Space divided into bodies of air, which have no ids yet.
struct Partition {
    struct Body {
        Summary summary;
        /// The centre of one of its cells, near its middle.
        Point heart = Point::Zero();
    };
    static constexpr std::uint32_t outside = 0;
    static constexpr std::uint32_t matter = std::numeric_limits<std::uint32_t>::max();

    /// The outside, whose figures mean nothing, and then the rest in row order.
    std::vector<Body> bodies;
    /// For each piece, an index into `bodies`, or `matter`.
    std::vector<std::uint32_t> piece_bodies;

    [[nodiscard]] std::uint32_t body_of(Piece piece) const
    {
        return piece == no_piece ? matter : piece_bodies[piece];
    }
};

/// Joins pieces into bodies. It reads the bricks' summaries and sides, and not their cells.
[[nodiscard]] Partition partition(const BrickMap& map);

} // namespace atrium::rooms
