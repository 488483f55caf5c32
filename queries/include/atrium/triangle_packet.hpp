#pragma once

/// @file
/// Eight triangles, laid out to be tested at once with SIMD.

#include <array>
#include <cstdint>

#include <atrium/math.hpp>

namespace atrium {

/// Up to eight triangles of one mesh part, in the mesh's own space. A structure that stores these
/// in its leaves can hand them straight to the queries; see Traversal::visit_packets.
///
/// Each triangle has a lane. Lanes four apart hold a pair, which shares an edge and so takes four
/// corners, not six. The two ends of that edge are the triangles' bases, and the corner off it is a
/// triangle's tip. A lane's triangle runs from its own base to its own tip to its partner's base.
struct alignas(32) TrianglePacket {
    /// The number of lanes. Eight floats fill an AVX register.
    static constexpr std::size_t width = 8;
    /// The number of pairs, which is also how many lanes apart two partners are.
    static constexpr std::size_t pairs = width / 2;
    /// Where the bases start in each row of `coordinates`.
    static constexpr std::size_t bases = 0;
    /// Where the tips start.
    static constexpr std::size_t tips = width;
    /// An entry of `triangles` is a triangle's index, with a rotation from this bit up. The
    /// rotation says which of its corners (0 to 2) is its base.
    static constexpr unsigned rotation_shift = 28;
    /// The entry of an unused lane. No other entry has the top bit set.
    static constexpr std::uint32_t no_triangle = 0xFFFFFFFF;

    /// Leaves the memory untouched, so that a large array is not filled twice.
    TrianglePacket() {} // NOLINT(modernize-use-equals-default)

    /// The index of a triangle in its part, given its entry.
    [[nodiscard]] static constexpr std::uint32_t triangle_of(std::uint32_t entry)
    {
        return entry & ((1U << rotation_shift) - 1);
    }

    /// Where a lane's corners are in `coordinates`, in the mesh's own order.
    [[nodiscard]] std::array<std::size_t, 3> corner_indices(std::size_t lane) const
    {
        // `once` holds the three indices, four bits each. Repeating it and shifting undoes the
        // rotation.
        const std::size_t once = lane * 0x111 ^ (tips << 4U | pairs << 8U);
        const std::size_t order = once * 0x1001 >> 4 * (3 - (triangles[lane] >> rotation_shift));
        return {order & 15U, order >> 4U & 15U, order >> 8U & 15U};
    }

    /// The corners of a lane that is in use, in the mesh's own order.
    [[nodiscard]] std::array<Vec3, 3> corners(std::size_t lane) const
    {
        const auto corner = [&](std::size_t at) {
            return Vec3(coordinates[0][at], coordinates[1][at], coordinates[2][at]);
        };
        const auto [a, b, c] = corner_indices(lane);
        return {corner(a), corner(b), corner(c)};
    }

    /// Puts a triangle with no partner in one of the first four lanes, and marks the partner's
    /// lane as unused.
    void set_alone(std::size_t lane, std::uint32_t entry, const std::array<Vec3, 3>& points)
    {
        for (int axis = 0; axis < 3; ++axis) {
            coordinates[axis][bases + lane] = points[0][axis];
            coordinates[axis][tips + lane] = coordinates[axis][tips + lane + pairs] =
                points[1][axis];
            coordinates[axis][bases + lane + pairs] = points[2][axis];
        }
        triangles[lane] = entry;
        triangles[lane + pairs] = no_triangle;
    }

    /// For each axis, the eight bases and then the eight tips. Unused lanes are finite too.
    std::array<std::array<float, 2 * width>, 3> coordinates;
    /// The entry of each lane.
    std::array<std::uint32_t, width> triangles;
};

} // namespace atrium
