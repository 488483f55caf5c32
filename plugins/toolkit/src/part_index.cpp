#include <atrium/toolkit/detail/part_index.hpp>

#include <numeric>

#include <atrium/detail/platform.hpp>

namespace atrium::toolkit {

bool few_parts_differ(const Mesh& mesh, const Mesh& before)
{
    const auto parts = mesh.parts();
    return parts.size() == before.parts().size() &&
           std::transform_reduce(parts.begin(), parts.end(), before.parts().begin(), std::size_t{0},
                                 std::plus<>(), std::not_equal_to<>()) <= parts.size() / 8;
}

PartIndex::PartIndex(const Mesh& mesh)
{
    if (const auto parts = mesh.parts(); parts.size() > 1) {
        std::vector<Node> leaves;
        leaves.reserve(parts.size());
        for (std::uint32_t part = 0; part < parts.size(); ++part) {
            leaves.push_back({.bounds = padded(parts[part]->bounds), .part = part});
        }
        nodes_.reserve(2 * parts.size() - 1);
        build(leaves);
        ATRIUM_ASSERT(nodes_.size() == 2 * parts.size() - 1);
    }
}

PartIndex::PartIndex(const Mesh& mesh, const Mesh& before, const PartIndex& earlier)
{
    if (!few_parts_differ(mesh, before)) {
        *this = PartIndex(mesh);
        return;
    }
    const auto parts = mesh.parts();
    const auto old_parts = before.parts();
    nodes_ = earlier.nodes_;
    for (std::size_t index = nodes_.size(); index-- > 0;) {
        Node& node = nodes_[index];
        if (node.upper_child != 0) {
            ATRIUM_ASSERT(node.upper_child > index + 1 && node.upper_child < nodes_.size());
            node.bounds = nodes_[index + 1].bounds.merged(nodes_[node.upper_child].bounds);
        } else if (parts[node.part] != old_parts[node.part]) {
            node.bounds = padded(parts[node.part]->bounds);
        }
        ATRIUM_ASSERT(node.upper_child != 0 || node.bounds.contains(parts[node.part]->bounds));
    }
}

/// Parts are chunks of about one size, so the median serves.
void PartIndex::build(std::span<Node> leaves)
{
    if (leaves.size() == 1) {
        nodes_.push_back(leaves.front());
        return;
    }
    Node node;
    for (const Node& leaf : leaves) {
        node.bounds.extend(leaf.bounds);
    }
    node.bounds.sizes().maxCoeff(&node.axis);
    const std::size_t index = nodes_.size();
    nodes_.push_back(node);
    const std::size_t half = leaves.size() / 2;
    std::ranges::nth_element(leaves, leaves.begin() + half, {}, [&](const Node& leaf) {
        return leaf.bounds.min()[node.axis] + leaf.bounds.max()[node.axis];
    });
    build(leaves.first(half));
    nodes_[index].upper_child = static_cast<std::uint32_t>(nodes_.size());
    build(leaves.subspan(half));
}

Visit PartIndex::descend(std::uint32_t index, const Probe& probe, const ProbeTest& test,
                         FunctionRef<Visit(std::uint32_t)> visit_part) const
{
    const Node& node = nodes_[index];
    if (!test.touches(node.bounds)) {
        return Visit::more;
    }
    if (node.upper_child == 0) {
        return visit_part(node.part);
    }
    std::array children{index + 1, node.upper_child};
    // A box that stands still may be shrinking round its centre, so it starts on its own side.
    if (probe.direction[node.axis] != 0
            ? test.descends(node.axis)
            : probe.origin[node.axis] > node.bounds.center()[node.axis]) {
        std::swap(children[0], children[1]);
    }
    return descend(children[0], probe, test, visit_part) == Visit::stop
               ? Visit::stop
               : descend(children[1], probe, test, visit_part);
}

} // namespace atrium::toolkit
