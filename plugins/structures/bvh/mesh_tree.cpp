// Builds the trees over a part's triangles and over a mesh's parts.
//
// When only a part's vertices have changed, its tree is refitted: it keeps its topology, and its
// boxes are recomputed from the leaves up. That is much faster than a build, but the tree gets
// worse as the mesh deforms, so it is built anew once its SAH cost has grown too far.
//
// Every triangle is in a lane of a leaf, with the mesh's own coordinates, and inside the padded box
// that the leaf's parent has for it. One that split_clipping.cpp has cut is in several leaves,
// whose boxes cover it together. A refit gives each of those the whole triangle's bounds again, so
// a mesh that deforms is not cut when it is built anew.

#include "mesh_tree.hpp"

#include <algorithm>
#include <cstring>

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

/// The vertex for each column of a leaf's coordinates.
using LeafCorners = std::array<std::uint32_t, 2 * width>;

LeafCorners corners_of_leaf(const TrianglePacket& leaf, const MeshPart& part)
{
    LeafCorners corners;
    for (std::size_t lane = 0; lane < TrianglePacket::pairs; ++lane) {
        // An unused lane repeats other corners of the leaf, so it is finite and does not enlarge
        // the bounds.
        const std::size_t own = leaf.triangles[lane] == TrianglePacket::no_triangle ? 0 : lane;
        const auto four = corners_of_pair(part, leaf.triangles[own],
                                          leaf.triangles[lane + TrianglePacket::pairs]);
        for (std::size_t quarter = 0; quarter < 4; ++quarter) {
            corners[quarter * TrianglePacket::pairs + lane] = four[quarter];
        }
    }
    return corners;
}

/// Copies the corners of a leaf's triangles from the mesh, and returns their bounds.
ATRIUM_FLATTEN PackedBox fill_corners(TrianglePacket& leaf, const LeafCorners& corners,
                                      const Vec3* vertices)
{
    PackedBox bounds;
    // Corners go four at a time, so that they can be transposed in registers.
    ATRIUM_UNROLL(4)
    for (std::size_t quarter = 0; quarter < 4; ++quarter) {
        const auto corner = [&](std::size_t lane) {
            return to_float4(vertices[corners[quarter * TrianglePacket::pairs + lane]]);
        };
        const std::array four{corner(0), corner(1), corner(2), corner(3)};
        const auto& [a, b, c, d] = four;
        bounds.extend({simd::min(simd::min(a, b), simd::min(c, d)),
                       simd::max(simd::max(a, b), simd::max(c, d))});
        const std::array<Float4, 4> rows = simd::transposed(four);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            simd::store(&leaf.coordinates[axis][quarter * TrianglePacket::pairs], rows[axis]);
        }
    }
    return bounds;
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

std::array<std::uint32_t, 4> corners_of_pair(const MeshPart& part, std::uint32_t first,
                                             std::uint32_t second)
{
    const Triangle own = rotated_triangle(part, first);
    const Triangle other =
        rotated_triangle(part, second == TrianglePacket::no_triangle ? first : second);
    return {own[0], own[2], own[1], other[1]};
}

bool have_same_triangles(const MeshPart& one, const MeshPart& other)
{
    // Comparing the vectors would call memcmp for each triangle.
    return one.triangles.size() == other.triangles.size() &&
           std::memcmp(one.triangles.data(), other.triangles.data(),
                       one.triangles.size() * sizeof(Triangle)) == 0;
}

/// What every refit of one topology would otherwise look up in the mesh's triangles.
struct MeshTree::RefitPlan {
    RefitPlan(std::span<const TrianglePacket> packets, const MeshPart& part)
    {
        corners.reserve(packets.size());
        for (const TrianglePacket& leaf : packets) {
            const LeafCorners& own = corners.emplace_back(corners_of_leaf(leaf, part));
            for (std::size_t lane = TrianglePacket::pairs; lane < width; ++lane) {
                if (leaf.triangles[lane] != TrianglePacket::no_triangle) {
                    const Triangle partner = rotated_triangle(part, leaf.triangles[lane]);
                    weld(partner[0], own[lane]);
                    weld(partner[2], own[lane - TrianglePacket::pairs]);
                }
            }
        }
        welds.shrink_to_fit();
    }

    void weld(std::uint32_t a, std::uint32_t b)
    {
        if (a != b) {
            welds.emplace_back(a, b);
        }
    }

    /// Whether each pair still shares its edge.
    [[nodiscard]] bool fits(const MeshPart& part) const
    {
        return std::ranges::all_of(welds, [&](const auto& two) {
            return part.vertices[two.first] == part.vertices[two.second];
        });
    }

    std::vector<LeafCorners> corners;
    /// Vertices that a pair takes for one, since they coincided.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> welds;
};

MeshTree::MeshTree(const MeshPart& part, const MeshTree* earlier, Workers& workers)
{
    if (earlier == nullptr || !refit_from(*earlier, part, workers)) {
        build(part, earlier == nullptr, workers);
    }
#ifndef NDEBUG
    check_invariants(part);
#endif
}

std::size_t MeshTree::bytes() const
{
    const auto bytes_of = [](const auto& items) { return items.capacity() * sizeof(items[0]); };
    return bytes_of(nodes) + bytes_of(leaves) +
           (plan_ ? bytes_of(plan_->corners) + bytes_of(plan_->welds) : 0);
}

void MeshTree::build(const MeshPart& part, bool may_clip, Workers& workers)
{
    std::vector<BuildItem> items = pair_triangles(part, workers);
    if (may_clip) {
        clip_large_pairs(part, items);
    }
    const auto expect = [&](std::size_t count) { leaves = large_array<TrianglePacket>(count); };
    const auto take = [&](std::uint32_t index, std::span<const BuildItem> pairs) {
        TrianglePacket& leaf = leaves[index];
        leaf.triangles.fill(TrianglePacket::no_triangle);
        for (std::size_t lane = 0; const BuildItem& item : pairs) {
            // Two pieces of one pair may have come together again.
            if (std::ranges::count(std::span(leaf.triangles).first(lane), item.first()) == 0) {
                leaf.triangles[lane] = item.first();
                leaf.triangles[lane++ + TrianglePacket::pairs] = item.second();
            }
        }
        fill_corners(leaf, corners_of_leaf(leaf, part), part.vertices.data());
    };
    nodes = wide_tree(items, TrianglePacket::pairs, &workers, {expect, take});
    built_cost_ = sah_cost(nodes);
    plan_ = nullptr;
}

bool MeshTree::refit_from(const MeshTree& earlier, const MeshPart& part, Workers& workers)
{
    plan_ = earlier.plan_ ? earlier.plan_ : std::make_shared<const RefitPlan>(earlier.leaves, part);
    if (!plan_->fits(part)) {
        return false;
    }
    leaves = large_array<TrianglePacket>(earlier.leaves.size());
    std::vector<PackedBox> bounds(leaves.size());
    toolkit::share_slices(
        workers, leaves.size(), leaves_per_job, [&](std::size_t first, std::size_t end) {
            for (std::size_t index = first; index < end; ++index) {
                leaves[index].triangles = earlier.leaves[index].triangles;
                bounds[index] =
                    fill_corners(leaves[index], plan_->corners[index], part.vertices.data())
                        .padded();
            }
        });
    reserve_large(nodes, earlier.nodes.size());
    nodes = earlier.nodes;
    refit(nodes, [&](std::uint32_t leaf) { return bounds[leaf].unpacked(); });
    built_cost_ = earlier.built_cost_;
    return sah_cost(nodes) <= max_refit_cost_ratio * built_cost_;
}

void MeshTree::check_invariants(const MeshPart& part) const
{
    std::vector<Box> covered(part.triangles.size());
    const std::size_t found = check_tree(nodes, [&](std::uint32_t index, const Box& box) {
        const TrianglePacket& leaf = leaves[index];
        for (std::size_t lane = 0; lane < width; ++lane) {
            if (leaf.triangles[lane] != TrianglePacket::no_triangle) {
                const std::uint32_t triangle = TrianglePacket::triangle_of(leaf.triangles[lane]);
                ATRIUM_ASSERT(leaf.corners(lane) == part.corners(triangle));
                covered[triangle].extend(box);
            }
        }
    });
    ATRIUM_ASSERT(found == leaves.size());
    for (std::uint32_t triangle = 0; triangle < covered.size(); ++triangle) {
        ATRIUM_ASSERT(covered[triangle].contains(toolkit::bounds_of(part.corners(triangle))));
    }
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
