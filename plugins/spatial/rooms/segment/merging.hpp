#pragma once

#include <span>
#include <vector>

#include "basin_summary.hpp"

namespace atrium::rooms {

/// The region adjacency graph of some basins. Ties are broken by number, so the order of two basins
/// must not depend on which others are in the graph.
struct BasinGraph {
    /// One of the fragments that make up a basin.
    struct Member {
        std::uint32_t basin;
        const BasinFragment* fragment;
    };
    /// One of the contacts between two basins.
    struct Link {
        std::uint32_t from;
        std::uint32_t to;
        const BasinContact* contact;
    };

    std::uint32_t basin_count = 0;
    std::vector<Member> members;
    std::vector<Link> links;
};

/// Basins that have been merged: a room, a pocket, or a part of the outside.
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
[[nodiscard]] Segmentation merge_basins(const BasinGraph& graph, const Lattice& lattice,
                                        const DistanceMetric& metric);

} // namespace atrium::rooms
