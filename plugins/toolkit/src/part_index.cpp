#include <atrium/toolkit/detail/part_index.hpp>

#include <numeric>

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
    if (mesh.parts().size() > 1) {
        std::vector<std::uint32_t> parts(mesh.parts().size());
        std::iota(parts.begin(), parts.end(), 0);
        nodes_.reserve(2 * parts.size() - 1);
        build(mesh, parts);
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
            node.bounds = nodes_[index + 1].bounds.merged(nodes_[node.upper_child].bounds);
        } else if (parts[node.part] != old_parts[node.part]) {
            node.bounds = padded(parts[node.part]->bounds);
        }
    }
}

/// Parts are chunks of about one size, so the median serves.
void PartIndex::build(const Mesh& mesh, std::span<std::uint32_t> parts)
{
    const auto meshes = mesh.parts();
    Node node{.bounds = {}, .part = parts.front()};
    for (const std::uint32_t part : parts) {
        node.bounds.extend(padded(meshes[part]->bounds));
    }
    node.bounds.sizes().maxCoeff(&node.axis);
    const std::size_t index = nodes_.size();
    nodes_.push_back(node);
    if (parts.size() == 1) {
        return;
    }
    const std::size_t half = parts.size() / 2;
    std::ranges::nth_element(parts, parts.begin() + half, {}, [&](std::uint32_t part) {
        return meshes[part]->bounds.center()[node.axis];
    });
    build(mesh, parts.first(half));
    nodes_[index].upper_child = static_cast<std::uint32_t>(nodes_.size());
    build(mesh, parts.subspan(half));
}

Visit PartIndex::descend(std::uint32_t index, const ProbeTest& test,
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
    if (test.descends(node.axis)) {
        std::swap(children[0], children[1]);
    }
    return descend(children[0], test, visit_part) == Visit::stop
               ? Visit::stop
               : descend(children[1], test, visit_part);
}

} // namespace atrium::toolkit
