// `atrium-reports --structures`: compares Atrium's own structures, on queries, builds, memory and
// moving objects. All times are the processor's, on one thread.

#include <list>

#include <atrium/collision.hpp>
#include <atrium/container.hpp>
#include <atrium/proximity.hpp>
#include <measure/models.hpp>
#include <measure/random.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "reports.hpp"

namespace atrium::measure {
namespace {

constexpr std::array trees{"bvh", "kdtree", "octree", "quadtree"};

/// A world whose queries one structure answers.
struct StructureWorld {
    explicit StructureWorld(const char* structure) : world(bound_to(structure)) {}

    static Value bound_to(const char* structure)
    {
        Value config = config_with_threads(1);
        config["plugins"]["cds_container"]["queries"].set("all", structure);
        return config;
    }

    /// Adds the scene, and times the build.
    void load(const TestScene& scene)
    {
        world.add({.mesh = scene.mesh});
        for (const Prop& prop : scene.props) {
            world.add({.mesh = scene.prop_meshes[prop.mesh],
                       .position = prop.position,
                       .rotation = prop.rotation});
        }
        build_seconds = processor_seconds_for([&] { world.build(); });
    }

    [[nodiscard]] StructureReport report() { return world.service<Container>().report().front(); }

    World world;
    RayShooting rays = world.query<RayShooting>();
    Collision collision = world.query<Collision>();
    Proximity proximity = world.query<Proximity>();
    double build_seconds = 0;
};

/// Prints a row: bvh's own cost in this unit, and each other structure's as a multiple of that.
void print_costs(const Table& table, const std::string& name, const std::vector<double>& costs,
                 double unit)
{
    std::vector<std::string> cells{name, fmt::format("{:.4g}", costs.front() / unit)};
    for (const double cost : std::span(costs).subspan(1)) {
        cells.push_back(fixed(cost / costs.front(), 2));
    }
    table.print_row(cells);
}

Table table_of_costs(const std::string& title)
{
    fmt::print("\n");
    std::vector<Table::Column> columns{{title, -36}};
    for (const char* structure : trees) {
        columns.push_back({structure, 10});
    }
    return Table::aligned(columns);
}

/// Runs `work(world)`, which returns its seconds, on each world in turn. Returns their medians.
template <class Worlds, class Work>
std::vector<double> median_times(Worlds& worlds, std::size_t rounds, const Work& work)
{
    std::vector<std::vector<double>> times(worlds.size());
    for (std::size_t round = 0; round < rounds; ++round) {
        auto own = times.begin();
        for (auto& each : worlds) {
            own++->push_back(work(each));
        }
    }
    std::vector<double> medians(times.size());
    std::ranges::transform(times, medians.begin(), median);
    return medians;
}

/// Random directions, from `height` above random spots of the faces that look up.
std::vector<Ray> starts_above_ground(StructureWorld& loaded, const Box& bounds, float height,
                                     std::size_t count)
{
    Random random(1);
    std::vector<Ray> starts;
    for (std::size_t tries = 0; starts.size() < count && tries < 100 * count; ++tries) {
        const auto ground = loaded.rays.closest({random.within(bounds), -Vec3::UnitY()});
        if (ground && ground->normal.y() > 0.5F) {
            starts.push_back({ground->point + height * Vec3::UnitY(), random.direction()});
        }
    }
    return starts.empty() ? random_rays(bounds, count) : starts;
}

void compare_queries(const TestScene& scene, const Effort& effort)
{
    const Table table = table_of_costs(scene.name);
    std::list<StructureWorld> worlds(trees.begin(), trees.end());
    std::vector<double> bytes;
    for (StructureWorld& each : worlds) {
        each.load(scene);
        bytes.push_back(static_cast<double>(each.report().bytes));
    }
    // A model that is too small to walk on gets a smaller character.
    const float metre = std::min(1.0F, scene.mesh.bounds().diagonal().norm() / 20);
    const std::vector<Ray> starts =
        starts_above_ground(worlds.front(), scene.mesh.bounds(), metre, effort.rays);
    // It asks one start in `stride`, so that the slower queries take about as long as the rays.
    const auto compare = [&](const std::string& name, std::size_t stride, const auto& ask) {
        std::vector<float> agreed;
        const auto round = [&](StructureWorld& each) {
            std::vector<float> distances((starts.size() + stride - 1) / stride);
            const double seconds = processor_seconds_for([&] {
                for (std::size_t i = 0; i < distances.size(); ++i) {
                    const std::optional<Hit> hit = ask(each, starts[i * stride]);
                    distances[i] = hit ? hit->distance : infinity;
                }
            });
            if (!agreed.empty() && distances != agreed) {
                throw Error(scene.name + ": the structures' answers differ for " + name);
            }
            agreed = distances;
            return seconds / static_cast<double>(distances.size());
        };
        print_costs(table, name, median_times(worlds, effort.rounds, round), 1e-9);
    };
    compare("a ray, ns", 1,
            [](StructureWorld& each, const Ray& start) { return each.rays.closest(start); });
    compare("a sweep, ns", 10, [&](StructureWorld& each, const Ray& start) {
        return each.collision.sweep({.from = start.origin,
                                     .to = start.origin + 5 * metre * start.direction,
                                     .radius = 0.3F * metre,
                                     .half_axis = 0.55F * metre * Vec3::UnitY()});
    });
    compare("a nearest point, ns", 5, [](StructureWorld& each, const Ray& start) {
        const auto found = each.proximity.around({.point = start.origin, .count = 1});
        return found.empty() ? std::nullopt : std::optional(found.front());
    });
    const auto build = [&](const char* structure) {
        StructureWorld fresh(structure);
        fresh.load(scene);
        return fresh.build_seconds;
    };
    print_costs(table, "the build, ms", median_times(trees, effort.rounds, build), 1e-3);
    print_costs(table, "memory, kB", bytes, 1e3);
}

/// What happens to a crate when its turn comes.
enum class Edit : std::uint8_t { drift, jump, replace };

/// One-metre crates, one to every 64 cubic metres, that drift at 1 m/s and 60 frames a second.
class Crates : public StructureWorld {
public:
    Crates(const char* structure, std::size_t count, float top_speed)
        : StructureWorld(structure),
          crate_{.mesh = box({0, 0, 0}, {1, 1, 1}), .top_speed = top_speed}
    {
        const Box space(Vec3::Zero(), Vec3::Constant(4 * std::cbrt(static_cast<float>(count))));
        for (const Ray& start : random_rays(space, count)) {
            crate_.position = start.origin;
            crates_.emplace_back(world.add(crate_), start);
        }
        world.build();
    }

    /// Returns the seconds that a frame's edits to the next `count` crates take, with its build.
    double frame(std::size_t count, Edit edit)
    {
        constexpr float dt = 1.0F / 60;
        return processor_seconds_for([&] {
            for (std::size_t i = 0; i < count; ++i) {
                // A stride that shares no factor with the count visits all, in no useful order.
                next_ = (next_ + 7919) % crates_.size();
                auto& [id, motion] = crates_[next_];
                crate_.position = edit == Edit::drift
                                      ? world.find(id)->position + motion.direction * dt
                                      : crates_[random_.below(crates_.size())].second.origin;
                if (edit == Edit::replace) {
                    world.remove(id);
                    id = world.add(crate_);
                } else {
                    world.update(id, {.position = crate_.position});
                }
            }
            world.build(dt);
        });
    }

private:
    ObjectSettings crate_;
    /// Each with the place where it started, and its velocity.
    std::vector<std::pair<ObjectId, Ray>> crates_;
    Random random_{2};
    std::size_t next_ = 0;
};

void compare_edits(std::size_t count, const Effort& effort)
{
    const Table table = table_of_costs(fmt::format("A frame among {} crates, us", count));
    std::list<Crates> worlds;
    for (const char* structure : trees) {
        worlds.emplace_back(structure, count, 1);
    }
    // A round's mean counts the frames that rebuild a tree, which a median would leave out.
    const auto compare = [&](const std::string& name, std::size_t edits, Edit edit, int frames) {
        const auto round = [&](Crates& crates) {
            double seconds = 0;
            for (int frame = 0; frame < frames; ++frame) {
                seconds += crates.frame(edits, edit);
            }
            return seconds / frames;
        };
        print_costs(table, name, median_times(worlds, effort.rounds, round), 1e-6);
    };
    compare("100 drift", 100, Edit::drift, 100);
    compare("all drift", count, Edit::drift, static_cast<int>(200'000 / count));
    compare("100 jump anywhere", 100, Edit::jump, 100);
    compare("100 are replaced", 100, Edit::replace, 100);
}

void count_reinsertions(float top_speed, const Effort& effort, const Table& table)
{
    constexpr std::size_t count = 10'000;
    Crates crates("octree", count, top_speed);
    std::vector<double> times(15 * effort.rounds);
    std::ranges::generate(times, [&] { return crates.frame(count, Edit::drift); });
    Value counts = crates.report().statistics;
    const auto frames = static_cast<double>(times.size());
    table.print_row({top_speed > 0 ? "with top speeds" : "without",
                     fixed(counts["reinsertions"].number() / frames),
                     fixed(counts["changes_of_cell"].number() / frames, 1),
                     fixed(median(times) * 1e3, 2)});
}

} // namespace

void compare_structures(std::span<const std::filesystem::path> files, const Effort& effort)
{
    fmt::print("Each structure's cost is a multiple of bvh's.\n");
    std::vector<TestScene> scenes = load_scenes(files);
    scenes.push_back({"atrium", atrium_hall()});
    scenes.push_back(heaps_of_props(5000));
    for (const TestScene& scene : scenes) {
        compare_queries(scene, effort);
    }
    for (const std::size_t count : {10'000, 100'000}) {
        compare_edits(count, effort);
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
