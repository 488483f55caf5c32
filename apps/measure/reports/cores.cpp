#include <latch>
#include <list>
#include <thread>

#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "benchmark.hpp"

namespace atrium::measure {
namespace {

/// A world that times its builds and batches on a given number of threads, or on all cores for 0.
struct ThreadedWorld {
    explicit ThreadedWorld(int threads) : world(config_with_threads(threads)) {}

    void run(const Mesh& mesh, std::span<const Ray> rays)
    {
        // The mesh is copied, or the structure would reuse the tree that it built last time.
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

/// The machine's noise comes in bursts, so each run is compared with the one that ran next to it.
double median_ratio(std::vector<double> slow, const std::vector<double>& fast)
{
    std::ranges::transform(slow, fast, slow.begin(), std::divides());
    return median(slow);
}

/// One single-threaded world for each of the other cores.
using Others = std::list<ThreadedWorld>;

/// Runs one world while the others keep every other core busy. They share no data, so this gives
/// the best speed-up that this machine allows, whose cores may be hyperthreads or shared with other
/// machines.
void run_beside_others(ThreadedWorld& timed, Others& others, const Mesh& mesh,
                       std::span<const Ray> rays)
{
    std::latch started(static_cast<std::ptrdiff_t>(others.size()));
    std::vector<std::jthread> threads;
    for (ThreadedWorld& other : others) {
        threads.emplace_back([&](const std::stop_token& stop) {
            for (started.count_down(); !stop.stop_requested();) {
                other.run(mesh, rays);
            }
        });
    }
    started.wait();
    timed.run(mesh, rays);
}

} // namespace

void time_cores(std::span<const std::filesystem::path> files, const Effort& effort)
{
    const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
    const Table table = Table::aligned({{fmt::format("Rate on {} cores, against one", cores), -34},
                                        {"first build", 12},
                                        {"build", 8},
                                        {"batch", 8},
                                        {"apart: build", 16},
                                        {"batch", 8},
                                        {"ms to build on one", 20}});
    for (const TestScene& scene : load_scenes(files)) {
        const std::vector<Ray> rays = random_rays(scene.mesh.bounds(), effort.rays);
        std::array<std::vector<double>, 2> first_builds;
        for (std::size_t round = 0; round < 2 * effort.rounds; ++round) {
            ThreadedWorld fresh(static_cast<int>(round % 2));
            fresh.run(scene.mesh, {});
            first_builds[round % 2].push_back(fresh.builds.front());
        }
        ThreadedWorld one(1);
        ThreadedWorld all(0);
        ThreadedWorld apart(1);
        Others others;
        while (others.size() + 1 < cores) {
            others.emplace_back(1);
        }
        for (std::size_t round = 0; round < effort.rounds; ++round) {
            one.run(scene.mesh, rays);
            all.run(scene.mesh, rays);
            run_beside_others(apart, others, scene.mesh, rays);
        }
        if (!std::ranges::equal(one.hits, all.hits, {}, &Hit::distance, &Hit::distance)) {
            throw Error(scene.name + ": answers differ with the number of threads");
        }
        table.print_row({"  " + scene.name,
                         fixed(median_ratio(first_builds[1], first_builds[0]), 2),
                         fixed(median_ratio(one.builds, all.builds), 2),
                         fixed(median_ratio(one.batches, all.batches), 2),
                         fixed(cores * median_ratio(one.builds, apart.builds), 2),
                         fixed(cores * median_ratio(one.batches, apart.batches), 2),
                         fixed(median(one.builds) * 1e3, 1)});
    }
}

} // namespace atrium::measure
