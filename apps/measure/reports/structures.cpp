// `atrium-peers --structures`: compares Atrium's own structures, on rays and on moving objects.

#include <list>

#include <atrium/container.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "rows.hpp"

namespace atrium::measure {
namespace {

constexpr std::array trees{"bvh", "kdtree", "octree", "quadtree"};

/// A world whose rays one structure answers.
struct StructureWorld {
    explicit StructureWorld(const char* structure) : world(bound_to(structure)) {}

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

void compare_rays(const TestScene& scene, const Effort& effort, const Table& table)
{
    std::list<StructureWorld> worlds(trees.begin(), trees.end());
    for (StructureWorld& each : worlds) {
        each.world.add({.mesh = scene.mesh});
        each.world.build();
    }
    const std::vector<Ray> rays = random_rays(scene.mesh.bounds(), effort.rays);
    std::vector<float> agreed;
    std::vector<float> distances;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        for (StructureWorld& each : worlds) {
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
    std::vector<std::string> cells{scene.name};
    for (const StructureWorld& each : worlds) {
        cells.push_back(fixed(median(worlds.front().times) / median(each.times), 2));
    }
    table.print_row(cells);
}

/// One-metre crates, one to every 64 cubic metres, that drift at 1 m/s and 60 frames a second.
class Crates : public StructureWorld {
public:
    Crates(const char* structure, std::size_t count, float top_speed = 0)
        : StructureWorld(structure)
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
        times.push_back(seconds_for([&] {
            for (std::size_t i = 0; i < moving; ++i) {
                // A stride that shares no factor with the count visits all, in no useful order.
                next_ = (next_ + 7919) % crates_.size();
                const auto& [id, way] = crates_[next_];
                world.update(id, {.position = world.find(id)->position + way * dt});
            }
            world.build(dt);
        }));
    }

private:
    std::vector<std::pair<ObjectId, Vec3>> crates_;
    std::size_t next_ = 0;
};

void compare_growth(const char* structure, const Effort& effort, const Table& table)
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
    table.print_row({structure, fixed(median(few.times) * 1e6), fixed(median(many.times) * 1e6),
                     fixed(median(many.times) / median(few.times), 2)});
}

void count_reinsertions(float top_speed, const Effort& effort, const Table& table)
{
    constexpr std::size_t count = 10'000;
    Crates crates("octree", count, top_speed);
    while (crates.times.size() < 15 * effort.rounds) {
        crates.frame(count);
    }
    Value counts = crates.world.service<Container>().report().front().statistics;
    const auto frames = static_cast<double>(crates.times.size());
    table.print_row({top_speed > 0 ? "with top speeds" : "without",
                     fixed(counts["reinsertions"].number() / frames),
                     fixed(counts["changes_of_cell"].number() / frames, 1),
                     fixed(median(crates.times) * 1e3, 2)});
}

} // namespace

void compare_structures(std::span<const std::filesystem::path> files, const Effort& effort)
{
    std::vector<Table::Column> columns{{"Single rays, against bvh's rate", -32}};
    for (const char* structure : trees) {
        columns.push_back({structure, 10});
    }
    const Table rays = Table::aligned(columns);
    for (const TestScene& scene : load_scenes(files)) {
        compare_rays(scene, effort, rays);
    }
    fmt::print("\n");
    const Table growth = Table::aligned(
        {{"100 moves, us a frame, among", -32}, {"10,000", 10}, {"100,000", 10}, {"ratio", 10}});
    for (const char* structure : trees) {
        compare_growth(structure, effort, growth);
    }
    fmt::print("\n");
    const Table moves = Table::aligned({{"10,000 moves in octree, a frame", -32},
                                        {"reinsertions", 14},
                                        {"changes of cell", 17},
                                        {"ms", 10}});
    for (const float top_speed : {0.0F, 1.0F}) {
        count_reinsertions(top_speed, effort, moves);
    }
}

} // namespace atrium::measure
