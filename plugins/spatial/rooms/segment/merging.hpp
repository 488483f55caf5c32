#pragma once

#include <span>
#include <vector>

#include "basin_summary.hpp"

namespace atrium::rooms {

/// Basins, numbered in any order that does not depend on which others are among them.
struct BasinGraph {
    struct Member {
        std::uint32_t basin;
        const BasinFragment* fragment;
    };
    struct Link {
        std::uint32_t from;
        std::uint32_t to;
        const BasinContact* contact;
    };

    std::uint32_t basin_count = 0;
    std::vector<Member> members;
    std::vector<Link> links;
};

/// Basins that belong together: a room, or a part of the outside.
struct Segment {
    AirMoments moments;
    bool outside = false;
};

struct Segmentation {
    /// In the order of their first basins.
    std::vector<Segment> segments;
    std::vector<std::uint32_t> segment_of_basin;
};

/// Merges basins wherever nothing narrows the way between them.
///
/// Whether and when two groups merge depends on those two alone. So the basins of some bodies give
/// the same bodies without the rest of the world, which is what lets an edit stay local.
[[nodiscard]] Segmentation merge_basins(const BasinGraph& graph, const Lattice& lattice,
                                        const DistanceMetric& metric);

} // namespace atrium::rooms
