#include <latch>
#include <list>
#include <thread>

#include <fmt/format.h>

#include <measure/timing.hpp>
#include "benchmark.hpp"

namespace atrium::peers {
namespace {

/// A world that builds and traces on so many threads; 0 for all.
struct Crew {
    explicit Crew(int threads) : world(config_with_threads(threads)) {}

    void take_turn(const Mesh& mesh, std::span<const Ray> rays)
    {
        // A copy, or it would find the trees that it has made before.
        const MeshPart& part = *mesh.parts().front();
        const ObjectId object = world.add({.mesh = Mesh(part.vertices, part.triangles)});
        builds.push_back(seconds_for([&] { world.build(); }));
        hits.resize(rays.size());
        batches.push_back(seconds_for([&] { shooting.closest(rays, hits); }));
        world.remove(object);
        world.build();
        world.build();
    }

    World world;
    RayShooting shooting = world.query<RayShooting>();
    std::vector<Hit> hits;
    std::vector<double> builds;
    std::vector<double> batches;
};

/// The machine's noise comes in spells, so each turn is compared with its neighbour.
double median_ratio(std::vector<double> slow, const std::vector<double>& fast)
{
    std::ranges::transform(slow, fast, slow.begin(), std::divides());
    return median(slow);
}

/// As many as there are other cores, each on one thread.
using Others = std::list<Crew>;

/// A turn while the others take theirs. They share nothing, so this is the most that sharing one
/// job could gain, on cores that may be halves of one or have other tenants.
void take_turn_in_company(Crew& crew, Others& others, const Mesh& mesh, std::span<const Ray> rays)
{
    std::latch started(static_cast<std::ptrdiff_t>(others.size()));
    std::vector<std::jthread> threads;
    for (Crew& other : others) {
        threads.emplace_back([&](const std::stop_token& stop) {
            for (started.count_down(); !stop.stop_requested();) {
                other.take_turn(mesh, rays);
            }
        });
    }
    started.wait();
    crew.take_turn(mesh, rays);
}

} // namespace

void time_cores(std::span<const std::filesystem::path> files, const Effort& effort)
{
    const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
    fmt::print("{:<34}{:>12}{:>8}{:>8}{:>16}{:>8}{:>20}\n",
               fmt::format("Rate on {} cores, against one", cores), "first build", "build", "batch",
               "apart: build", "batch", "ms to build on one");
    for (const Scene& scene : load_scenes(files)) {
        const std::vector<Ray> rays = random_rays(scene.mesh.bounds(), effort.rays);
        std::array<std::vector<double>, 2> first_builds;
        for (std::size_t round = 0; round < 2 * effort.rounds; ++round) {
            Crew fresh(static_cast<int>(round % 2));
            fresh.take_turn(scene.mesh, {});
            first_builds[round % 2].push_back(fresh.builds.front());
        }
        Crew one(1);
        Crew all(0);
        Crew apart(1);
        Others others;
        while (others.size() + 1 < cores) {
            others.emplace_back(1);
        }
        for (std::size_t round = 0; round < effort.rounds; ++round) {
            one.take_turn(scene.mesh, rays);
            all.take_turn(scene.mesh, rays);
            take_turn_in_company(apart, others, scene.mesh, rays);
        }
        if (!std::ranges::equal(one.hits, all.hits, {}, &Hit::distance, &Hit::distance)) {
            throw Error(scene.name + ": answers differ with the number of threads");
        }
        fmt::print("  {:<32}{:>12.2f}{:>8.2f}{:>8.2f}{:>16.2f}{:>8.2f}{:>20.1f}\n", scene.name,
                   median_ratio(first_builds[1], first_builds[0]),
                   median_ratio(one.builds, all.builds), median_ratio(one.batches, all.batches),
                   cores * median_ratio(one.builds, apart.builds),
                   cores * median_ratio(one.batches, apart.batches), median(one.builds) * 1e3);
    }
}

} // namespace atrium::peers
