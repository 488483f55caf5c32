#include "mesh_tree.hpp"

#include <atrium/toolkit/bounds.hpp>

#include "sah_builder.hpp"

namespace atrium::bvh {
namespace {

Leaf pack(const MeshPart& part, std::span<const BuildItem> items)
{
    Leaf leaf;
    leaf.triangles.fill(Leaf::unused);
    for (std::size_t lane = 0; lane < items.size(); ++lane) {
        leaf.triangles[lane] = items[lane].id;
        const auto corners = part.corners(items[lane].id);
        for (std::size_t corner = 0; corner < 3; ++corner) {
            for (int axis = 0; axis < 3; ++axis) {
                leaf.coordinates[axis][corner][lane] = corners[corner][axis];
            }
        }
    }
    return leaf;
}

} // namespace

MeshTree::MeshTree(const MeshPart& part)
{
    std::vector<BuildItem> items;
    items.reserve(part.triangles.size());
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        items.push_back(
            {PackedBox(toolkit::padded(toolkit::bounds_of(part.corners(triangle)))), triangle});
    }
    std::vector<std::span<const BuildItem>> groups;
    nodes = build_tree(items, width, [&](std::span<const BuildItem> group) {
        groups.push_back(group);
        return static_cast<std::uint32_t>(groups.size() - 1);
    });
    leaves.reserve(groups.size());
    for (const auto& group : groups) {
        leaves.push_back(pack(part, group));
    }
}

} // namespace atrium::bvh
