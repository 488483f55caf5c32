#include <measure/models.hpp>
#include <measure/motion.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "reports.hpp"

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
    // A batch is small enough to stay in the cache.
    std::vector<Hit> hits(4096);
    const auto trace = [&] {
        for (std::size_t first = 0; first < rays.size(); first += hits.size()) {
            const std::size_t count = std::min(hits.size(), rays.size() - first);
            shooting.closest(std::span(rays).subspan(first, count), std::span(hits).first(count));
        }
    };
    std::vector<double> times(std::min<std::size_t>(effort.rounds, 5));
    std::ranges::generate(times, [&] { return seconds_for(trace) / rays.size(); });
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
        const TestScene scene = cloud_of_cubes(count);
        const double start = heap_bytes();
        TestWorld own;
        const double build = seconds_for([&] { own.fill(scene); });
        const Motion motion = drift(scene, count / 100);
        std::vector<double> frames(50 * effort.rounds);
        for (std::size_t frame = 0; frame < frames.size(); ++frame) {
            const Edits edits = motion(frame);
            frames[frame] = seconds_for([&] { own.apply(edits); });
        }
        const auto objects = static_cast<double>(count);
        const double bytes = heap_bytes() - start - own.numbering_bytes();
        table.print_row({std::to_string(count), fixed(build * 1e3, 1), fixed(build * 1e9 / objects),
                         fixed(bytes / objects),
                         fixed(seconds_a_ray(own.world, space_of_props(scene), effort) * 1e9),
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
