#include "hierarchy.hpp"

#include <algorithm>

namespace atrium::importers::gltf {
namespace {

Eigen::Affine3d local_transform(const Item& node)
{
    if (!node.find("matrix")) {
        return trs(node.numbers_or("translation", Eigen::Vector3d::Zero()),
                   node.numbers_or("rotation", Eigen::Vector4d::UnitW()),
                   node.numbers_or("scale", Eigen::Vector3d::Ones()));
    }
    const Eigen::VectorXd columns = node.numbers_or("matrix", Eigen::VectorXd::Zero(16));
    Eigen::Affine3d transform(Eigen::Matrix4d(columns.data()));
    if (!transform.matrix().row(3).isApprox(Eigen::RowVector4d::UnitW(), 1e-3)) {
        node.at("matrix").fail(
            "must list its columns in turn, and its last row must be 0, 0, 0, 1");
    }
    transform.makeAffine();
    return transform;
}

/// The scene that the file names, or else its first.
std::optional<Item> default_scene(const Item& root)
{
    if (const auto index = root.find("scene")) {
        return index->element_of("scenes");
    }
    const std::vector<Item> scenes = root.list("scenes");
    return scenes.empty() ? std::nullopt : std::optional(scenes.front());
}

void link_parents(std::vector<Hierarchy::Node>& nodes)
{
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        for (const Item& child : nodes[index].item.list("children")) {
            Hierarchy::Node& node = nodes[child.index_in("nodes")];
            if (node.parent) {
                node.item.fail("is a child more than once, but nodes must form trees");
            }
            node.parent = index;
        }
    }
}

/// Walks depth first from the roots. No node has two parents, so it misses those on or below a
/// cycle, and meets each of the others once.
std::vector<std::uint32_t> parents_first(const std::vector<Hierarchy::Node>& nodes)
{
    std::vector<std::uint32_t> pending;
    for (auto index = static_cast<std::uint32_t>(nodes.size()); index-- > 0;) {
        if (!nodes[index].parent) {
            pending.push_back(index);
        }
    }
    std::vector<std::uint32_t> order;
    std::vector<bool> reached(nodes.size());
    while (!pending.empty()) {
        order.push_back(pending.back());
        pending.pop_back();
        reached[order.back()] = true;
        std::vector<Item> children = nodes[order.back()].item.list("children");
        for (; !children.empty(); children.pop_back()) {
            pending.push_back(children.back().index_in("nodes"));
        }
    }
    if (const auto missed = std::find(reached.begin(), reached.end(), false);
        missed != reached.end()) {
        nodes[missed - reached.begin()].item.fail("has a cycle among its ancestors");
    }
    return order;
}

/// For each node, whether MSFT_lod lists it as a coarser level of another.
std::vector<bool> coarse_levels(const std::vector<Hierarchy::Node>& nodes)
{
    std::vector<bool> coarse(nodes.size());
    for (const Hierarchy::Node& node : nodes) {
        if (const auto levels = node.item.extension("MSFT_lod")) {
            for (const Item& level : levels->list("ids")) {
                coarse[level.index_in("nodes")] = true;
            }
        }
    }
    return coarse;
}

} // namespace

Eigen::Affine3d trs(const Eigen::Vector3d& translation, const Eigen::Vector4d& rotation,
                    const Eigen::Vector3d& scale)
{
    Eigen::Affine3d transform = Eigen::Affine3d::Identity();
    transform.linear() =
        Eigen::Quaterniond(rotation).normalized().toRotationMatrix() * scale.asDiagonal();
    transform.translation() = translation;
    return transform;
}

Hierarchy::Hierarchy(const Item& root)
{
    const std::optional<Item> scene = default_scene(root);
    for (const Item& item : root.list("nodes")) {
        nodes.push_back({.item = item, .in_scene = !scene});
    }
    for (const Item& index : scene ? scene->list("nodes") : std::vector<Item>()) {
        nodes[index.index_in("nodes")].in_scene = true;
    }
    link_parents(nodes);
    order = parents_first(nodes);
    std::vector<bool> coarse = coarse_levels(nodes);
    for (const std::uint32_t index : order) {
        Node& node = nodes[index];
        const auto visibility = node.item.extension("KHR_node_visibility");
        node.visible = !visibility || visibility->flag_or("visible", true);
        node.transform = local_transform(node.item);
        if (node.parent) {
            const Node& parent = nodes[*node.parent];
            node.transform = parent.transform * node.transform;
            node.visible = node.visible && parent.visible;
            node.in_scene = node.in_scene || parent.in_scene;
            coarse[index] = coarse[index] || coarse[*node.parent];
        }
        node.in_scene = node.in_scene && !coarse[index];
    }
}

} // namespace atrium::importers::gltf
