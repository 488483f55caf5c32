#pragma once

#include "merging.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// The bodies that take the place of some parts.
struct LocalMerge {
    static constexpr std::uint32_t untouched = std::numeric_limits<std::uint32_t>::max();

    /// Sorted.
    std::vector<PartId> replaced;
    std::vector<Segment> segments;
    /// Among them, every brick that has a piece of those bodies.
    BrickKeys bricks;
    /// The pieces of all those bricks in turn, and where each brick's begin.
    std::vector<std::uint32_t> segment_of_fragment;
    std::vector<std::size_t> first_fragment;

    [[nodiscard]] std::uint32_t segment_of(std::size_t brick, std::size_t fragment) const
    {
        return segment_of_fragment[first_fragment[brick] + fragment];
    }
};

/// Merges anew the parts that the `touched` bricks had or have a piece of, together with their
/// neighbours. A neighbour that comes out as it was ends the change there; any other is taken in,
/// and its neighbours in turn. The result is that of merging the whole world.
///
/// `map` has its new surveys, and its old owners. `touched` includes the bricks that have gone.
[[nodiscard]] LocalMerge merge_locally(const Rooms& before, const BrickMap& map,
                                       const BrickKeys& touched, const DistanceMetric& metric);

} // namespace atrium::rooms
