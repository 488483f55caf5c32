#pragma once

#include <array>
#include <cstdint>

#include "node.hpp"

namespace atrium::bvh {

/// A leaf's entry for a triangle is its index, with a rotation from this bit up. The rotation says
/// which corner (0 to 2) is its base.
inline constexpr unsigned rotation_shift = 28;
/// The entry of an unused lane. No other entry has the top bit set.
inline constexpr std::uint32_t no_triangle = 0xFFFFFFFF;

[[nodiscard]] constexpr std::uint32_t triangle_of(std::uint32_t entry)
{
    return entry & ((1U << rotation_shift) - 1);
}

/// Up to eight triangles, as four pairs, laid out to be tested at once.
///
/// Lanes four apart hold a pair, which shares an edge and so takes four corners, not six. The two
/// ends of that edge are the triangles' bases, and the corner off it is a triangle's tip. A lane's
/// triangle runs from its own base to its own tip to its partner's base.
struct alignas(sizeof(Row)) Leaf {
    static constexpr std::size_t pairs = width / 2;
    static constexpr std::size_t bases = 0;
    static constexpr std::size_t tips = width;

    // NOLINTNEXTLINE(modernize-use-equals-default): a large array is not filled twice.
    Leaf() {}

    /// Where a lane's corners are in `coordinates`, in the mesh's own order.
    [[nodiscard]] std::array<std::size_t, 3> corner_indices(std::size_t lane) const
    {
        // `once` holds the three indices, four bits each. Repeating it and shifting undoes the
        // rotation.
        const std::size_t once = lane * 0x111 ^ (tips << 4U | pairs << 8U);
        const std::size_t order = once * 0x1001 >> 4 * (3 - (triangles[lane] >> rotation_shift));
        return {order & 15U, order >> 4U & 15U, order >> 8U & 15U};
    }

    [[nodiscard]] std::array<Vec3, 3> corners(std::size_t lane) const
    {
        const auto corner = [&](std::size_t at) {
            return Vec3(coordinates[0][at], coordinates[1][at], coordinates[2][at]);
        };
        const auto [a, b, c] = corner_indices(lane);
        return {corner(a), corner(b), corner(c)};
    }

    /// For each axis, the eight bases and then the eight tips.
    std::array<std::array<float, 2 * width>, 3> coordinates;
    std::array<std::uint32_t, width> triangles;
};

} // namespace atrium::bvh
