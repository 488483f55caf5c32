#include <list>

#include <fmt/format.h>

#include <atrium/container.hpp>

#include "rows.hpp"
#include <measure/scenes.hpp>
#include <measure/timing.hpp>

namespace atrium::peers {
namespace {

constexpr std::array trees{"bvh", "kdtree", "octree", "quadtree"};

/// A world whose rays one structure answers.
struct Contender {
    explicit Contender(const char* structure) : world(bound_to(structure)) {}

    static Value bound_to(const char* structure)
    {
        Value config;
        config["plugins"]["cds_container"]["queries"].set("all", structure);
        return config;
    }

    World world;
    RayShooting rays = world.query<RayShooting>();
    std::vector<double> times;
};

void compare_rays(const Scene& scene, const Effort& effort)
{
    std::list<Contender> contenders(trees.begin(), trees.end());
    for (Contender& each : contenders) {
        each.world.add({.mesh = scene.mesh});
        each.world.build();
    }
    const std::vector<Ray> rays = random_rays(scene.mesh.bounds(), effort.rays);
    std::vector<float> agreed;
    std::vector<float> distances;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        for (Contender& each : contenders) {
            each.times.push_back(time_rays(rays, distances, [&](const Ray& ray) {
                const auto hit = each.rays.closest(ray);
                return hit ? hit->distance : infinity;
            }));
            if (!agreed.empty() && distances != agreed) {
                throw Error(scene.name + ": the structures' answers differ");
            }
            agreed = distances;
        }
    }
    fmt::print("{:<32}", scene.name);
    for (const Contender& each : contenders) {
        fmt::print("{:>10.2f}", median(contenders.front().times) / median(each.times));
    }
    fmt::print("\n");
}

/// One-metre crates, one to every 64 cubic metres, that drift at 1 m/s and 60 frames a second.
class Crates : public Contender {
public:
    Crates(const char* structure, std::size_t count, float top_speed = 0) : Contender(structure)
    {
        const Mesh crate = box({0, 0, 0}, {1, 1, 1});
        const Box space(Vec3::Zero(), Vec3::Constant(4 * std::cbrt(static_cast<float>(count))));
        for (const Ray& start : random_rays(space, count)) {
            crates_.emplace_back(
                world.add({.mesh = crate, .position = start.origin, .top_speed = top_speed}),
                start.direction);
        }
        world.build();
    }

    /// Times the edits and the build of a frame in which the next `moving` crates move.
    void frame(std::size_t moving)
    {
        constexpr float dt = 1.0F / 60;
        const auto start = std::chrono::steady_clock::now();
        for (std::size_t i = 0; i < moving; ++i) {
            // A stride that shares no factor with the count visits all, in no useful order.
            next_ = (next_ + 7919) % crates_.size();
            const auto& [id, way] = crates_[next_];
            world.update(id, {.position = world.find(id)->position + way * dt});
        }
        world.build(dt);
        times.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }

private:
    std::vector<std::pair<ObjectId, Vec3>> crates_;
    std::size_t next_ = 0;
};

void compare_growth(const char* structure, const Effort& effort)
{
    Crates few(structure, 10'000);
    Crates many(structure, 100'000);
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        for (Crates* crates : {&few, &many}) {
            for (int frame = 0; frame < 100; ++frame) {
                crates->frame(100);
            }
        }
    }
    fmt::print("{:<32}{:>10.0f}{:>10.0f}{:>10.2f}\n", structure, median(few.times) * 1e6,
               median(many.times) * 1e6, median(many.times) / median(few.times));
}

void count_reinsertions(float top_speed, const Effort& effort)
{
    constexpr std::size_t count = 10'000;
    Crates crates("octree", count, top_speed);
    while (crates.times.size() < 15 * effort.rounds) {
        crates.frame(count);
    }
    Value counts = crates.world.service<Container>().report().front().statistics;
    const auto frames = static_cast<double>(crates.times.size());
    fmt::print("{:<32}{:>14.0f}{:>17.1f}{:>10.2f}\n", top_speed > 0 ? "with top speeds" : "without",
               counts["reinsertions"].number() / frames,
               counts["changes_of_cell"].number() / frames, median(crates.times) * 1e3);
}

} // namespace

void compare_structures(std::span<const std::filesystem::path> files, const Effort& effort)
{
    fmt::print("{:<32}{:>10}\n", "Single rays, against bvh's rate", fmt::join(trees, ""));
    for (const Scene& scene : load_scenes(files)) {
        compare_rays(scene, effort);
    }
    fmt::print("\n{:<32}{:>10}{:>10}{:>10}\n", "100 moves, us a frame, among", "10,000", "100,000",
               "ratio");
    for (const char* structure : trees) {
        compare_growth(structure, effort);
    }
    fmt::print("\n{:<32}{:>14}{:>17}{:>10}\n", "10,000 moves in octree, a frame", "reinsertions",
               "changes of cell", "ms");
    for (const float top_speed : {0.0F, 1.0F}) {
        count_reinsertions(top_speed, effort);
    }
}

} // namespace atrium::peers
