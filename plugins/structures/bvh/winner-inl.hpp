// Puts off the exact test of a ray's hits, so that most often only the winner gets one.
//
// LocalRay::crossings bounds the distances to eight triangles in single precision, and says which
// of them the ray is certain to hit. Such a hit is all that a search for any hit needs. In a search
// for the closest, one that is certainly nearer than all before it just becomes the leader, and its
// upper bound becomes the ray's limit. Whatever the bounds cannot decide is tested exactly at once,
// and the leader is at the end, so the collector gets every contact that could be its answer.
#if defined(ATRIUM_BVH_WINNER) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_WINNER
#undef ATRIUM_BVH_WINNER
#else
#define ATRIUM_BVH_WINNER
#endif

#include "four_contacts-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// One ray's search for its closest hit, or for any hit.
template <class Collector>
class Winner {
public:
    static constexpr bool wants_closest = std::is_same_v<Collector, toolkit::ClosestContact>;

    HWY_INLINE explicit Winner(const Ray& asked)
        : limit(asked.max_distance), ray(asked), collector{asked.max_distance},
          floor_(asked.max_distance)
    {
    }

    /// Takes the triangle in one lane of a leaf. `local` is the ray in the space of `part`.
    HWY_INLINE Visit offer(const LocalRay& local, const PartRef& part, const TrianglePacket& leaf,
                           const Crossings& crossings, std::size_t lane)
    {
        if (crossings.far[lane] < floor_ && part.material_of(leaf, lane) != air_material)
            [[likely]] {
            if constexpr (!wants_closest) {
                return collector.take();
            }
            floor_ = crossings.near[lane];
            limit = crossings.far[lane];
            part_ = part;
            leaf_ = &leaf;
            lane_ = lane;
            return Visit::more;
        }
        return crossings.near[lane] > limit ? Visit::more : test_now(local, part, leaf, lane);
    }

    [[nodiscard]] HWY_INLINE bool has_leader() const { return leaf_ != nullptr; }

    /// The leader. `local` is the ray in the space of `last`, and is set anew if that is another
    /// object.
    [[nodiscard]] HWY_INLINE Candidate leader(LocalRay& local, const Object* last) const
    {
        if (part_.object != last) {
            local.set(ray, *part_.object);
        }
        return {&local, leaf_, lane_};
    }

    /// Writes the closest hit, given that of the leader.
    HWY_INLINE void answer(const PlaneHit& of_leader, Hit& hit)
    {
        if (collector.found) [[unlikely]] {
            part_.offer(ray, *leaf_, lane_, of_leader, collector);
            collector.answer(ray, hit);
            return;
        }
        // Nothing else was near enough to be tested, so the contact can stay in registers.
        Collector alone(infinity);
        part_.offer(ray, *leaf_, lane_, of_leader, alone);
        alone.answer(ray, hit);
    }

    /// The answer is no farther than this.
    float limit;
    toolkit::WorldRay ray;
    Collector collector;

private:
    HWY_NOINLINE HWY_FLATTEN Visit test_now(const LocalRay& local, const PartRef& part,
                                            const TrianglePacket& leaf, std::size_t lane)
    {
        // A triangle that was split is in several leaves.
        if (has_leader() && leaf.triangles[lane] == leaf_->triangles[lane_] &&
            part.object == part_.object && part.index == part_.index) {
            return Visit::more;
        }
        const Visit state = local.intersect(ray, part, leaf, lane, collector);
        limit = std::min(limit, collector.limit);
        floor_ = std::min(floor_, collector.limit);
        return state;
    }

    /// A hit that is nearer than this beats all so far.
    float floor_;
    /// The leader, if `leaf_` is not null.
    const TrianglePacket* leaf_ = nullptr;
    std::size_t lane_;
    PartRef part_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
