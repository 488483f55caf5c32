#include "mesh_tree.hpp"

#include <atomic>

#include <atrium/toolkit/part_index.hpp>
#include <atrium/toolkit/slices.hpp>

#include "triangle_pairs.hpp"
#include "wide_tree.hpp"

namespace atrium::bvh {
namespace {

constexpr std::size_t leaves_a_job = 1024;
/// A refitted tree may cost this many times what it did when it was built.
constexpr float tolerable_cost = 1.5F;

/// Gives a leaf's triangles their corners. False if two no longer share their edge.
bool fill_corners(Leaf& leaf, const MeshPart& part, PackedBox& bounds)
{
    const auto corner = [&](std::uint32_t turned, std::uint32_t step) -> const Vec3& {
        const std::uint32_t at = (turned >> turn_shift) + step;
        return part.vertices[part.triangles[triangle_of(turned)][at < 3 ? at : at - 3]];
    };
    const auto put = [&](std::size_t at, const Vec3& point) {
        for (int axis = 0; axis < 3; ++axis) {
            leaf.coordinates[axis][at] = point[axis];
        }
        bounds.extend({axes_of(point), axes_of(point)});
    };
    bool joined = true;
    for (std::size_t lane = 0; lane < Leaf::pairs; ++lane) {
        // An unused lane repeats corners of the leaf's, so it is finite and adds to no bounds.
        const std::uint32_t own = leaf.triangles[leaf.triangles[lane] == no_triangle ? 0 : lane];
        const std::uint32_t partner = leaf.triangles[lane + Leaf::pairs];
        const bool is_paired = partner != no_triangle;
        put(Leaf::bases + lane, corner(own, 0));
        put(Leaf::tips + lane, corner(own, 1));
        put(Leaf::bases + lane + Leaf::pairs, corner(own, 2));
        put(Leaf::tips + lane + Leaf::pairs, corner(is_paired ? partner : own, 1));
        joined = joined && (!is_paired || (corner(partner, 0) == corner(own, 2) &&
                                           corner(partner, 2) == corner(own, 0)));
    }
    return joined;
}

/// How many boxes a random line through the whole meets.
float cost_of(const std::vector<Node>& nodes)
{
    using Lanes = Eigen::Map<const Eigen::Array<float, width, 1>>;
    double area = 0;
    for (const Node& node : nodes) {
        const auto size = [&](int axis) {
            return (Lanes(node.planes[2 * axis + 1].data()) - Lanes(node.planes[2 * axis].data()))
                .max(0.0F)
                .eval();
        };
        area += (size(0) * size(1) + size(2) * (size(0) + size(1))).sum();
    }
    return static_cast<float>(area) / toolkit::half_area(nodes.front().bounds());
}

} // namespace

MeshTree::MeshTree(const MeshPart& part, const MeshTree* earlier, Workers& workers)
{
    if (earlier == nullptr || !refit_from(*earlier, part, workers)) {
        build(part, workers);
    }
}

void MeshTree::build(const MeshPart& part, Workers& workers)
{
    std::vector<BuildItem> items = pair_triangles(part, workers);
    WideTree tree = wide_tree(items, Leaf::pairs, &workers);
    nodes = std::move(tree.nodes);
    leaves = std::vector<Leaf>(tree.leaves.size());
    toolkit::share_slices(
        workers, leaves.size(), leaves_a_job, [&](std::size_t first, std::size_t end) {
            for (std::size_t index = first; index < end; ++index) {
                Leaf& leaf = leaves[index];
                leaf.triangles.fill(no_triangle);
                for (std::size_t lane = 0; const BuildItem& item : tree.leaves[index]) {
                    leaf.triangles[lane] = item.first();
                    leaf.triangles[lane++ + Leaf::pairs] = item.second();
                }
                PackedBox unused;
                fill_corners(leaf, part, unused);
            }
        });
    built_cost_ = cost_of(nodes);
}

bool MeshTree::refit_from(const MeshTree& earlier, const MeshPart& part, Workers& workers)
{
    leaves = std::vector<Leaf>(earlier.leaves.size());
    std::vector<PackedBox> bounds(leaves.size());
    std::atomic<bool> torn = false;
    toolkit::share_slices(workers, leaves.size(), leaves_a_job,
                          [&](std::size_t first, std::size_t end) {
                              for (std::size_t index = first; index < end; ++index) {
                                  leaves[index].triangles = earlier.leaves[index].triangles;
                                  PackedBox box;
                                  if (!fill_corners(leaves[index], part, box)) {
                                      torn = true;
                                  }
                                  bounds[index] = box.padded();
                              }
                          });
    if (torn) {
        return false;
    }
    nodes = earlier.nodes;
    refit(nodes, [&](std::uint32_t leaf) { return bounds[leaf].unpacked(); });
    built_cost_ = earlier.built_cost_;
    return cost_of(nodes) <= tolerable_cost * built_cost_;
}

PartTree::PartTree(const Mesh& mesh)
{
    if (mesh.parts().size() > 1) {
        std::vector<BuildItem> items;
        items.reserve(mesh.parts().size());
        for (const auto& part : mesh.parts()) {
            items.emplace_back(PackedBox::of(part->bounds).padded(), items.size());
        }
        nodes = portal_tree(items, nullptr);
    }
}

PartTree::PartTree(const Mesh& mesh, const Mesh& before, const PartTree& earlier)
{
    if (!toolkit::few_parts_differ(mesh, before)) {
        *this = PartTree(mesh);
        return;
    }
    nodes = earlier.nodes;
    const auto parts = mesh.parts();
    refit(nodes, [&](std::uint32_t part) {
        return PackedBox::of(parts[part]->bounds).padded().unpacked();
    });
}

} // namespace atrium::bvh
