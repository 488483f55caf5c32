// Builds the trees over a part's triangles and over a mesh's parts.
//
// When only a part's vertices have changed, its tree is refitted: it keeps its topology, and its
// boxes are recomputed from the leaves up. That is much faster than a build, but the tree gets
// worse as the mesh deforms, so it is built anew once its SAH cost has grown too far.
//
// Every triangle is in exactly one lane of one leaf, with the mesh's own coordinates, and inside
// the padded box that the leaf's parent has for it.

#include "mesh_tree.hpp"

#include <algorithm>
#include <atomic>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/detail/part_index.hpp>
#include <atrium/toolkit/internal/slices.hpp>

#include "large_pages.hpp"
#include "wide_tree.hpp"

namespace atrium::bvh {
namespace {

/// In leaves. Fewer would not be worth waking a thread for.
constexpr std::size_t leaves_per_job = 256;
/// A refitted tree's SAH cost may be this many times what it was when built. A lower ratio keeps
/// rays faster, and rebuilds more often.
constexpr float max_refit_cost_ratio = 1.5F;

/// The vertex indices of a leaf's entry: its base, its tip, and its partner's base.
Triangle rotated_triangle(const MeshPart& part, std::uint32_t entry)
{
    const Triangle& indices = part.triangles[TrianglePacket::triangle_of(entry)];
    const std::uint32_t base = entry >> TrianglePacket::rotation_shift;
    const std::uint32_t tip = 1U << base & 3U;
    return {indices[base], indices[tip], indices[3 - base - tip]};
}

/// Copies the corners of a leaf's triangles from the mesh, and returns their bounds.
ATRIUM_FLATTEN PackedBox fill_corners(TrianglePacket& leaf, const MeshPart& part)
{
    const Vec3* const vertices = part.vertices.data();
    // Corners go four at a time, so that they can be transposed in registers.
    std::array<std::array<Float4, TrianglePacket::pairs>, 4> corners;
    PackedBox bounds;
    ATRIUM_UNROLL(4)
    for (std::size_t lane = 0; lane < TrianglePacket::pairs; ++lane) {
        // An unused lane repeats other corners of the leaf, so it is finite and does not enlarge
        // the bounds.
        const std::uint32_t own =
            leaf.triangles[leaf.triangles[lane] == TrianglePacket::no_triangle ? 0 : lane];
        const std::uint32_t partner = leaf.triangles[lane + TrianglePacket::pairs];
        const Triangle indices = rotated_triangle(part, own);
        const Triangle others =
            rotated_triangle(part, partner == TrianglePacket::no_triangle ? own : partner);
        corners[0][lane] = to_float4(vertices[indices[0]]);
        corners[1][lane] = to_float4(vertices[indices[2]]);
        corners[2][lane] = to_float4(vertices[indices[1]]);
        corners[3][lane] = to_float4(vertices[others[1]]);
    }
    ATRIUM_UNROLL(4)
    for (std::size_t quarter = 0; quarter < 4; ++quarter) {
        const auto& [a, b, c, d] = corners[quarter];
        bounds.extend({simd::min(simd::min(a, b), simd::min(c, d)),
                       simd::max(simd::max(a, b), simd::max(c, d))});
        const std::array<Float4, 4> rows = simd::transposed(corners[quarter]);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            simd::store(&leaf.coordinates[axis][quarter * TrianglePacket::pairs], rows[axis]);
        }
    }
    return bounds;
}

/// Whether each pair in a leaf still shares its edge. Vertices that only coincided may have moved
/// apart.
ATRIUM_FLATTEN bool pairs_share_edges(const TrianglePacket& leaf, const MeshPart& part)
{
    const auto same = [&](std::uint32_t a, std::uint32_t b) {
        return a == b || part.vertices[a] == part.vertices[b];
    };
    for (std::size_t lane = 0; lane < TrianglePacket::pairs; ++lane) {
        if (const std::uint32_t partner = leaf.triangles[lane + TrianglePacket::pairs];
            partner != TrianglePacket::no_triangle) {
            const Triangle own = rotated_triangle(part, leaf.triangles[lane]);
            const Triangle other = rotated_triangle(part, partner);
            if (!same(own[0], other[2]) || !same(own[2], other[0])) {
                return false;
            }
        }
    }
    return true;
}

/// The SAH cost: how many boxes a random line through the root is expected to meet.
float sah_cost(const std::vector<Node>& nodes)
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
#ifndef NDEBUG
    check_invariants(part);
#endif
}

void MeshTree::build(const MeshPart& part, Workers& workers)
{
    std::vector<BuildItem> items = pair_triangles(part, workers);
    const auto expect = [&](std::size_t count) { leaves = large_array<TrianglePacket>(count); };
    const auto take = [&](std::uint32_t index, std::span<const BuildItem> pairs) {
        TrianglePacket& leaf = leaves[index];
        leaf.triangles.fill(TrianglePacket::no_triangle);
        for (std::size_t lane = 0; const BuildItem& item : pairs) {
            leaf.triangles[lane] = item.first();
            leaf.triangles[lane++ + TrianglePacket::pairs] = item.second();
        }
        fill_corners(leaf, part);
    };
    nodes = wide_tree(items, TrianglePacket::pairs, &workers, {expect, take});
    built_cost_ = sah_cost(nodes);
}

bool MeshTree::refit_from(const MeshTree& earlier, const MeshPart& part, Workers& workers)
{
    leaves = large_array<TrianglePacket>(earlier.leaves.size());
    std::vector<PackedBox> bounds(leaves.size());
    std::atomic<bool> torn = false;
    toolkit::share_slices(workers, leaves.size(), leaves_per_job,
                          [&](std::size_t first, std::size_t end) {
                              for (std::size_t index = first; index < end; ++index) {
                                  leaves[index].triangles = earlier.leaves[index].triangles;
                                  bounds[index] = fill_corners(leaves[index], part).padded();
                                  if (!pairs_share_edges(leaves[index], part)) {
                                      torn = true;
                                  }
                              }
                          });
    if (torn) {
        return false;
    }
    reserve_large(nodes, earlier.nodes.size());
    nodes = earlier.nodes;
    refit(nodes, [&](std::uint32_t leaf) { return bounds[leaf].unpacked(); });
    built_cost_ = earlier.built_cost_;
    return sah_cost(nodes) <= max_refit_cost_ratio * built_cost_;
}

void MeshTree::check_invariants(const MeshPart& part) const
{
    std::vector<int> uses(part.triangles.size());
    const std::size_t found = check_tree(nodes, [&](std::uint32_t index, const Box& box) {
        const TrianglePacket& leaf = leaves[index];
        for (std::size_t lane = 0; lane < width; ++lane) {
            if (leaf.triangles[lane] != TrianglePacket::no_triangle) {
                const std::uint32_t triangle = TrianglePacket::triangle_of(leaf.triangles[lane]);
                ATRIUM_ASSERT(leaf.corners(lane) == part.corners(triangle));
                ATRIUM_ASSERT(box.contains(toolkit::bounds_of(part.corners(triangle))));
                ++uses[triangle];
            }
        }
    });
    ATRIUM_ASSERT(found == leaves.size());
    ATRIUM_ASSERT(std::ranges::count(uses, 1) == std::ssize(uses));
}

PartTree::PartTree(const Mesh& mesh)
{
    if (mesh.parts().size() > 1) {
        std::vector<BuildItem> items;
        items.reserve(mesh.parts().size());
        for (const auto& part : mesh.parts()) {
            items.emplace_back(PackedBox::of(part->bounds).padded(), items.size());
        }
        nodes = instance_tree(items, nullptr);
    }
#ifndef NDEBUG
    check_invariants(mesh);
#endif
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
#ifndef NDEBUG
    check_invariants(mesh);
#endif
}

void PartTree::check_invariants(const Mesh& mesh) const
{
    const auto parts = mesh.parts();
    ATRIUM_ASSERT(nodes.empty() == (parts.size() <= 1));
    if (!nodes.empty()) {
        const std::size_t found = check_tree(nodes, [&](std::uint32_t part, const Box& box) {
            ATRIUM_ASSERT(part < parts.size() && box.contains(parts[part]->bounds));
        });
        ATRIUM_ASSERT(found == parts.size());
    }
}

} // namespace atrium::bvh
