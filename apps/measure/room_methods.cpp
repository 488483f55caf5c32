// atrium-room-methods: times each of quadtree's methods of finding rooms on a plan of eighteen
// walls, and prints the table of docs/methods/irndorfer.md. Each time is processor time, and is the
// least of many rounds, since other work on the machine can only add to it.

#include <iostream>
#include <numeric>
#include <random>

#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>
#include <support/eighteen_walls.hpp>

namespace atrium::measure {
namespace {

using room_methods::eighteen_walls;
using room_methods::WallLine;

constexpr std::array methods{"point_box", "aabb_aabb", "hybrid_1", "hybrid_2", "default"};
constexpr std::array scales{0.5F, 1.0F, 1.5F};
/// Each of the eighteen walls is edited in three rounds.
constexpr std::size_t rounds = 54;
constexpr std::size_t lookups = 20'000;

/// The figures of one method at one scale. Each time is the least seen so far.
struct MethodFigures {
    double build_seconds = infinity;
    /// One for each wall.
    std::vector<double> edit_seconds = std::vector<double>(eighteen_walls().size(), infinity);
    double lookup_seconds = infinity;
    std::size_t rooms = 0;
    float area = 0;
    Value statistics{};
};

Value config_for(std::string_view method)
{
    return Value::parse(
        fmt::format("plugins: {{cds_container: {{threads: 1, structures: "
                    "{{quadtree: {{room_method: {}}}}}, queries: {{all: quadtree}}}}}}",
                    method),
        "room methods");
}

std::vector<Vec3> points_on_plan(float scale)
{
    Box bounds;
    for (const WallLine& wall : eighteen_walls()) {
        bounds.extend(scale * Vec3(wall.from.x(), 0, wall.from.y()));
    }
    std::mt19937 random(1);
    std::uniform_real_distribution<float> x(bounds.min().x(), bounds.max().x());
    std::uniform_real_distribution<float> z(bounds.min().z(), bounds.max().z());
    std::vector<Vec3> points(lookups);
    std::ranges::generate(points, [&] { return Vec3{x(random), 1.5F, z(random)}; });
    return points;
}

/// Builds, waits for the rooms, and asks for every aperture, so that a method gains nothing by
/// putting that work off.
void catch_up(World& world)
{
    world.build();
    auto lookup = world.query<RegionLookup>();
    auto search = world.query<ApertureSearch>();
    world.settle();
    for (const Region& region : lookup.all()) {
        static_cast<void>(search.of(region.id));
    }
}

void measure_once(std::string_view method, float scale, std::size_t round, MethodFigures& row)
{
    World world(config_for(method));
    std::vector<ObjectId> ids;
    for (const WallLine& wall : eighteen_walls()) {
        ids.push_back(world.add(wall.object(scale)));
    }
    row.build_seconds =
        std::min(row.build_seconds, processor_seconds_for([&] { catch_up(world); }));

    auto lookup = world.query<RegionLookup>();
    row.rooms = lookup.all().size() - 1;
    row.area = 0;
    for (const Region& region : lookup.all()) {
        row.area += region.area;
    }
    row.statistics = world.service<Container>().report().front().statistics;

    const std::vector<Vec3> points = points_on_plan(scale);
    std::vector<RegionId> regions(points.size());
    const double all_lookups = processor_seconds_for([&] { lookup.at(points, regions); });
    row.lookup_seconds = std::min(row.lookup_seconds, all_lookups / lookups);

    const std::size_t edited = round % ids.size();
    const ObjectSettings wall = eighteen_walls()[edited].object(scale);
    const double both_edits = processor_seconds_for([&] {
        world.remove(ids[edited]);
        catch_up(world);
        world.add(wall);
        catch_up(world);
    });
    row.edit_seconds[edited] = std::min(row.edit_seconds[edited], both_edits / 2);
}

double mean(const std::vector<double>& numbers)
{
    return std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(numbers.size());
}

std::string count_of(const Value& statistics, std::string_view key)
{
    const Value* count = statistics.find(key);
    return count != nullptr ? fixed(count->number()) : "";
}

void print_table()
{
    const Table table = Table::markdown({"Scale", "`room_method`", "Rooms", "Area, m²", "Build, ms",
                                         "Edit, ms", "Lookup, ns", "Leaves", "Cells", "Bytes"});
    for (const float scale : scales) {
        // The methods take turns, so that a busy spell on the machine slows all alike.
        std::array<MethodFigures, methods.size()> rows;
        for (std::size_t round = 0; round < rounds; ++round) {
            for (std::size_t i = 0; i < methods.size(); ++i) {
                measure_once(methods[i], scale, round, rows[i]);
            }
        }
        for (std::size_t i = 0; i < methods.size(); ++i) {
            const MethodFigures& row = rows[i];
            table.print_row(
                {fmt::to_string(scale), fmt::format("`{}`", methods[i]), std::to_string(row.rooms),
                 fixed(row.area, 1), fixed(row.build_seconds * 1e3, 2),
                 fixed(mean(row.edit_seconds) * 1e3, 2), fixed(row.lookup_seconds * 1e9),
                 count_of(row.statistics, "room_leaves"), count_of(row.statistics, "room_cells"),
                 count_of(row.statistics, "room_bytes")});
        }
    }
}

void print_scene()
{
    const auto list = [](const Vec3& v) {
        return fmt::format("[{}, {}, {}]", v.x(), v.y(), v.z());
    };
    fmt::print("version: 1\nobjects:\n");
    int number = 0;
    for (const WallLine& wall : eighteen_walls()) {
        fmt::print("  - {{name: wall{}, box: {{min: {}, max: {}}}, material: {}, position: {}, "
                   "rotation: {}}}\n",
                   ++number, list(wall.local_box().min()), list(wall.local_box().max()),
                   wall.material, list(wall.object().position), list({0, wall.degrees(), 0}));
    }
}

} // namespace
} // namespace atrium::measure

int main(int argc, char** argv)
{
    try {
        const std::string_view option = argc == 2 ? argv[1] : "";
        if (argc == 1) {
            atrium::measure::print_table();
        } else if (option == "--scene") {
            atrium::measure::print_scene();
        } else {
            const bool asked = option == "--help" || option == "-h";
            (asked ? std::cout : std::cerr)
                << "Usage: atrium-room-methods [--scene]\n"
                   "Times quadtree's ways to find rooms on a plan of 18 walls, or prints that "
                   "plan as a scene.\n";
            return asked ? 0 : 2;
        }
    } catch (const std::exception& error) {
        std::cerr << "atrium-room-methods: " << error.what() << '\n';
        return 1;
    }
    return 0;
}
