// The node of all three levels of the BVH.
//
// A tree is an array of nodes, with the root first. These always hold:
// - A child's index is higher than its parent's, so a refit is one pass backward. The top level,
//   which is edited in place, has its nodes in any order.
// - The box that a node has for a child contains everything below that child, with its padding.
// - An unused lane has `no_child`, and a box that is inside out, which no probe touches.
// - No path from the root has more than max_depth nodes.

#pragma once

#include <array>
#include <cstdint>

#include <atrium/detail/platform.hpp>
#include <atrium/math.hpp>
#include <atrium/toolkit/internal/wide.hpp>

namespace atrium::bvh {

using wide::Planes;
using wide::Row;
/// The most children of a node, and triangles of a leaf.
using wide::width;

/// No path from a root has more nodes than this, which sizes the traversal stack.
inline constexpr int max_depth = 64;

/// A child is a node's index, or with this bit a leaf's. The root is node 0, and no node's child.
inline constexpr std::uint32_t leaf_bit = 1U << 31U;
/// An instance is a leaf that leads into another tree, and has both of these bits. Its index is an
/// object's slot, or a mesh's part.
inline constexpr std::uint32_t instance_bits = 3U << 30U;
inline constexpr std::uint32_t no_child = 0;
/// Every index is below this, which leaves a traversal three bits of its own.
inline constexpr std::uint32_t index_limit = 1U << 27U;

[[nodiscard]] constexpr bool is_leaf(std::uint32_t child)
{
    return (child & leaf_bit) != 0;
}

[[nodiscard]] constexpr std::uint32_t index_of(std::uint32_t child)
{
    return child & (index_limit - 1);
}

/// The boxes of up to eight children, one to a lane, laid out to be tested at once.
struct alignas(sizeof(Row)) Node {
    /// A tag that leaves the node's memory untouched, for the thread that will fill it.
    struct Unset {};
    explicit Node(Unset /*tag*/) {}

    Node() : children{}
    {
        for (std::size_t side = 0; side < planes.size(); ++side) {
            planes[side].fill(side % 2 == 0 ? infinity : -infinity);
        }
    }

    [[nodiscard]] Box box(std::size_t lane) const
    {
        return {Vec3(planes[0][lane], planes[2][lane], planes[4][lane]),
                Vec3(planes[1][lane], planes[3][lane], planes[5][lane])};
    }

    void set_box(std::size_t lane, const Box& box)
    {
        for (int axis = 0; axis < 3; ++axis) {
            planes[2 * axis][lane] = box.min()[axis];
            planes[2 * axis + 1][lane] = box.max()[axis];
        }
    }

    void clear(std::size_t lane)
    {
        set_box(lane, {Vec3::Constant(infinity), Vec3::Constant(-infinity)});
        children[lane] = no_child;
    }

    [[nodiscard]] Box bounds() const
    {
        using Lanes = Eigen::Map<const Eigen::Array<float, width, 1>>;
        Box all;
        for (int axis = 0; axis < 3; ++axis) {
            all.min()[axis] = Lanes(planes[2 * axis].data()).minCoeff();
            all.max()[axis] = Lanes(planes[2 * axis + 1].data()).maxCoeff();
        }
        return all;
    }

    Planes planes;
    std::array<std::uint32_t, width> children;
};

/// Starts to fetch a whole node or leaf into the cache.
template <class Block>
ATRIUM_ALWAYS_INLINE inline const Block* prefetch(const Block& block)
{
    platform::prefetch_whole(block);
    return &block;
}

} // namespace atrium::bvh
