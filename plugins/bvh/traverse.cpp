#include "traverse.hpp"

#include <bit>

#include <atrium/toolkit/search.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "traverse.cpp"
#include <hwy/foreach_target.h>

#include "wide_tests-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

HWY_INLINE std::size_t take_first(LaneSet& set)
{
    const auto lane = static_cast<std::size_t>(std::countr_zero(set));
    set &= set - 1;
    return lane;
}

/// Children that are still to be visited. Each is kept below its distance's bits, which order like
/// the distance because that is never negative.
class Stack {
public:
    /// Pushes all of the touched children but the nearest, and returns that.
    HWY_INLINE std::uint32_t choose(const Node& node, LaneSet touched, const Row& distances)
    {
        const std::size_t first = take_first(touched);
        if (touched == 0) {
            return node.children[first];
        }
        const auto entry = [&](std::size_t lane) {
            return std::uint64_t{std::bit_cast<std::uint32_t>(distances[lane])} << 32U |
                   node.children[lane];
        };
        // An insertion sort whose comparisons are not branches, since they cannot be predicted.
        const std::size_t bottom = size_;
        std::uint64_t nearest = entry(first);
        do {
            std::uint64_t next = entry(take_first(touched));
            for (std::size_t i = bottom; i < size_; ++i) {
                order(next, entries_[i]);
            }
            order(nearest, next);
            entries_[size_++] = next;
        } while (touched != 0);
        return static_cast<std::uint32_t>(nearest);
    }

    /// The next child within `limit`, or no_child.
    HWY_INLINE std::uint32_t pop(float limit)
    {
        while (size_ > 0) {
            const std::uint64_t entry = entries_[--size_];
            if (std::bit_cast<float>(static_cast<std::uint32_t>(entry >> 32U)) <= limit) {
                return static_cast<std::uint32_t>(entry);
            }
        }
        return no_child;
    }

private:
    static HWY_INLINE void order(std::uint64_t& lower, std::uint64_t& higher)
    {
        const std::uint64_t difference =
            (lower ^ higher) & -static_cast<std::uint64_t>(higher < lower);
        lower ^= difference;
        higher ^= difference;
    }

    std::size_t size_ = 0;
    std::array<std::uint64_t, (width - 1) * max_depth> entries_;
};

/// Visits the leaves that `test(node, distances)` lets through, near to far, until `limit`, which
/// `visit_leaf` may lower.
template <class Test, class Visitor>
HWY_INLINE Visit walk(const Node* nodes, const float& limit, const Test& test,
                      const Visitor& visit_leaf)
{
    Stack stack;
    std::uint32_t current = 0;
    do {
        if ((current & leaf_bit) == 0) {
            Row distances;
            if (const LaneSet touched = test(nodes[current], distances)) {
                current = stack.choose(nodes[current], touched, distances);
                continue;
            }
        } else if (visit_leaf(current & ~leaf_bit) == Visit::stop) {
            return Visit::stop;
        }
        current = stack.pop(limit);
    } while (current != no_child);
    return Visit::more;
}

/// Walks a tree for a ray whose limit is a collector's.
template <class Visitor>
HWY_INLINE Visit walk_ray(const Node* nodes, const BoxTest& boxes, const float& limit,
                          const Visitor& visit_leaf)
{
    const auto test = [&](const Node& node, Row& distances)
                          HWY_ATTR { return boxes(node.planes, limit, distances); };
    return walk(nodes, limit, test, visit_leaf);
}

template <class Collector>
HWY_INLINE Visit trace_part(const MeshTree& tree, toolkit::TriangleRef which,
                            const toolkit::LocalRay& ray, const BoxTest& boxes,
                            Collector& collector)
{
    const Leaf* leaves = tree.leaves.data();
    return walk_ray(tree.nodes.data(), boxes, collector.limit, [&](std::uint32_t index) HWY_ATTR {
        const Leaf& leaf = leaves[index];
        for (LaneSet near = near_line(leaf, ray) & used_lanes(leaf); near != 0;) {
            const std::size_t lane = take_first(near);
            which.triangle = leaf.triangles[lane];
            const auto contact =
                toolkit::Contact::find(ray, which, leaf.triangle_at(lane), collector.limit);
            if (contact && collector.take(*contact) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    });
}

struct Trace {
    template <class Collector>
    void operator()(const Ray& ray, const toolkit::WorldRay& world, Collector& collector) const
    {
        const BoxTest boxes(ray.origin, world.direction.cast<float>(), Vec3::Zero());
        walk_ray(trees.top->data(), boxes, collector.limit, [&](std::uint32_t slot) HWY_ATTR {
            const Object& object = trees.instances.object(slot);
            if (!toolkit::sees(ray.layers, ray.ignore, object)) {
                return Visit::more;
            }
            const auto local = toolkit::LocalRay::in(object, world.origin, world.direction);
            const Probe probe{local.rounded_origin, local.direction.cast<float>(), collector.limit};
            const BoxTest local_boxes(probe.origin, probe.direction, Vec3::Zero());
            const auto& shape = trees.instances.shape(slot);
            return shape.index.visit(probe, [&](std::uint32_t index) HWY_ATTR {
                const auto& part = *shape.parts[index];
                return trace_part(part.tree, {&object, part.mesh.get(), index}, local, local_boxes,
                                  collector);
            });
        });
    }

    const Trees& trees;
};

HWY_FLATTEN void closest(const Trees& trees, std::span<const Ray> rays, std::span<Hit> hits)
{
    toolkit::closest_hits(rays, hits, Trace{trees});
}

HWY_FLATTEN void any(const Trees& trees, std::span<const Ray> rays, std::span<bool> blocked)
{
    toolkit::any_hits(rays, blocked, Trace{trees});
}

HWY_FLATTEN std::span<const Hit> all(const Trees& trees, const Ray& ray,
                                     toolkit::AllContacts& scratch)
{
    return toolkit::all_hits(ray, scratch, Trace{trees});
}

/// Walks a tree for a probe that its visitor may shrink.
template <class Visitor>
HWY_INLINE Visit walk_probe(const Node* nodes, const Probe& probe, const Visitor& visit_leaf)
{
    Vec3 half_size = probe.half_size;
    BoxTest boxes(probe.origin, probe.direction, half_size);
    const auto test = [&](const Node& node, Row& distances) HWY_ATTR {
        LaneSet touched = boxes(node.planes, probe.limit, distances);
        for (LaneSet left = probe.wanted != nullptr ? touched : 0; left != 0;) {
            const std::size_t lane = take_first(left);
            touched &= ~(static_cast<LaneSet>(!(*probe.wanted)(node.box(lane))) << lane);
        }
        return touched;
    };
    return walk(nodes, probe.limit, test, [&](std::uint32_t index) HWY_ATTR {
        const Visit state = visit_leaf(index, boxes);
        if (probe.half_size != half_size) {
            half_size = probe.half_size;
            boxes = BoxTest(probe.origin, probe.direction, half_size);
        }
        return state;
    });
}

HWY_FLATTEN Visit objects(const Trees& trees, const Probe& probe, Traversal::ObjectVisitor visit)
{
    return walk_probe(trees.top->data(), probe,
                      [&](std::uint32_t slot, const BoxTest& /*boxes*/)
                          HWY_ATTR { return visit(trees.instances.object(slot)); });
}

HWY_FLATTEN Visit triangles(const MeshTree& tree, std::uint32_t part, const Probe& probe,
                            Traversal::TriangleVisitor visit)
{
    return walk_probe(
        tree.nodes.data(), probe, [&](std::uint32_t index, const BoxTest& boxes) HWY_ATTR {
            const Leaf& leaf = tree.leaves[index];
            alignas(sizeof(Row)) std::array<Row, 6> planes;
            triangle_bounds(leaf, planes);
            Row distances;
            std::array<std::uint32_t, width> found;
            std::size_t count = 0;
            for (LaneSet near = boxes(planes, probe.limit, distances) & used_lanes(leaf);
                 near != 0;) {
                found[count++] = leaf.triangles[take_first(near)];
            }
            return count == 0 ? Visit::more : visit(part, {found.data(), count});
        });
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::bvh {

HWY_EXPORT(closest);
HWY_EXPORT(any);
HWY_EXPORT(all);
HWY_EXPORT(objects);
HWY_EXPORT(triangles);

void trace_closest(const Trees& trees, std::span<const Ray> rays, std::span<Hit> hits)
{
    HWY_DYNAMIC_DISPATCH(closest)(trees, rays, hits);
}

void trace_any(const Trees& trees, std::span<const Ray> rays, std::span<bool> blocked)
{
    HWY_DYNAMIC_DISPATCH(any)(trees, rays, blocked);
}

std::span<const Hit> trace_all(const Trees& trees, const Ray& ray, toolkit::AllContacts& scratch)
{
    return HWY_DYNAMIC_DISPATCH(all)(trees, ray, scratch);
}

Visit probe_objects(const Trees& trees, const Probe& probe, Traversal::ObjectVisitor visit)
{
    return HWY_DYNAMIC_DISPATCH(objects)(trees, probe, visit);
}

Visit probe_triangles(const MeshTree& tree, std::uint32_t part, const Probe& probe,
                      Traversal::TriangleVisitor visit)
{
    return HWY_DYNAMIC_DISPATCH(triangles)(tree, part, probe, visit);
}

} // namespace atrium::bvh
#endif
