#pragma once

#include <vector>

#include <atrium/mesh.hpp>

#include "node.hpp"

namespace atrium::bvh {

/// Triangles laid out to be tested at once. Unused lanes are zero.
struct alignas(64) Leaf {
    static constexpr std::uint32_t unused = 0xFFFFFFFF;

    [[nodiscard]] std::array<Vec3, 3> triangle_at(std::size_t lane) const
    {
        const auto corner = [&](std::size_t i) {
            return Vec3(coordinates[0][i][lane], coordinates[1][i][lane], coordinates[2][i][lane]);
        };
        return {corner(0), corner(1), corner(2)};
    }

    /// By axis, then by corner.
    std::array<std::array<Row, 3>, 3> coordinates{};
    std::array<std::uint32_t, width> triangles{};
};

/// The tree over one mesh part's triangles, in its own space.
struct MeshTree {
    explicit MeshTree(const MeshPart& part);

    [[nodiscard]] std::size_t bytes() const
    {
        return nodes.capacity() * sizeof(Node) + leaves.capacity() * sizeof(Leaf);
    }

    std::vector<Node> nodes;
    std::vector<Leaf> leaves;
};

} // namespace atrium::bvh
