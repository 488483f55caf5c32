#include <fmt/format.h>

#include <measure/table.hpp>
#include <measure/timing.hpp>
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

} // namespace

void time_growth(const Effort& effort)
{
    grow_triangles(effort);
    grow_objects(effort);
}

} // namespace atrium::peers
