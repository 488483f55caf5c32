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
#include "routines.hpp"
#include "traverse-inl.hpp"
#include "winner-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// Takes a ray through all levels, near to far. Each level is a function of its own, so that its
/// loop over nodes has the registers to itself.
template <class Collector>
class Tracer {
public:
    Tracer(const Trees& trees, const Ray& asked, Winner<Collector>& winner)
        : trees_(trees), asked_(asked), winner_(winner)
    {
    }

    /// Offers the winner all that the ray may hit.
    HWY_INLINE void trace()
    {
        if (winner_.ray.valid) {
            trees_.only != nullptr ? trace_object(*trees_.only, trees_.only->id.slot) : trace_top();
        }
    }

    /// Writes the closest hit, after trace().
    HWY_INLINE void answer(Hit& hit)
    {
        if (!winner_.has_leader()) {
            winner_.collector.answer(winner_.ray, hit);
            return;
        }
        const Candidate leader = winner_.leader(local_, part_.object);
        PlaneHit of_leader;
        local_.meet(*leader.leaf, leader.lane, of_leader);
        winner_.answer(of_leader, hit);
    }

private:
    HWY_NOINLINE HWY_FLATTEN Visit trace_top()
    {
        BoxTest boxes;
        set_in_world(boxes, winner_.ray);
        return traverse_slabs(trees_.top->data(), boxes.broadcast(), winner_.limit,
                              [&](std::uint32_t slot) HWY_ATTR {
                                  return trace_object(trees_.instances.object(slot), slot);
                              });
    }

    HWY_INLINE Visit trace_object(const Object& object, std::uint32_t slot)
    {
        if (!toolkit::sees(asked_.layers, asked_.ignore, object)) {
            return Visit::more;
        }
        const Instances::Shape& shape = trees_.instances.shape(slot);
        local_.set(winner_.ray, object);
        part_.object = &object;
        return shape.index.nodes.empty() ? trace_part(*shape.parts[0], 0) : trace_parts(shape);
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_parts(const Instances::Shape& shape)
    {
        return traverse_slabs(shape.index.nodes.data(), local_.boxes.broadcast(), winner_.limit,
                              [&](std::uint32_t part)
                                  HWY_ATTR { return trace_part(*shape.parts[part], part); });
    }

    HWY_NOINLINE HWY_FLATTEN Visit trace_part(const Instances::Part& part, std::uint32_t index)
    {
        part_.mesh = part.mesh.get();
        part_.index = index;
        const TrianglePacket* const leaves = part.tree->leaves.data();
        const auto test_leaf = [&](std::uint32_t leaf_index) HWY_ATTR {
            const TrianglePacket& leaf = leaves[leaf_index];
            Crossings crossings;
            local_.cross(leaf, winner_.limit, crossings);
            for (LaneMask left = crossings.possible; left != 0;) {
                if (winner_.offer(local_, part_, leaf, crossings, take_first(left)) ==
                    Visit::stop) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        return traverse_slabs(part.tree->nodes.data(), local_.boxes.broadcast(), winner_.limit,
                              test_leaf, leaves);
    }

    const Trees& trees_;
    const Ray& asked_;
    Winner<Collector>& winner_;
    /// These two are for the object that the ray entered last.
    LocalRay local_;
    PartRef part_{};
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
            trace_object(*trees_.only, trees_.only->id.slot);
            return;
        }
        BoxTest boxes;
        set_in_world(boxes, ray_);
        const std::span<std::uint32_t> objects = leaves_of(trees_.top->data(), boxes, 0);
        for (const std::uint32_t child : objects) {
            prefetch(trees_.instances.object(index_of(child)));
        }
        for (const std::uint32_t child : objects) {
            trace_object(trees_.instances.object(index_of(child)), index_of(child));
        }
    }

private:
    HWY_NOINLINE HWY_FLATTEN void trace_object(const Object& object, std::uint32_t slot)
    {
        if (!toolkit::sees(asked_.layers, asked_.ignore, object)) {
            return;
        }
        const Instances::Shape& shape = trees_.instances.shape(slot);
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
        const PartRef which{&object, part.mesh.get(), index};
        for (std::size_t next = 0; next < count;) {
            // Past the last candidate, the lanes repeat it.
            std::array<Candidate, FourContacts::size> four;
            std::size_t used = 0;
            ATRIUM_UNROLL(4)
            for (Candidate& candidate : four) {
                const std::size_t at = std::min(next, count - 1);
                const LaneMask rest = near[at] & (near[at] - 1);
                candidate = {&local, &leaves[met[at]],
                             static_cast<std::size_t>(std::countr_zero(near[at]))};
                used += static_cast<std::size_t>(next < count);
                next += static_cast<std::size_t>(rest == 0);
                near[at] = rest != 0 ? rest : near[at];
            }
            FourContacts contacts;
            contacts.find([&](std::size_t i) HWY_ATTR {
                return Candidate{&local, four[i].leaf, four[i].lane};
            });
            for (std::size_t i = 0; i < used; ++i) {
                contacts.is_well_inside(i)
                    ? which.offer(ray_, *four[i].leaf, four[i].lane, contacts[i], scratch_.contacts)
                    : LocalRay::intersect_scalar(ray_, which, *four[i].leaf, four[i].lane,
                                                 scratch_.contacts);
            }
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
