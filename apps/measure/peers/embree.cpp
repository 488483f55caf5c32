#include "embree.hpp"

#include <bit>

#include <fmt/format.h>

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
        seconds += processor_seconds_for([&] { trace(count); });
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
            const RTCRay from = embree_ray(i < rays.size() ? rays[i] : Ray{.max_distance = -1}).ray;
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

struct BatchMethod {
    /// `intersect` and `occluded` are Embree's calls for one packet.
    template <unsigned size, class Packet, auto intersect, auto occluded>
    [[nodiscard]] PeerMethod with() const
    {
        const auto turn = [*this] {
            Packets<size, Packet> packets;
            RTCIntersectArguments closest;
            RTCOccludedArguments any;
            rtcInitIntersectArguments(&closest);
            rtcInitOccludedArguments(&any);
            closest.flags = any.flags = flags;
            alignas(64) std::array<int, size> valid{};
            valid.fill(-1);
            const auto trace = [&](std::size_t count) {
                for (Packet& each : packets.first(count)) {
                    if constexpr (size == 1) {
                        wanted == Wanted::any ? occluded(world.get(), &each.ray, &any)
                                              : intersect(world.get(), &each, &closest);
                    } else {
                        wanted == Wanted::any
                            ? occluded(valid.data(), world.get(), &each.ray, &any)
                            : intersect(valid.data(), world.get(), &each, &closest);
                    }
                }
            };
            return time_batches(
                rays, distances, [&](std::span<const Ray> batch) { packets.load(batch); }, trace,
                [&](std::size_t i) { return packets.distance(i); });
        };
        return {fmt::format("{}, {} {}at a time", world.name(), size,
                            flags == RTC_RAY_QUERY_FLAG_COHERENT ? "coherent " : ""),
                turn};
    }

    const EmbreeWorld& world;
    std::span<const Ray> rays;
    Wanted wanted;
    RTCRayQueryFlags flags;
    std::vector<float>& distances;
};

} // namespace

RTCGeometry attach_geometry(RTCScene scene, RTCGeometry geometry)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    return geometry;
}

EmbreeDevice::EmbreeDevice(const Stage& stage)
    : device_(rtcNewDevice(stage.options.avx2 ? "threads=1,max_isa=avx2" : "threads=1"))
{
    if (device_ == nullptr) {
        throw Error("Embree failed to start");
    }
    const auto count = [](void* total, ssize_t change, bool /*afterwards*/) {
        *static_cast<ssize_t*>(total) += change;
        return true;
    };
    rtcSetDeviceMemoryMonitorFunction(device_, count, &bytes_);
}

EmbreeArrays::Triangles::Triangles(const Mesh& mesh) : triangles(mesh.parts().front()->triangles)
{
    const std::vector<Vec3>& given = mesh.parts().front()->vertices;
    vertices.resize(given.size() + 1, Vec3::Zero());
    std::ranges::copy(given, vertices.begin());
}

EmbreeArrays::EmbreeArrays(const TestScene& scene)
    : level(scene.mesh), meshes(scene.prop_meshes.begin(), scene.prop_meshes.end()),
      mesh_numbers(scene.props.size()), transforms(scene.props.size() + 1)
{
    for (std::uint32_t number = 0; number < scene.props.size(); ++number) {
        set(number, scene.props[number]);
    }
}

void EmbreeArrays::set(std::uint32_t number, const Prop& prop)
{
    mesh_numbers[number] = prop.mesh;
    transforms[number].leftCols<3>() = prop.rotation.toRotationMatrix();
    transforms[number].col(3) = prop.position;
}

double EmbreeArrays::bytes() const
{
    const auto of = [](const auto& array) { return std::span(array).size_bytes(); };
    std::size_t total =
        of(level.vertices) + of(level.triangles) + of(mesh_numbers) + of(transforms);
    for (const Triangles& mesh : meshes) {
        total += of(mesh.vertices) + of(mesh.triangles);
    }
    return static_cast<double>(total);
}

EmbreeWorld::EmbreeWorld(const EmbreeDevice& device, const EmbreeArrays& arrays,
                         EmbreeSettings settings)
    : device_(device.get()), arrays_(arrays), settings_(std::move(settings)),
      top_(new_scene(settings_.flags, settings_.quality))
{
    // The props come first, so that each plain instance has its prop's number as its id.
    if (!arrays.mesh_numbers.empty()) {
        add_props();
    }
    level_ =
        add(get(), arrays.level, settings_.refits ? RTC_BUILD_QUALITY_REFIT : settings_.quality);
    commit(get());
}

void EmbreeWorld::update_level()
{
    rtcUpdateGeometryBuffer(level_, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(level_);
    commit(get());
}

void EmbreeWorld::update_props()
{
    rtcUpdateGeometryBuffer(props_, RTC_BUFFER_TYPE_TRANSFORM, 0);
    rtcCommitGeometry(props_);
    commit(get());
}

OwnedScene EmbreeWorld::new_scene(RTCSceneFlags flags, RTCBuildQuality quality) const
{
    OwnedScene scene(rtcNewScene(device_), rtcReleaseScene);
    rtcSetSceneFlags(scene.get(), flags);
    rtcSetSceneBuildQuality(scene.get(), quality);
    return scene;
}

RTCGeometry EmbreeWorld::add(RTCScene scene, const EmbreeArrays::Triangles& mesh,
                             RTCBuildQuality quality)
{
    RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(geometry, quality);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh.vertices.data(), 0, sizeof(Vec3), mesh.vertices.size() - 1);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               mesh.triangles.data(), 0, sizeof(Triangle), mesh.triangles.size());
    return attach_geometry(scene, geometry);
}

void EmbreeWorld::add_props()
{
    // The meshes never change, even where the props move.
    const auto flags = static_cast<RTCSceneFlags>(settings_.flags & ~RTC_SCENE_FLAG_DYNAMIC);
    const RTCBuildQuality of_meshes = std::max(settings_.quality, RTC_BUILD_QUALITY_MEDIUM);
    std::vector<RTCScene> scenes;
    for (const EmbreeArrays::Triangles& mesh : arrays_.meshes) {
        scenes.push_back(meshes_.emplace_back(new_scene(flags, of_meshes)).get());
        add(scenes.back(), mesh, of_meshes);
        commit(scenes.back());
    }
    const std::size_t count = arrays_.mesh_numbers.size();
    constexpr RTCFormat format = RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR;
    if (!settings_.array) {
        for (std::size_t i = 0; i < count; ++i) {
            RTCGeometry instance = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_INSTANCE);
            rtcSetGeometryInstancedScene(instance, scenes[arrays_.mesh_numbers[i]]);
            rtcSetGeometryTransform(instance, 0, format, arrays_.transforms[i].data());
            attach_geometry(get(), instance);
        }
        return;
    }
    props_ = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_INSTANCE_ARRAY);
    rtcSetGeometryBuildQuality(props_, settings_.quality);
    rtcSetGeometryInstancedScenes(props_, scenes.data(), scenes.size());
    rtcSetSharedGeometryBuffer(props_, RTC_BUFFER_TYPE_TRANSFORM, 0, format,
                               arrays_.transforms.data(), 0, sizeof(arrays_.transforms[0]), count);
    rtcSetSharedGeometryBuffer(props_, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT,
                               arrays_.mesh_numbers.data(), 0, sizeof(std::uint32_t), count);
    attach_geometry(get(), props_);
}

void EmbreeWorld::commit(RTCScene scene)
{
    rtcCommitScene(scene);
    if (rtcGetDeviceError(device_) != RTC_ERROR_NONE) {
        throw Error(std::string("Embree failed: ") + rtcGetDeviceLastErrorMessage(device_));
    }
}

EmbreeWorlds::EmbreeWorlds(Stage& stage, RTCSceneFlags flags) : arrays(stage.scene), device(stage)
{
    for (const auto& [name, quality] : {std::pair("Embree, medium", RTC_BUILD_QUALITY_MEDIUM),
                                        std::pair("Embree, high", RTC_BUILD_QUALITY_HIGH)}) {
        worlds.emplace_back(device, arrays, EmbreeSettings{name, quality, true, flags});
        if (!stage.scene.props.empty()) {
            worlds.emplace_back(
                device, arrays,
                EmbreeSettings{std::string(name) + ", plain instances", quality, false, flags});
        }
    }
}

std::vector<PeerMethod> EmbreeWorlds::each(FunctionRef<TimedRun(const EmbreeWorld&)> run) const
{
    std::vector<PeerMethod> methods;
    for (const EmbreeWorld& world : worlds) {
        methods.push_back({world.name(), run(world)});
    }
    return methods;
}

std::vector<PeerMethod> embree_batches(const EmbreeWorlds& embree, std::span<const Ray> rays,
                                       Wanted wanted, std::vector<float>& distances)
{
    std::vector<PeerMethod> methods;
    for (const EmbreeWorld& world : embree.worlds) {
        for (const auto flags : {RTC_RAY_QUERY_FLAG_INCOHERENT, RTC_RAY_QUERY_FLAG_COHERENT}) {
            const BatchMethod method{world, rays, wanted, flags, distances};
            methods.insert(methods.end(),
                           {method.with<1, RTCRayHit, rtcIntersect1, rtcOccluded1>(),
                            method.with<4, RTCRayHit4, rtcIntersect4, rtcOccluded4>(),
                            method.with<8, RTCRayHit8, rtcIntersect8, rtcOccluded8>(),
                            method.with<16, RTCRayHit16, rtcIntersect16, rtcOccluded16>()});
        }
    }
    return methods;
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

void compare_distances(Benchmark& benchmark, const Stage& stage, const std::vector<float>& own,
                       const std::vector<float>& peer)
{
    const float tolerance = distance_tolerance(stage);
    std::size_t differing = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
        differing += own[i] == peer[i] || std::abs(own[i] - peer[i]) <= tolerance ? 0 : 1;
    }
    benchmark.require_agreement(differing, own.size(), grazing_share);
}

void compare_worlds(Benchmark& benchmark, Stage& stage, RayShooting& shooting,
                    const EmbreeWorld& embree)
{
    const std::vector<Ray> rays = stage.rays(20'000);
    std::vector<float> own;
    std::vector<float> peer;
    own_batches(shooting, rays, Wanted::closest, own)();
    time_rays(rays, peer, [&](const Ray& ray) { return embree_closest(embree.get(), ray); });
    compare_distances(benchmark, stage, own, peer);
}

} // namespace atrium::measure
