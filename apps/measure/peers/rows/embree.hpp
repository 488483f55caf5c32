#pragma once

#include <memory>
#include <span>
#include <vector>

#include <embree3/rtcore.h>

#include <atrium/ray_shooting.hpp>

#include "benchmark.hpp"

namespace atrium::measure {

/// Embree on one thread. It must outlive its scenes.
class EmbreeDevice {
public:
    EmbreeDevice();
    EmbreeDevice(const EmbreeDevice&) = delete;
    EmbreeDevice& operator=(const EmbreeDevice&) = delete;
    ~EmbreeDevice() { rtcReleaseDevice(device_); }

    [[nodiscard]] RTCDevice get() const { return device_; }
    /// The memory of its trees, by Embree's own count.
    [[nodiscard]] double bytes() const { return static_cast<double>(bytes_); }

private:
    RTCDevice device_ = rtcNewDevice("threads=1");
    ssize_t bytes_ = 0;
};

/// A copy of a mesh's arrays, which the peers share and do not copy again.
struct SharedArrays {
    explicit SharedArrays(const Mesh& mesh);

    /// Padded with one more vertex, since Embree reads 16 bytes of each.
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
};

class EmbreeScene {
public:
    explicit EmbreeScene(const EmbreeDevice& device, RTCSceneFlags flags = RTC_SCENE_FLAG_NONE,
                         RTCBuildQuality quality = RTC_BUILD_QUALITY_MEDIUM);
    EmbreeScene(const EmbreeScene&) = delete;
    EmbreeScene& operator=(const EmbreeScene&) = delete;
    ~EmbreeScene() { rtcReleaseScene(scene_); }

    // What these return lasts as long as the scene, and their arguments must.

    RTCGeometry add(const SharedArrays& mesh, RTCBuildQuality quality = RTC_BUILD_QUALITY_MEDIUM);
    RTCGeometry add(const EmbreeScene& instanced);
    static void place(RTCGeometry instance, const Eigen::Matrix3f& turn, const Vec3& position);
    /// Throws if Embree has failed.
    void commit();

    [[nodiscard]] RTCScene get() const { return scene_; }

private:
    RTCGeometry attach(RTCGeometry geometry);

    RTCDevice device_;
    RTCScene scene_;
};

[[nodiscard]] inline RTCRay embree_ray(const Ray& ray)
{
    return {.org_x = ray.origin.x(),
            .org_y = ray.origin.y(),
            .org_z = ray.origin.z(),
            .tnear = 0,
            .dir_x = ray.direction.x(),
            .dir_y = ray.direction.y(),
            .dir_z = ray.direction.z(),
            .time = 0,
            .tfar = ray.max_distance,
            .mask = ray.layers,
            .id = 0,
            .flags = 0};
}

/// In lengths of the ray's direction; infinite for a miss.
[[nodiscard]] inline float embree_closest(RTCScene scene, const Ray& ray)
{
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRayHit query;
    query.ray = embree_ray(ray);
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &context, &query);
    return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? infinity : query.ray.tfar;
}

/// Either side gets this many rays at a time, already in its own layout and in the cache.
inline constexpr std::size_t batch_size = 4096;

enum class Wanted : bool { any, closest };

/// Each of Embree's calls for many rays: single, packets of 4, 8 and 16, and streams, coherent or
/// not. A run fills `distances`; for `any`, with 0 or infinity. The arguments must outlive them.
[[nodiscard]] std::vector<PeerMethod> embree_batches(const EmbreeScene& scene,
                                                     std::span<const Ray> rays, Wanted wanted,
                                                     std::vector<float>& distances);
/// The same run for Atrium.
[[nodiscard]] TimedRun own_batches(RayShooting& shooting, std::span<const Ray> rays, Wanted wanted,
                                   std::vector<float>& distances);

/// A ray that grazes an outline may pass it on one side and hit it on the other, so one in 5,000
/// may differ outright.
void compare_distances(const Benchmark& benchmark, const Box& space, const std::vector<float>& own,
                       const std::vector<float>& peer);

} // namespace atrium::measure
