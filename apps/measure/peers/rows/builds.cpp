#include <measure/scenes.hpp>
#include <measure/timing.hpp>

#include "embree.hpp"

namespace atrium::measure {
namespace {

void compare_trees(const Benchmark& benchmark, const Box& bounds, RayShooting shooting,
                   const EmbreeScene& embree)
{
    const std::vector<Ray> rays = random_rays(bounds, 20'000);
    std::vector<float> own;
    std::vector<float> peer;
    own_batches(shooting, rays, Wanted::closest, own)();
    time_rays(rays, peer, [&](const Ray& ray) { return embree_closest(embree.get(), ray); });
    compare_distances(benchmark, bounds, own, peer);
}

/// From arrays that the caller has to a world that answers. Atrium's time includes making the Mesh.
void build_row(Benchmark& benchmark, const TestScene& scene)
{
    const MeshPart& part = *scene.mesh.parts().front();
    const EmbreeDevice device;
    const SharedArrays arrays(scene.mesh);
    std::optional<World> world;
    std::optional<EmbreeScene> embree;
    const auto own = [&] {
        static_cast<void>(world.emplace(config_with_threads(1)).query<RayShooting>());
        MeshPart given = part;
        return seconds_for([&] {
            world->add({.mesh = Mesh(std::move(given.vertices), std::move(given.triangles))});
            world->build();
        });
    };
    const auto peer = [&] {
        embree.emplace(device);
        return seconds_for([&] {
            embree->add(arrays);
            embree->commit();
        });
    };
    benchmark.compare("build", scene.name, own, {{"Embree, medium quality", peer}});
    compare_trees(benchmark, part.bounds, world->query<RayShooting>(), *embree);
}

/// A wave runs through the mesh, a hundredth of its size high.
void sway(const MeshPart& part, int frame, std::span<Vec3> vertices)
{
    const float size = part.bounds.diagonal().norm();
    std::ranges::transform(part.vertices, vertices.begin(), [&](const Vec3& rest) -> Vec3 {
        const float phase = 10 * rest.sum() / size + 0.1F * static_cast<float>(frame);
        return rest + Vec3(std::sin(phase), std::cos(phase), 0) * (size / 200);
    });
}

/// Atrium's time includes making the Mesh, with its own copy of the triangles.
void refit_row(Benchmark& benchmark, const TestScene& scene)
{
    const MeshPart& part = *scene.mesh.parts().front();
    World world(config_with_threads(1));
    const ObjectId id = world.add({.mesh = scene.mesh});
    world.build();
    auto shooting = world.query<RayShooting>();
    const EmbreeDevice device;
    SharedArrays arrays(scene.mesh);
    EmbreeScene embree(device, RTC_SCENE_FLAG_DYNAMIC, RTC_BUILD_QUALITY_LOW);
    RTCGeometry geometry = embree.add(arrays, RTC_BUILD_QUALITY_REFIT);
    embree.commit();

    int frame = 0;
    const auto own = [&] {
        std::vector<Vec3> vertices(part.vertices.size());
        sway(part, ++frame, vertices);
        return seconds_for([&] {
            world.rebuild(id, Mesh(std::move(vertices), part.triangles));
            world.build();
            static_cast<void>(shooting.any({}));
        });
    };
    const auto peer = [&] {
        sway(part, frame, arrays.vertices);
        return seconds_for([&] {
            rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
            rtcCommitGeometry(geometry);
            embree.commit();
        });
    };
    benchmark.compare("refit", scene.name, own, {{"Embree, refit", peer}});
    compare_trees(benchmark, part.bounds, std::move(shooting), embree);
}

} // namespace

void build_rows(Benchmark& benchmark, const TestScene& scene)
{
    if (benchmark.wants("build")) {
        build_row(benchmark, scene);
    }
    if (benchmark.wants("refit")) {
        refit_row(benchmark, scene);
    }
}

} // namespace atrium::measure
