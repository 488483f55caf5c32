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
    using Storage = std::array<std::uint64_t, (width - 1) * max_depth>;

    /// The storage is apart, so that the rest can live in registers.
    explicit Stack(Storage& storage) : base_(storage.data()), top_(storage.data()) {}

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
        std::uint64_t* const bottom = top_;
        std::uint64_t nearest = entry(first);
        std::uint64_t second = entry(take_first(touched));
        order(nearest, second);
        *top_++ = second;
        while (touched != 0) {
            std::uint64_t next = entry(take_first(touched));
            for (std::uint64_t* above = bottom; above != top_; ++above) {
                order(next, *above);
            }
            order(nearest, next);
            *top_++ = next;
        }
        return static_cast<std::uint32_t>(nearest);
    }

    /// The next child within `limit`, or no_child.
    HWY_INLINE std::uint32_t pop(float limit)
    {
        while (top_ != base_) {
            const std::uint64_t entry = *--top_;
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

    const std::uint64_t* base_;
    std::uint64_t* top_;
};

/// Visits the leaves that `test(node, distances)` lets through, near to far, until `limit`, which
/// `visit_leaf` may lower.
template <class Test, class Visitor>
HWY_INLINE Visit walk(const Node* nodes, const float& limit, const Test& test,
                      const Visitor& visit_leaf)
{
    Stack::Storage storage;
    Stack stack(storage);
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

using Shape = toolkit::Instances<MeshTree>::Shape;

/// One ray on its way through both levels. What is rare or long stays out of line, so that the
/// loops over nodes have the registers to themselves.
template <class Collector>
class Tracer {
public:
    Tracer(const toolkit::WorldRay& ray, Collector& collector)
        : ray_(ray), collector_(collector),
          boxes_(ray.origin, ray.direction, Vec3::Zero(), ray.length)
    {
    }

    void trace(const Trees& trees, LayerMask layers, ObjectId ignore)
    {
        const auto test = [&](const Node& node, Row& distances) HWY_ATTR {
            return boxes_.spread()(node.planes, collector_.limit, distances);
        };
        walk(trees.top->data(), collector_.limit, test, [&](std::uint32_t slot) HWY_ATTR {
            const Object& object = trees.instances.object(slot);
            if (!toolkit::sees(layers, ignore, object)) {
                return Visit::more;
            }
            const Shape& shape = trees.instances.shape(slot);
            const bool plain =
                object.only_moved && object.position == Vec3::Zero() && shape.parts.size() == 1;
            return plain ? trace_part(object, shape, 0, {ray_.origin, ray_.direction}, boxes_)
                         : trace_object(object, shape);
        });
    }

private:
    HWY_NOINLINE HWY_FLATTEN Visit trace_object(const Object& object, const Shape& shape)
    {
        const toolkit::ShearedRay local = ray_.in(object);
        const BoxTest boxes(local.origin, local.direction, Vec3::Zero(), ray_.length);
        return shape.index.visit(ray_.probe(local.origin, local.direction, collector_.limit),
                                 [&](std::uint32_t part) HWY_ATTR {
                                     return trace_part(object, shape, part, local, boxes);
                                 });
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_part(const Object& object, const Shape& shape,
                                              std::uint32_t index, const toolkit::ShearedRay& local,
                                              const BoxTest& boxes)
    {
        const auto& part = *shape.parts[index];
        const auto test = [&](const Node& node, Row& distances) HWY_ATTR {
            return boxes.spread()(node.planes, collector_.limit, distances);
        };
        return walk(
            part.tree.nodes.data(), collector_.limit, test, [&](std::uint32_t leaf_index) HWY_ATTR {
                const Leaf& leaf = part.tree.leaves[leaf_index];
                for (LaneSet near = near_line(leaf, local) & used_lanes(leaf); near != 0;) {
                    const std::size_t lane = take_first(near);
                    const auto contact = toolkit::Contact::find(
                        ray_, local, {&object, part.mesh.get(), index, leaf.triangles[lane]},
                        leaf.triangle_at(lane), collector_.limit);
                    if (contact && collector_.take(*contact) == Visit::stop) {
                        return Visit::stop;
                    }
                }
                return Visit::more;
            });
    }

    const toolkit::WorldRay& ray_;
    Collector& collector_;
    BoxTest boxes_;
};

struct Trace {
    template <class Collector>
    void operator()(const Ray& ray, const toolkit::WorldRay& world, Collector& collector) const
    {
        Tracer(world, collector).trace(trees, ray.layers, ray.ignore);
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
        toolkit::count_node(probe);
        LaneSet touched = boxes.spread()(node.planes, probe.limit, distances);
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
            boxes.start_at(probe.origin, half_size);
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
            alignas(sizeof(Row)) Planes planes;
            triangle_bounds(leaf, planes);
            Row distances;
            std::array<std::uint32_t, width> found;
            std::size_t count = 0;
            for (LaneSet near = boxes.spread()(planes, probe.limit, distances) & used_lanes(leaf);
                 near != 0;) {
                found[count++] = leaf.triangles[take_first(near)];
            }
            return count == 0 ? Visit::more : visit(part, {found.data(), count});
        });
}

Routines routines()
{
    return {closest, any, all, objects, triangles};
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::bvh {

HWY_EXPORT(routines);

Routines best_routines()
{
    return HWY_DYNAMIC_DISPATCH(routines)();
}

} // namespace atrium::bvh
#endif
