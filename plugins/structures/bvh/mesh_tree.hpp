#pragma once

#include <memory>
#include <vector>

#include <atrium/container.hpp>

#include "binned_sah.hpp"

namespace atrium::bvh {

/// Returns an item for each two triangles that share an edge and gain by sharing a box, and one for
/// each triangle that is left over. An item's two numbers are entries of a TrianglePacket. Edges
/// are matched by position, not by vertex index.
[[nodiscard]] std::vector<BuildItem> pair_triangles(const MeshPart& part, Workers& workers);

/// The vertices of a pair, given its two entries: the first's base, the second's base, and their
/// tips. With no second triangle, the first's tip comes twice.
[[nodiscard]] std::array<std::uint32_t, 4>
corners_of_pair(const MeshPart& part, std::uint32_t first, std::uint32_t second);

/// Replaces each of pair_triangles' items that fills little of a large box by several tighter ones.
void clip_large_pairs(const MeshPart& part, std::vector<BuildItem>& items);

[[nodiscard]] bool have_same_triangles(const MeshPart& one, const MeshPart& other);

/// The tree over one mesh part's triangles, in its own space.
class MeshTree {
public:
    /// `earlier` is null, or the tree of the same triangles with other vertices. That is refitted,
    /// unless the result would be much slower than a new tree.
    MeshTree(const MeshPart& part, const MeshTree* earlier, Workers& workers);

    [[nodiscard]] std::size_t bytes() const;

    std::vector<Node> nodes;
    std::vector<TrianglePacket> leaves;

private:
    struct RefitPlan;

    void build(const MeshPart& part, bool may_clip, Workers& workers);
    [[nodiscard]] bool refit_from(const MeshTree& earlier, const MeshPart& part, Workers& workers);
    void check_invariants(const MeshPart& part) const;

    /// The SAH cost when the topology was built, before any refit.
    float built_cost_ = 0;
    /// Made by the first refit, and handed on to the later ones.
    std::shared_ptr<const RefitPlan> plan_;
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
