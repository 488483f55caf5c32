#pragma once

#include <atrium/toolkit/bounds.hpp>

namespace atrium::octree {

/// Bits 0, 1 and 2 of an octant's number choose the high side in x, y and z.
inline constexpr unsigned octant_count = 8;

[[nodiscard]] inline bool is_high(unsigned octant, int axis)
{
    return (octant >> static_cast<unsigned>(axis) & 1U) != 0;
}

/// The octant that a probe meets first. It meets the rest in the order of `first ^ 1`, `first ^ 2`
/// and so on.
[[nodiscard]] inline unsigned first_octant(const toolkit::ProbeTest& test)
{
    return (test.descends(0) ? 1U : 0U) | (test.descends(1) ? 2U : 0U) |
           (test.descends(2) ? 4U : 0U);
}

} // namespace atrium::octree
