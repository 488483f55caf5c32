#pragma once

#include "merging.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// The new segments that take the place of some of the last version's parts.
struct LocalMerge {
    /// In place of a segment: the fragment stays with the part that it has.
    static constexpr std::uint32_t untouched = std::numeric_limits<std::uint32_t>::max();

    /// The ids of the parts that are replaced, sorted.
    std::vector<PartId> replaced;
    std::vector<Segment> segments;
    /// These include every brick that has a fragment of the new segments.
    BrickKeys bricks;
    /// The segment of every fragment of those bricks in turn, and the index at which each brick's
    /// fragments begin.
    std::vector<std::uint32_t> segment_of_fragment;
    std::vector<std::size_t> first_fragment;

    [[nodiscard]] std::uint32_t segment_of(std::size_t brick, std::size_t fragment) const
    {
        return segment_of_fragment[first_fragment[brick] + fragment];
    }
};

/// Merges again the parts that the `touched` bricks had or have a fragment of. `map` must have its
/// new summaries and its old owners. `touched` includes the bricks that were removed.
[[nodiscard]] LocalMerge merge_locally(const Rooms& before, const BrickMap& map,
                                       const BrickKeys& touched, const DistanceMetric& metric);

} // namespace atrium::rooms
