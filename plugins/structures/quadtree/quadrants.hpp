#pragma once

#include <atrium/toolkit/bounds.hpp>

namespace atrium::quadtree {

/// Bits 0 and 1 of a quadrant's number choose the high side in x and in z.
inline constexpr unsigned quadrant_count = 4;
inline constexpr std::uint32_t none = 0xFFFFFFFF;

using Quadrants = std::array<std::uint32_t, quadrant_count>;
inline constexpr Quadrants no_quadrants{none, none, none, none};

/// Calls `visit` for each child that there is, in the order in which a probe meets them.
template <class Visitor>
Visit visit_quadrants(const Quadrants& children, const toolkit::ProbeTest& test,
                      const Visitor& visit)
{
    const unsigned first = (test.descends(0) ? 1U : 0U) | (test.descends(2) ? 2U : 0U);
    for (unsigned turn = 0; turn < quadrant_count; ++turn) {
        if (const std::uint32_t child = children[turn ^ first];
            child != none && visit(child) == Visit::stop) {
            return Visit::stop;
        }
    }
    return Visit::more;
}

} // namespace atrium::quadtree
