#pragma once

#include <span>
#include <vector>

#include "basin_summary.hpp"

namespace atrium::rooms {

/// Basins, numbered in any order that does not depend on which others are among them.
struct BasinGraph {
    struct Share {
        std::uint32_t basin;
        const Piece* piece;
    };
    struct Way {
        std::uint32_t from;
        std::uint32_t to;
        const Contact* contact;
    };

    std::uint32_t basin_count = 0;
    std::vector<Share> shares;
    std::vector<Way> ways;
};

/// Basins that belong together: a room, or a part of the outside.
struct Body {
    Summary summary;
    bool outside = false;
};

struct Merger {
    /// In the order of their first basins.
    std::vector<Body> bodies;
    std::vector<std::uint32_t> body_of_basin;
};

/// Merges basins wherever nothing narrows the way between them.
///
/// Whether and when two groups merge depends on those two alone. So the basins of some bodies give
/// the same bodies without the rest of the world, which is what lets an edit stay local.
[[nodiscard]] Merger merge_basins(const BasinGraph& graph, const Lattice& lattice,
                                  const ClearanceScale& scale);

} // namespace atrium::rooms
