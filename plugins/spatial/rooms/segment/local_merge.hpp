#pragma once

#include "merging.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// The bodies that take the place of some parts.
struct Regrouping {
    static constexpr std::uint32_t untouched = std::numeric_limits<std::uint32_t>::max();

    /// Sorted.
    std::vector<PartId> replaced;
    std::vector<Body> bodies;
    /// Among them, every brick that has a piece of those bodies.
    Keys bricks;
    /// The pieces of all those bricks in turn, and where each brick's begin.
    std::vector<std::uint32_t> body_of_piece;
    std::vector<std::size_t> first_piece;

    [[nodiscard]] std::uint32_t body_of(std::size_t brick, std::size_t piece) const
    {
        return body_of_piece[first_piece[brick] + piece];
    }
};

/// Merges anew the parts that the `touched` bricks had or have a piece of, together with their
/// neighbours. A neighbour that comes out as it was ends the change there; any other is taken in,
/// and its neighbours in turn. The result is that of merging the whole world.
///
/// `map` has its new surveys, and its old owners. `touched` includes the bricks that have gone.
[[nodiscard]] Regrouping regroup(const Rooms& before, const BrickMap& map, const Keys& touched,
                                 const ClearanceScale& scale);

} // namespace atrium::rooms
