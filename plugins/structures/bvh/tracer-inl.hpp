// Traces one ray at a time, depth first, for its closest hit or any hit.
#if defined(ATRIUM_BVH_TRACER) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_TRACER
#undef ATRIUM_BVH_TRACER
#else
#define ATRIUM_BVH_TRACER
#endif

#include <atrium/toolkit/search.hpp>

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
        return traverse_slabs(trees_.top->data(), boxes, winner_.limit,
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
        return traverse_slabs(shape.index.nodes.data(), local_.boxes, winner_.limit,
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
        return traverse_slabs(part.tree->nodes.data(), local_.boxes, winner_.limit, test_leaf);
    }

    const Trees& trees_;
    const Ray& asked_;
    Winner<Collector>& winner_;
    /// These two are for the object that the ray entered last.
    LocalRay local_;
    PartRef part_{};
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
