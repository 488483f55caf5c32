// The BVH's Traversal: the candidates for a probe, for a nearest point (nearest-inl.hpp), and for
// pairs that may touch (tree_pairs-inl.hpp).

#include "routines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "searches.cpp"
#include <hwy/foreach_target.h>

#include "nearest-inl.hpp"
#include "tree_pairs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// Visits the leaves that a box at rest overlaps. Their order does not matter, so it goes breadth
/// first, in a loop whose iterations neither branch nor depend on each other. When its queue is
/// full, it recurses on the nodes that are left.
template <class Visitor>
HWY_NOINLINE Visit visit_overlaps(const Node* nodes, std::uint32_t root, const Probe& probe,
                                  const Visitor& visit_leaf)
{
    constexpr std::size_t room = 48;
    std::array<std::uint32_t, room + width> inner;
    std::array<std::uint32_t, room + width> leaves;
    inner[0] = root;
    std::size_t next = 0;
    std::size_t queued = 1;
    std::size_t found = 0;
    const BoxTest boxes(probe.origin, Vec3::Zero(), probe.half_size);
    const Slabs slabs = boxes.broadcast();
    for (; next < queued && queued + found <= room; ++next) {
        toolkit::count_node(probe);
        const Node& node = nodes[inner[next]];
        const auto [more, ends] =
            split_children(node, slabs.intersect(node.planes, 0), &inner[queued], &leaves[found]);
        queued += more;
        found += ends;
    }
    for (const std::uint32_t leaf : std::span(leaves).first(found)) {
        if (visit_leaf(index_of(leaf), boxes) == Visit::stop) {
            return Visit::stop;
        }
    }
    for (; next < queued; ++next) {
        if (visit_overlaps(nodes, inner[next], probe, visit_leaf) == Visit::stop) {
            return Visit::stop;
        }
    }
    return Visit::more;
}

/// Traverses a tree for a probe that its visitor may shrink.
template <class Visitor>
HWY_INLINE Visit traverse_probe(const Node* nodes, const Probe& probe, const Visitor& visit_leaf)
{
    if (probe.direction == Vec3::Zero() && probe.wanted == nullptr) {
        return visit_overlaps(nodes, 0, probe, visit_leaf);
    }
    Vec3 half_size = probe.half_size;
    BoxTest boxes(probe.origin, probe.direction, half_size);
    const auto test = [&](const Node& node, Row& distances) HWY_ATTR {
        toolkit::count_node(probe);
        const SlabHits slab_hits = boxes.broadcast().intersect(node.planes, probe.limit);
        slab_hits.enter.store(distances.data());
        LaneMask touched = slab_hits.touched();
        for (LaneMask left = probe.wanted != nullptr ? touched : 0; left != 0;) {
            const std::size_t lane = take_first(left);
            touched &= ~(static_cast<LaneMask>(!(*probe.wanted)(node.box(lane))) << lane);
        }
        return touched;
    };
    return traverse(nodes, probe.limit, test, [&](std::uint32_t index) HWY_ATTR {
        const Visit state = visit_leaf(index, boxes);
        if (probe.half_size != half_size) {
            half_size = probe.half_size;
            boxes.start_at(to_float4(probe.origin), to_float4(half_size));
        }
        return state;
    });
}

HWY_FLATTEN Visit objects(const Trees& trees, const Probe& probe, Traversal::ObjectVisitor visit)
{
    return traverse_probe(trees.top->data(), probe,
                          [&](std::uint32_t slot, const BoxTest& /*boxes*/)
                              HWY_ATTR { return visit(trees.instances.object(slot)); });
}

HWY_NOINLINE HWY_FLATTEN Visit triangles_of_part(const MeshTree& tree, std::uint32_t part,
                                                 const Probe& probe,
                                                 Traversal::TriangleVisitor visit)
{
    return traverse_probe(
        tree.nodes.data(), probe, [&](std::uint32_t index, const BoxTest& boxes) HWY_ATTR {
            const TrianglePacket& leaf = tree.leaves[index];
            const SlabHits slab_hits =
                boxes.broadcast().intersect(triangle_bounds(leaf), probe.limit);
            std::array<std::uint32_t, width> found;
            std::size_t count = 0;
            for (LaneMask near = slab_hits.touched() & used_lanes(leaf); near != 0;) {
                found[count++] = TrianglePacket::triangle_of(leaf.triangles[take_first(near)]);
            }
            return count == 0 ? Visit::more : visit(part, {found.data(), count});
        });
}

HWY_FLATTEN Visit triangles(const Instances::Shape& shape, const Probe& probe,
                            Traversal::TriangleVisitor visit)
{
    const auto each = [&](std::uint32_t part, const BoxTest& /*boxes*/ = {}) HWY_ATTR {
        return triangles_of_part(*shape.parts[part]->tree, part, probe, visit);
    };
    return shape.index.nodes.empty() ? each(0)
                                     : traverse_probe(shape.index.nodes.data(), probe, each);
}

HWY_NOINLINE HWY_FLATTEN Visit packets_of_part(const MeshTree& tree, std::uint32_t part,
                                               const Probe& probe, Traversal::PacketVisitor visit)
{
    return traverse_probe(tree.nodes.data(), probe,
                          [&](std::uint32_t index, const BoxTest& /*boxes*/)
                              HWY_ATTR { return visit(part, tree.leaves[index]); });
}

HWY_FLATTEN Visit packets(const Instances::Shape& shape, const Probe& probe,
                          Traversal::PacketVisitor visit)
{
    const auto each = [&](std::uint32_t part, const BoxTest& /*boxes*/ = {}) HWY_ATTR {
        return packets_of_part(*shape.parts[part]->tree, part, probe, visit);
    };
    return shape.index.nodes.empty() ? each(0)
                                     : traverse_probe(shape.index.nodes.data(), probe, each);
}

HWY_FLATTEN Visit object_pairs(const Trees& trees, Traversal::ObjectPairVisitor visit)
{
    return ObjectPairs(trees, visit).search();
}

HWY_FLATTEN Visit triangle_pairs(const Trees& trees, const Object& a, const Object& b, float margin,
                                 Traversal::TrianglePairVisitor visit)
{
    return TrianglePairs(trees, a, b, margin, visit).search();
}

SearchRoutines search_routines()
{
    return {objects, triangles, packets, nearest, nearest_objects, object_pairs, triangle_pairs};
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::bvh {

HWY_EXPORT(search_routines);

SearchRoutines SearchRoutines::best()
{
    return HWY_DYNAMIC_DISPATCH(search_routines)();
}

} // namespace atrium::bvh
#endif
