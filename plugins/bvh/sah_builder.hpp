#pragma once

#include <span>
#include <vector>

#include <atrium/function_ref.hpp>

#include "node.hpp"

namespace atrium::bvh {

/// A box with a fourth, unused coordinate, so that each operation on it is one instruction.
struct PackedBox {
    PackedBox() = default;
    explicit PackedBox(const Box& box)
        : low(box.min().x(), box.min().y(), box.min().z(), 0),
          high(box.max().x(), box.max().y(), box.max().z(), 0)
    {
    }

    void extend(const PackedBox& other)
    {
        low = low.min(other.low);
        high = high.max(other.high);
    }

    [[nodiscard]] Box unpacked() const { return {Vec3(low.head<3>()), Vec3(high.head<3>())}; }

    Eigen::Array4f low = Eigen::Array4f::Constant(infinity);
    Eigen::Array4f high = Eigen::Array4f::Constant(-infinity);
};

struct BuildItem {
    PackedBox box;
    std::uint32_t id;
};

/// Builds a tree by the surface area heuristic, in which a leaf costs the same however full it is.
/// `make_leaf` gets at most `leaf_size` items, a power of two, and returns the leaf's index. A
/// parent comes before its children, and there is always a root.
[[nodiscard]] std::vector<Node>
build_tree(std::span<BuildItem> items, std::size_t leaf_size,
           FunctionRef<std::uint32_t(std::span<const BuildItem>)> make_leaf);

} // namespace atrium::bvh
