// Traces one ray at a time: depth first for the closest hit or any hit, and breadth first for all
// hits.
#if defined(ATRIUM_BVH_TRACER) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_TRACER
#undef ATRIUM_BVH_TRACER
#else
#define ATRIUM_BVH_TRACER
#endif

#include <atrium/toolkit/search.hpp>

#include "children-inl.hpp"
#include "local_ray-inl.hpp"
#include "routines.hpp"
#include "traverse-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// Takes a ray through all levels, near to far. Each level is a function of its own, so that its
/// loop over nodes has the registers to itself.
template <class Collector>
class Tracer {
public:
    Tracer(const Trees& trees, const Ray& asked, const toolkit::WorldRay& ray, Collector& collector)
        : trees_(trees), asked_(asked), ray_(ray), collector_(collector)
    {
    }

    HWY_INLINE void trace() { trees_.only != nullptr ? trace_object(*trees_.only) : trace_top(); }

private:
    HWY_NOINLINE HWY_FLATTEN Visit trace_top()
    {
        BoxTest boxes;
        set_in_world(boxes, ray_);
        return traverse_slabs(trees_.top->data(), boxes.broadcast(), collector_.limit,
                              [&](std::uint32_t slot)
                                  HWY_ATTR { return trace_object(trees_.instances.object(slot)); });
    }

    HWY_INLINE Visit trace_object(const Object& object)
    {
        if (!toolkit::sees(asked_.layers, asked_.ignore, object)) {
            return Visit::more;
        }
        const Instances::Shape& shape = trees_.instances.shape(object.id.slot);
        LocalRay local;
        local.set(ray_, object);
        return shape.index.nodes.empty() ? trace_part(object, *shape.parts[0], 0, local)
                                         : trace_parts(object, shape, local);
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_parts(const Object& object, const Instances::Shape& shape,
                                               const LocalRay& local)
    {
        return traverse_slabs(shape.index.nodes.data(), local.boxes.broadcast(), collector_.limit,
                              [&](std::uint32_t part) HWY_ATTR {
                                  return trace_part(object, *shape.parts[part], part, local);
                              });
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_part(const Object& object, const Instances::Part& part,
                                              std::uint32_t index, const LocalRay& local)
    {
        const auto test_leaf = [&](std::uint32_t leaf_index) HWY_ATTR {
            const TrianglePacket& leaf = part.tree->leaves[leaf_index];
            for (LaneMask near = candidate_triangles(leaf, local.shear); near != 0;) {
                if (local.intersect(ray_, {&object, part.mesh.get(), index}, leaf, take_first(near),
                                    collector_) == Visit::stop) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        return traverse_slabs(part.tree->nodes.data(), local.boxes.broadcast(), collector_.limit,
                              test_leaf, part.tree->leaves.data());
    }

    const Trees& trees_;
    const Ray& asked_;
    const toolkit::WorldRay& ray_;
    Collector& collector_;
};

/// Finds all of a ray's contacts. Their order does not matter, so it goes breadth first, in loops
/// whose iterations neither branch nor depend on each other.
class AllHitsTracer {
public:
    AllHitsTracer(const Trees& trees, const Ray& asked, const toolkit::WorldRay& ray,
                  AllHitsScratch& scratch)
        : trees_(trees), asked_(asked), ray_(ray), scratch_(scratch)
    {
    }

    HWY_INLINE void trace()
    {
        if (trees_.only != nullptr) {
            trace_object(*trees_.only);
            return;
        }
        BoxTest boxes;
        set_in_world(boxes, ray_);
        for (const std::uint32_t child : leaves_of(trees_.top->data(), boxes, 0)) {
            trace_object(trees_.instances.object(index_of(child)));
        }
    }

private:
    HWY_NOINLINE HWY_FLATTEN void trace_object(const Object& object)
    {
        if (!toolkit::sees(asked_.layers, asked_.ignore, object)) {
            return;
        }
        const Instances::Shape& shape = trees_.instances.shape(object.id.slot);
        LocalRay local;
        local.set(ray_, object);
        std::uint32_t lone = 0;
        for (const std::uint32_t child :
             shape.index.nodes.empty() ? std::span(&lone, 1)
                                       : leaves_of(shape.index.nodes.data(), local.boxes, 1)) {
            trace_part(object, *shape.parts[index_of(child)], index_of(child), local);
        }
    }

    HWY_INLINE void trace_part(const Object& object, const Instances::Part& part,
                               std::uint32_t index, const LocalRay& local)
    {
        const TrianglePacket* const leaves = part.tree->leaves.data();
        const std::span<std::uint32_t> met = leaves_of(part.tree->nodes.data(), local.boxes, 2);
        LaneMask* const near = scratch_.nodes.data();
        std::size_t count = 0;
        for (const std::uint32_t child : met) {
            met[count] = index_of(child);
            near[count] = candidate_triangles(leaves[index_of(child)], local.shear);
            count += static_cast<std::size_t>(near[count] != 0);
        }
        for (std::size_t i = 0; i < count; i += static_cast<std::size_t>(near[i] == 0)) {
            local.intersect(ray_, {&object, part.mesh.get(), index}, leaves[met[i]],
                            take_first(near[i]), scratch_.contacts);
        }
    }

    /// The leaves of one tree that the ray touches. The span lasts until the next call for that
    /// level. Afterwards, `scratch_.nodes` is free and has room for as many entries.
    HWY_INLINE std::span<std::uint32_t> leaves_of(const Node* nodes, const BoxTest& boxes,
                                                  std::size_t level)
    {
        std::vector<std::uint32_t>& queue = scratch_.nodes;
        std::vector<std::uint32_t>& leaves = scratch_.leaves[level];
        std::size_t queued = 1;
        std::size_t found = 0;
        for (std::size_t next = 0; next < queued;) {
            if (queued + found + width > leaves.size()) {
                leaves.resize(2 * (queued + found) + 256);
                queue.resize(std::max(queue.size(), leaves.size()));
            }
            queue[0] = 0;
            const Slabs slabs = boxes.broadcast();
            const float limit = scratch_.contacts.limit;
            const std::size_t room = leaves.size() - width;
            std::uint32_t* const inner = queue.data();
            std::uint32_t* const outer = leaves.data();
            for (; next < queued && queued + found <= room; ++next) {
                const Node& node = nodes[inner[next]];
                const LaneMask touched = slabs.intersect(node.planes, limit).touched();
                const LaneMask ends = top_bits(node.children.data());
                queued += list_children(node.children.data(), touched & ~ends, inner + queued);
                found += list_children(node.children.data(), touched & ends, outer + found);
            }
        }
        return {leaves.data(), found};
    }

    const Trees& trees_;
    const Ray& asked_;
    const toolkit::WorldRay& ray_;
    AllHitsScratch& scratch_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
