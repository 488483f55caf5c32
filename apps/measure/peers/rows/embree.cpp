#include "embree.hpp"

#include <fmt/format.h>

#include <measure/timing.hpp>

namespace atrium::measure {
namespace {

/// Times `trace(count)` alone, between each batch's `load(rays)` and its `distance(i)`.
double time_batches(std::span<const Ray> rays, std::vector<float>& distances,
                    FunctionRef<void(std::span<const Ray>)> load,
                    FunctionRef<void(std::size_t)> trace, FunctionRef<float(std::size_t)> distance)
{
    distances.resize(rays.size());
    double seconds = 0;
    for (std::size_t first = 0; first < rays.size(); first += batch_size) {
        const std::size_t count = std::min(batch_size, rays.size() - first);
        load(rays.subspan(first, count));
        seconds += seconds_for([&] { trace(count); });
        for (std::size_t i = 0; i < count; ++i) {
            distances[first + i] = distance(i);
        }
    }
    return seconds / static_cast<double>(rays.size());
}

/// Embree's rays, in packets of this many.
template <unsigned size, class Packet>
class Packets {
public:
    void load(std::span<const Ray> rays)
    {
        for (std::size_t i = 0; i < batch_size; ++i) {
            // Embree skips a ray that ends before it starts.
            const RTCRay from = embree_ray(i < rays.size() ? rays[i] : Ray{.max_distance = -1});
            const auto fields = std::bit_cast<std::array<float, sizeof(RTCRay) / 4>>(from);
            for (std::size_t field = 0; field < fields.size(); ++field) {
                reinterpret_cast<float*>(ray_of(i))[field * size + i % size] = fields[field];
            }
            RTCHitN_geomID(hit_of(i), size, i % size) = RTC_INVALID_GEOMETRY_ID;
        }
    }

    [[nodiscard]] float distance(std::size_t i)
    {
        const float end = RTCRayN_tfar(ray_of(i), size, i % size);
        const bool hit = RTCHitN_geomID(hit_of(i), size, i % size) != RTC_INVALID_GEOMETRY_ID;
        return end < 0 || hit ? std::max(end, 0.0F) : infinity;
    }

    [[nodiscard]] std::span<Packet> first(std::size_t rays)
    {
        return std::span(packets_).first((rays + size - 1) / size);
    }

private:
    RTCRayN* ray_of(std::size_t i) { return reinterpret_cast<RTCRayN*>(&packets_[i / size].ray); }
    RTCHitN* hit_of(std::size_t i) { return reinterpret_cast<RTCHitN*>(&packets_[i / size].hit); }

    std::vector<Packet> packets_ = std::vector<Packet>(batch_size / size);
};

struct BatchMethods {
    /// `trace(context, packets)` makes the calls.
    template <unsigned size, class Packet, class Trace>
    void add(std::string_view name, const Trace& trace)
    {
        for (const bool coherent : {false, true}) {
            const auto turn = [trace, coherent, all = rays, &found = distances] {
                Packets<size, Packet> packets;
                RTCIntersectContext context;
                rtcInitIntersectContext(&context);
                context.flags = coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT
                                         : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
                return time_batches(
                    all, found, [&](std::span<const Ray> batch) { packets.load(batch); },
                    [&](std::size_t count) { trace(&context, packets.first(count)); },
                    [&](std::size_t i) { return packets.distance(i); });
            };
            methods.push_back(
                {fmt::format("Embree, {}{}", coherent ? "coherent " : "", name), turn});
        }
    }

    template <unsigned size, class Packet, class Intersect, class Occluded>
    void add_packets(Intersect intersect, Occluded occluded)
    {
        add<size, Packet>(fmt::format("packets of {}", size),
                          [=, in = scene, is_any = any](auto* context, std::span<Packet> packets) {
                              alignas(64) std::array<int, size> valid{};
                              valid.fill(-1);
                              for (Packet& each : packets) {
                                  is_any ? occluded(valid.data(), in, context, &each.ray)
                                         : intersect(valid.data(), in, context, &each);
                              }
                          });
    }

    template <unsigned size, class Packet>
    void add_streams()
    {
        add<size, Packet>(fmt::format("streams of packets of {}", size),
                          [in = scene, is_any = any](auto* context, std::span<Packet> packets) {
                              const auto count = static_cast<unsigned>(packets.size());
                              void* const first = packets.data();
                              is_any ? rtcOccludedNM(in, context, static_cast<RTCRayN*>(first),
                                                     size, count, sizeof(Packet))
                                     : rtcIntersectNM(in, context, static_cast<RTCRayHitN*>(first),
                                                      size, count, sizeof(Packet));
                          });
    }

    RTCScene scene;
    std::span<const Ray> rays;
    bool any;
    std::vector<float>& distances;
    std::vector<PeerMethod> methods{};
};

} // namespace

EmbreeDevice::EmbreeDevice()
{
    const auto count = [](void* total, ssize_t change, bool /*afterwards*/) {
        *static_cast<ssize_t*>(total) += change;
        return true;
    };
    rtcSetDeviceMemoryMonitorFunction(device_, count, &bytes_);
}

SharedArrays::SharedArrays(const Mesh& mesh) : triangles(mesh.parts().front()->triangles)
{
    const std::vector<Vec3>& given = mesh.parts().front()->vertices;
    vertices.resize(given.size() + 1, Vec3::Zero());
    std::ranges::copy(given, vertices.begin());
}

EmbreeScene::EmbreeScene(const EmbreeDevice& device, RTCSceneFlags flags, RTCBuildQuality quality)
    : device_(device.get()), scene_(rtcNewScene(device_))
{
    rtcSetSceneFlags(scene_, flags);
    rtcSetSceneBuildQuality(scene_, quality);
}

RTCGeometry EmbreeScene::add(const SharedArrays& mesh, RTCBuildQuality quality)
{
    RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(geometry, quality);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh.vertices.data(), 0, sizeof(Vec3), mesh.vertices.size() - 1);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               mesh.triangles.data(), 0, sizeof(Triangle), mesh.triangles.size());
    return attach(geometry);
}

RTCGeometry EmbreeScene::add(const EmbreeScene& instanced)
{
    RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, instanced.scene_);
    return attach(geometry);
}

void EmbreeScene::place(RTCGeometry instance, const Eigen::Matrix3f& turn, const Vec3& position)
{
    Eigen::Matrix<float, 3, 4> transform;
    transform << turn, position;
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, transform.data());
    rtcCommitGeometry(instance);
}

void EmbreeScene::commit()
{
    rtcCommitScene(scene_);
    if (rtcGetDeviceError(device_) != RTC_ERROR_NONE) {
        throw Error("Embree failed to build a scene");
    }
}

RTCGeometry EmbreeScene::attach(RTCGeometry geometry)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene_, geometry);
    rtcReleaseGeometry(geometry);
    return geometry;
}

std::vector<PeerMethod> embree_batches(const EmbreeScene& scene, std::span<const Ray> rays,
                                       Wanted wanted, std::vector<float>& distances)
{
    const bool any = wanted == Wanted::any;
    RTCScene in = scene.get();
    BatchMethods all{in, rays, any, distances};
    all.add<1, RTCRayHit>("single rays", [=](auto* context, std::span<RTCRayHit> batch) {
        for (RTCRayHit& each : batch) {
            any ? rtcOccluded1(in, context, &each.ray) : rtcIntersect1(in, context, &each);
        }
    });
    all.add<1, RTCRayHit>("streams", [=](auto* context, std::span<RTCRayHit> batch) {
        const auto count = static_cast<unsigned>(batch.size());
        any ? rtcOccluded1M(in, context, &batch.front().ray, count, sizeof(RTCRayHit))
            : rtcIntersect1M(in, context, batch.data(), count, sizeof(RTCRayHit));
    });
    all.add_packets<4, RTCRayHit4>(rtcIntersect4, rtcOccluded4);
    all.add_packets<8, RTCRayHit8>(rtcIntersect8, rtcOccluded8);
    all.add_packets<16, RTCRayHit16>(rtcIntersect16, rtcOccluded16);
    all.add_streams<8, RTCRayHit8>();
    all.add_streams<16, RTCRayHit16>();
    return all.methods;
}

TimedRun own_batches(RayShooting& shooting, std::span<const Ray> rays, Wanted wanted,
                     std::vector<float>& distances)
{
    return [&shooting, rays, any = wanted == Wanted::any, &distances] {
        std::vector<Ray> batch;
        std::vector<Hit> hits(batch_size);
        std::array<bool, batch_size> blocked{};
        return time_batches(
            rays, distances,
            [&](std::span<const Ray> next) { batch.assign(next.begin(), next.end()); },
            [&](std::size_t count) {
                any ? shooting.any(batch, std::span(blocked).first(count))
                    : shooting.closest(batch, std::span(hits).first(count));
            },
            [&](std::size_t i) { return blocked[i] ? 0 : hits[i].distance; });
    };
}

void compare_distances(const Benchmark& benchmark, const Box& space, const std::vector<float>& own,
                       const std::vector<float>& peer)
{
    const float tolerance = 1e-5F * space.diagonal().norm();
    std::size_t differing = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
        differing += own[i] == peer[i] || std::abs(own[i] - peer[i]) <= tolerance ? 0 : 1;
    }
    benchmark.require_agreement(differing, own.size(), own.size() / 5'000);
}

} // namespace atrium::measure
