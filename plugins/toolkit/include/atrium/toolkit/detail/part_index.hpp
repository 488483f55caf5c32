#pragma once

#include <vector>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::toolkit {

/// Whether an index of `before`'s parts is worth refitting to `mesh`'s. It is if both have as many
/// parts, and at most an eighth differ. With more, a refitted tree could be a poor one.
[[nodiscard]] bool few_parts_differ(const Mesh& mesh, const Mesh& before);

/// Finds the parts of a mesh that a probe touches. It is a binary bounding volume hierarchy, split
/// at medians and stored depth first. Each node's bounds contain its children's.
class PartIndex {
public:
    explicit PartIndex(const Mesh& mesh);
    /// `earlier` is the index of `before`. If few parts differ, it is refitted rather than rebuilt.
    PartIndex(const Mesh& mesh, const Mesh& before, const PartIndex& earlier);

    /// Calls `visit_part(index)` for each. A mesh's only part is visited without a test.
    template <class Visitor>
    Visit visit(const Probe& probe, const Visitor& visit_part) const
    {
        return nodes_.empty() ? visit_part(0U) : descend(0, probe, ProbeTest(probe), visit_part);
    }

    [[nodiscard]] std::size_t bytes() const { return nodes_.capacity() * sizeof(Node); }

private:
    /// An inner node's lower child is the next node in the array.
    struct Node {
        Box bounds;
        /// Zero for a leaf.
        std::uint32_t upper_child = 0;
        std::uint32_t part = 0;
        int axis = 0;
    };

    void build(std::span<Node> leaves);
    [[nodiscard]] Visit descend(std::uint32_t index, const Probe& probe, const ProbeTest& test,
                                FunctionRef<Visit(std::uint32_t)> visit_part) const;

    std::vector<Node> nodes_;
};

} // namespace atrium::toolkit
