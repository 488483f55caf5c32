#include <thread>

#include <fmt/format.h>

#include "../report.hpp"
#include "../timing.hpp"
#include "embree.hpp"
#include "swarm.hpp"

namespace atrium::peers {
namespace {

/// From arrays to a world that answers rays.
double seconds_to_build(World& world, MeshPart given)
{
    static_cast<void>(world.query<RayShooting>());
    return seconds_for([&] {
        world.add({.mesh = Mesh(std::move(given.vertices), std::move(given.triangles))});
        world.build();
    });
}

double seconds_a_ray(World& world, const Box& space, const Effort& effort)
{
    auto shooting = world.query<RayShooting>();
    const std::vector<Ray> rays = random_rays(space, effort.rays);
    std::vector<float> distances;
    std::vector<double> times(std::min<std::size_t>(effort.rounds, 5));
    std::ranges::generate(times, own_batches(shooting, rays, Wanted::closest, distances));
    return median(times);
}

void grow_triangles(const Effort& effort)
{
    fmt::print("{:>12}{:>12}{:>16}{:>14}{:>12}\n", "triangles", "build ms", "ns a triangle",
               "bytes each", "ns a ray");
    for (std::size_t count = 10'000; count <= 100 * effort.rays; count *= 10) {
        const Mesh mesh = hills(static_cast<std::uint32_t>(std::sqrt(count / 2)) + 1);
        const auto triangles = static_cast<double>(mesh.triangle_count());
        std::optional<World> world;
        std::vector<double> times(std::min<std::size_t>(effort.rounds, 3));
        double bytes = 0;
        for (double& time : times) {
            world.emplace(config_with_threads(1));
            const double start = heap_bytes();
            time = seconds_to_build(*world, *mesh.parts().front());
            bytes = heap_bytes() - start;
        }
        fmt::print("{:>12}{:>12.1f}{:>16.0f}{:>14.0f}{:>12.0f}\n", triangles, median(times) * 1e3,
                   median(times) * 1e9 / triangles, bytes / triangles,
                   seconds_a_ray(*world, mesh.bounds(), effort) * 1e9);
    }
}

void grow_objects(const Effort& effort)
{
    fmt::print("\n{:>12}{:>12}{:>16}{:>14}{:>12}{:>16}\n", "objects", "build ms", "ns an object",
               "bytes each", "ns a ray", "100 moves, us");
    for (std::size_t count = 1'000; count <= 10 * effort.rays; count *= 10) {
        Swarm swarm(count);
        const double start = heap_bytes();
        std::optional<SwarmWorld> own;
        const double build =
            seconds_for([&] { static_cast<void>(own.emplace(swarm).world.query<RayShooting>()); });
        std::vector<double> frames(50 * effort.rounds);
        for (double& frame : frames) {
            swarm.step(count / 100);
            frame = seconds_for([&] { own->move(swarm, count / 100); });
        }
        const auto objects = static_cast<double>(count);
        const double bytes = heap_bytes() - start;
        fmt::print("{:>12}{:>12.1f}{:>16.0f}{:>14.0f}{:>12.0f}{:>16.0f}\n", count, build * 1e3,
                   build * 1e9 / objects, bytes / objects,
                   seconds_a_ray(own->world, swarm.space, effort) * 1e9, median(frames) * 1e6);
    }
}

void use_all_cores(const Scene& scene, const Effort& effort)
{
    const std::vector<Ray> rays = random_rays(scene.mesh.bounds(), effort.rays);
    std::array<std::vector<Hit>, 2> hits;
    std::array<std::vector<double>, 2> builds;
    std::array<std::vector<double>, 2> batches;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        for (const int threads : {0, 1}) {
            World world(config_with_threads(threads));
            auto shooting = world.query<RayShooting>();
            world.add({.mesh = scene.mesh});
            builds[threads].push_back(seconds_for([&] { world.build(); }));
            hits[threads].resize(rays.size());
            batches[threads].push_back(seconds_for([&] { shooting.closest(rays, hits[threads]); }));
        }
    }
    if (!std::ranges::equal(hits[0], hits[1], {}, &Hit::distance, &Hit::distance)) {
        throw Error(scene.name + ": answers differ with the number of threads");
    }
    fmt::print("  {:<32}{:>10.2f}{:>10.2f}\n", scene.name, median(builds[1]) / median(builds[0]),
               median(batches[1]) / median(batches[0]));
}

/// An empty batch pays for the handle, the snapshot and the virtual call, and for nothing else.
void weigh_the_call(const Scene& scene, const Effort& effort)
{
    World world(config_with_threads(1));
    seconds_to_build(world, *scene.mesh.parts().front());
    auto shooting = world.query<RayShooting>();
    constexpr int calls = 1'000'000;
    const double call = seconds_for([&] {
                            for (int i = 0; i < calls; ++i) {
                                shooting.closest(std::span<const Ray>(), std::span<Hit>());
                            }
                        }) /
                        calls;
    fmt::print("\nThe way from a handle to the tree, on {}\n", scene.name);
    print_figure("ns a call", call * 1e9, 1);
    print_figure("per cent of a batch of 64 rays",
                 100 * call / (64 * seconds_a_ray(world, scene.mesh.bounds(), effort)), 2);
}

} // namespace

void time_growth(std::span<const std::filesystem::path> files, const Effort& effort)
{
    grow_triangles(effort);
    grow_objects(effort);
    fmt::print("\n{:<34}{:>10}{:>10}\n",
               fmt::format("Rate on {} cores, against one", std::thread::hardware_concurrency()),
               "build", "batch");
    const std::vector<Scene> scenes = load_scenes(files);
    for (const Scene& scene : scenes) {
        use_all_cores(scene, effort);
    }
    weigh_the_call(scenes.front(), effort);
}

} // namespace atrium::peers
