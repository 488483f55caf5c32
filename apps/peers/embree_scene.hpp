#pragma once

#include <algorithm>
#include <memory>

#include <embree3/rtcore.h>

#include <atrium/error.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::peers {

/// One flat Embree scene, built on one thread.
class EmbreeScene {
public:
    EmbreeScene(const MeshPart& mesh, RTCSceneFlags flags)
        : device_(rtcNewDevice("threads=1"), rtcReleaseDevice),
          scene_(rtcNewScene(device_.get()), rtcReleaseScene)
    {
        rtcSetSceneFlags(scene_.get(), flags);
        RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
        fill(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.vertices);
        fill(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene_.get(), geometry);
        rtcReleaseGeometry(geometry);
        rtcCommitScene(scene_.get());
        if (rtcGetDeviceError(device_.get()) != RTC_ERROR_NONE) {
            throw Error("Embree failed to build the scene");
        }
        rtcInitIntersectContext(&context_);
    }

    /// In lengths of the ray's direction; infinite for a miss.
    [[nodiscard]] float closest(const Ray& ray)
    {
        RTCRayHit query;
        query.ray = {.org_x = ray.origin.x(),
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
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene_.get(), &context_, &query);
        return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? infinity : query.ray.tfar;
    }

private:
    template <class Item>
    static void fill(RTCGeometry geometry, RTCBufferType type, RTCFormat format,
                     const std::vector<Item>& items)
    {
        void* buffer =
            rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(Item), items.size());
        std::ranges::uninitialized_copy(items, std::span(static_cast<Item*>(buffer), items.size()));
    }

    std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_;
    std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_;
    RTCIntersectContext context_{};
};

} // namespace atrium::peers
