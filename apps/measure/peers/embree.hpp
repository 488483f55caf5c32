#pragma once

#include <list>
#include <memory>
#include <span>
#include <vector>

#include <embree4/rtcore.h>

#include "benchmark.hpp"

namespace atrium::measure {

/// Embree on one thread. It must outlive its scenes.
class EmbreeDevice {
public:
    explicit EmbreeDevice(const Stage& stage);
    EmbreeDevice(const EmbreeDevice&) = delete;
    EmbreeDevice& operator=(const EmbreeDevice&) = delete;
    ~EmbreeDevice() { rtcReleaseDevice(device_); }

    [[nodiscard]] RTCDevice get() const { return device_; }
    /// The memory of its trees, by Embree's own count.
    [[nodiscard]] double bytes() const { return static_cast<double>(bytes_); }

private:
    RTCDevice device_;
    ssize_t bytes_ = 0;
};

/// A copy of a scene's arrays, which Embree shares and does not copy again.
struct EmbreeArrays {
    struct Triangles {
        explicit Triangles(const Mesh& mesh);

        /// Padded with one more vertex, since Embree reads 16 bytes of each.
        std::vector<Vec3> vertices;
        std::vector<Triangle> triangles;
    };

    explicit EmbreeArrays(const TestScene& scene);

    void set(std::uint32_t number, const Prop& prop);
    [[nodiscard]] double bytes() const;

    Triangles level;
    std::vector<Triangles> meshes;
    /// For each prop. The transforms are padded as the vertices are.
    std::vector<std::uint32_t> mesh_numbers;
    std::vector<Eigen::Matrix<float, 3, 4, Eigen::DontAlign>> transforms;
};

using OwnedScene = std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)>;

/// Commits a new geometry, and hands it over to a scene. Returns the geometry.
RTCGeometry attach_geometry(RTCScene scene, RTCGeometry geometry);

struct EmbreeSettings {
    std::string name = "Embree, medium quality";
    RTCBuildQuality quality = RTC_BUILD_QUALITY_MEDIUM;
    /// Whether the props are one instance array, or an instance each.
    bool array = true;
    RTCSceneFlags flags = RTC_SCENE_FLAG_NONE;
    /// Whether the level of a dynamic scene is refitted, and not built again.
    bool refits = false;
};

/// A scene in Embree: the level as flat triangles, and the props as instances.
class EmbreeWorld {
public:
    /// The device and the arrays must outlive it.
    EmbreeWorld(const EmbreeDevice& device, const EmbreeArrays& arrays,
                EmbreeSettings settings = {});

    /// Takes in changes to the level's vertices, or to the arrays of an instance array.
    void update_level();
    void update_props();

    [[nodiscard]] RTCScene get() const { return top_.get(); }
    [[nodiscard]] const std::string& name() const { return settings_.name; }

    /// The number of the object that has these ids in a hit.
    [[nodiscard]] std::uint32_t number(unsigned instance, unsigned in_array) const
    {
        if (instance == RTC_INVALID_GEOMETRY_ID) {
            return static_cast<std::uint32_t>(arrays_.mesh_numbers.size());
        }
        return settings_.array ? in_array : instance;
    }

private:
    [[nodiscard]] OwnedScene new_scene(RTCSceneFlags flags, RTCBuildQuality quality) const;
    RTCGeometry add(RTCScene scene, const EmbreeArrays::Triangles& mesh, RTCBuildQuality quality);
    void add_props();
    /// Throws if Embree has failed.
    void commit(RTCScene scene);

    RTCDevice device_;
    const EmbreeArrays& arrays_;
    EmbreeSettings settings_;
    std::vector<OwnedScene> meshes_;
    OwnedScene top_;
    RTCGeometry level_ = nullptr;
    RTCGeometry props_ = nullptr;
};

/// A stage's scene in each of the ways that Embree might trace fastest: at medium and at high
/// quality, and with an instance array or plain instances.
struct EmbreeWorlds {
    explicit EmbreeWorlds(Stage& stage, RTCSceneFlags flags = RTC_SCENE_FLAG_NONE);

    /// Makes a method of each world.
    [[nodiscard]] std::vector<PeerMethod> each(FunctionRef<TimedRun(const EmbreeWorld&)> run) const;

    EmbreeArrays arrays;
    EmbreeDevice device;
    std::list<EmbreeWorld> worlds;
};

[[nodiscard]] inline RTCRayHit embree_ray(const Ray& ray)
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
    return query;
}

/// In lengths of the ray's direction; infinite for a miss.
[[nodiscard]] inline float embree_closest(RTCScene scene, const Ray& ray)
{
    RTCRayHit query = embree_ray(ray);
    rtcIntersect1(scene, &query);
    return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? infinity : query.ray.tfar;
}

/// Either side gets this many rays at a time, already in its own layout and in the cache.
inline constexpr std::size_t batch_size = 4096;

enum class Wanted : bool { any, closest };

/// Each of Embree's calls for many rays, in each world: single, and packets of 4, 8 and 16, marked
/// as coherent or not. A run fills `distances`; for `any`, with 0 or infinity. The arguments must
/// outlive them.
[[nodiscard]] std::vector<PeerMethod> embree_batches(const EmbreeWorlds& embree,
                                                     std::span<const Ray> rays, Wanted wanted,
                                                     std::vector<float>& distances);
/// The same run for Atrium.
[[nodiscard]] TimedRun own_batches(RayShooting& shooting, std::span<const Ray> rays, Wanted wanted,
                                   std::vector<float>& distances);

/// How far apart two distances may be for rounding alone, in metres.
[[nodiscard]] inline float distance_tolerance(const Stage& stage)
{
    return 2e-5F * stage.reach();
}

/// A ray that grazes an outline may pass it on one side and hit it on the other, so this share of
/// rays may differ outright.
inline constexpr double grazing_share = 2e-4;

void compare_distances(Benchmark& benchmark, const Stage& stage, const std::vector<float>& own,
                       const std::vector<float>& peer);

/// Traces a few rays on each side, untimed, to see that two worlds are the same.
void compare_worlds(Benchmark& benchmark, Stage& stage, RayShooting& shooting,
                    const EmbreeWorld& embree);

} // namespace atrium::measure
