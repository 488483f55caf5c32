#pragma once

#include <vector>

#include <atrium/container.hpp>

#include "binned_sah.hpp"

namespace atrium::bvh {

/// Returns an item for each two triangles that share an edge and gain by sharing a box, and one for
/// each triangle that is left over. An item's two numbers are entries of a TrianglePacket. Edges
/// are matched by position, not by vertex index.
[[nodiscard]] std::vector<BuildItem> pair_triangles(const MeshPart& part, Workers& workers);

/// The tree over one mesh part's triangles, in its own space.
class MeshTree {
public:
    /// `earlier` is null, or the tree of the same triangles with other vertices. That is refitted,
    /// unless the result would be much slower than a new tree.
    MeshTree(const MeshPart& part, const MeshTree* earlier, Workers& workers);

    [[nodiscard]] std::size_t bytes() const
    {
        return nodes.capacity() * sizeof(Node) + leaves.capacity() * sizeof(TrianglePacket);
    }

    std::vector<Node> nodes;
    std::vector<TrianglePacket> leaves;

private:
    void build(const MeshPart& part, Workers& workers);
    [[nodiscard]] bool refit_from(const MeshTree& earlier, const MeshPart& part, Workers& workers);
    void check_invariants(const MeshPart& part) const;

    /// The SAH cost when the topology was built, before any refit.
    float built_cost_ = 0;
};

/// The tree over a mesh's parts, whose leaves are instances. A mesh of one part has no nodes.
struct PartTree {
    explicit PartTree(const Mesh& mesh);
    /// `earlier` is the tree of `before`. If few parts differ, it is refitted.
    PartTree(const Mesh& mesh, const Mesh& before, const PartTree& earlier);

    [[nodiscard]] std::size_t bytes() const { return nodes.capacity() * sizeof(Node); }
    void check_invariants(const Mesh& mesh) const;

    std::vector<Node> nodes;
};

} // namespace atrium::bvh
