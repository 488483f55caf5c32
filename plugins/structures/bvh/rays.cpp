// The BVH's own RayShooting. It picks one of four ways to trace, which all give the same hits:
// - A few rays go one at a time (tracer-inl.hpp).
// - 64 rays from one point that run almost alike go as a packet (packet-inl.hpp).
// - Other batches go as a wavefront (wavefront-inl.hpp).
// - All the hits of one ray are found breadth first (all_hits-inl.hpp).

#include "routines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rays.cpp"
#include <hwy/foreach_target.h>

#include "all_hits-inl.hpp"
#include "packet-inl.hpp"
#include "wavefront-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// In rays. A smaller batch is faster one ray at a time.
constexpr std::size_t min_wavefront_rays = 8;

HWY_NOINLINE HWY_FLATTEN void closest_of_many(const Trees& trees, std::span<const Ray> rays,
                                              std::span<Hit> hits)
{
    Wavefront<toolkit::ClosestContact, Hit> wavefront(trees, rays, hits);
    Packet packet(trees);
    for (std::size_t first = 0; first < rays.size(); first += packet_size) {
        const std::size_t end = std::min(first + packet_size, rays.size());
        if (end - first == packet_size) {
            const auto some = rays.subspan(first).first<packet_size>();
            if (Packet::may_be_coherent(some) &&
                packet.trace(some, hits.subspan(first).first<packet_size>())) {
                continue;
            }
        }
        wavefront.add(first, end);
    }
    wavefront.finish();
}

HWY_NOINLINE HWY_FLATTEN void any_of_many(const Trees& trees, std::span<const Ray> rays,
                                          std::span<bool> blocked)
{
    Wavefront<toolkit::AnyContact, bool> wavefront(trees, rays, blocked);
    wavefront.add(0, rays.size());
    wavefront.finish();
}

HWY_FLATTEN void closest(const Trees& trees, std::span<const Ray> rays, std::span<Hit> hits)
{
    if (rays.size() >= min_wavefront_rays) {
        closest_of_many(trees, rays, hits);
        return;
    }
    for (std::size_t i = 0; i < rays.size(); ++i) {
        Winner<toolkit::ClosestContact> winner(rays[i]);
        Tracer tracer(trees, rays[i], winner);
        tracer.trace();
        tracer.answer(hits[i]);
    }
}

HWY_FLATTEN void any(const Trees& trees, std::span<const Ray> rays, std::span<bool> blocked)
{
    if (rays.size() >= min_wavefront_rays) {
        any_of_many(trees, rays, blocked);
        return;
    }
    for (std::size_t i = 0; i < rays.size(); ++i) {
        Winner<toolkit::AnyContact> winner(rays[i]);
        Tracer(trees, rays[i], winner).trace();
        blocked[i] = winner.collector.found;
    }
}

HWY_FLATTEN std::span<const Hit> all(const Trees& trees, const Ray& ray, AllHitsScratch& scratch)
{
    return toolkit::all_hits(
        ray, scratch.contacts,
        [&](const Ray& asked, const toolkit::WorldRay& world, toolkit::AllContacts& /*contacts*/)
            HWY_ATTR { AllHitsTracer(trees, asked, world, scratch).trace(); });
}

RayRoutines ray_routines()
{
    return {closest, any, all};
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::bvh {

HWY_EXPORT(ray_routines);

RayRoutines RayRoutines::best()
{
    return HWY_DYNAMIC_DISPATCH(ray_routines)();
}

} // namespace atrium::bvh
#endif
