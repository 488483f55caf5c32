#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "embree.hpp"
#include "swarm.hpp"

namespace atrium::measure {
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
    const Table table = Table::aligned({{"triangles", 12},
                                        {"build ms", 12},
                                        {"ns a triangle", 16},
                                        {"bytes each", 14},
                                        {"ns a ray", 12}});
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
        table.print_row({fmt::to_string(triangles), fixed(median(times) * 1e3, 1),
                         fixed(median(times) * 1e9 / triangles), fixed(bytes / triangles),
                         fixed(seconds_a_ray(*world, mesh.bounds(), effort) * 1e9)});
    }
}

void grow_objects(const Effort& effort)
{
    fmt::print("\n");
    const Table table = Table::aligned({{"objects", 12},
                                        {"build ms", 12},
                                        {"ns an object", 16},
                                        {"bytes each", 14},
                                        {"ns a ray", 12},
                                        {"100 moves, us", 16}});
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
        table.print_row({std::to_string(count), fixed(build * 1e3, 1), fixed(build * 1e9 / objects),
                         fixed(bytes / objects),
                         fixed(seconds_a_ray(own->world, swarm.space, effort) * 1e9),
                         fixed(median(frames) * 1e6)});
    }
}

} // namespace

void time_growth(const Effort& effort)
{
    grow_triangles(effort);
    grow_objects(effort);
}

} // namespace atrium::measure
