#include <fmt/format.h>

#include <atrium/world.hpp>

#include "embree_scene.hpp"
#include "rows.hpp"
#include "scenes.hpp"
#include "timing.hpp"

namespace atrium::peers {
namespace {

/// A ray that grazes an outline may pass it on one side and hit it on the other, so one in 20,000
/// may differ outright.
void compare(const Scene& scene, const std::vector<float>& own, const std::vector<float>& peer)
{
    const float tolerance = 1e-5F * scene.mesh.bounds().diagonal().norm();
    std::size_t differing = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
        differing += own[i] == peer[i] || std::abs(own[i] - peer[i]) <= tolerance ? 0 : 1;
    }
    if (differing > own.size() / 20'000) {
        throw Error(fmt::format("{}: Atrium and Embree differ on {} of {} rays", scene.name,
                                differing, own.size()));
    }
}

Row ray_single(const Scene& scene, const Effort& effort)
{
    World world;
    world.add({.mesh = scene.mesh});
    world.build();
    auto shooting = world.query<RayShooting>();
    EmbreeScene embree(*scene.mesh.parts().front(), RTC_SCENE_FLAG_ROBUST);

    const std::vector<Ray> rays = random_rays(scene.mesh.bounds(), effort.rays);
    std::vector<float> own;
    std::vector<float> peer;
    std::vector<double> own_times;
    std::vector<double> peer_times;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        own_times.push_back(time_rays(rays, own, [&](const Ray& ray) {
            const auto hit = shooting.closest(ray);
            return hit ? hit->distance : infinity;
        }));
        peer_times.push_back(
            time_rays(rays, peer, [&](const Ray& ray) { return embree.closest(ray); }));
    }
    compare(scene, own, peer);
    return {"ray_single",
            scene.name,
            "Embree " RTC_VERSION_STRING " robust",
            scene.mesh.triangle_count(),
            median(own_times),
            median(peer_times)};
}

} // namespace

std::vector<Row> measure(std::span<const std::filesystem::path> files, const Effort& effort)
{
    std::vector<Row> rows;
    for (const Scene& scene : load_scenes(files)) {
        rows.push_back(ray_single(scene, effort));
    }
    return rows;
}

} // namespace atrium::peers
