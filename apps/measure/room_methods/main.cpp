// Compares the ways in which quadtree can find rooms. See docs/irndorfer.md.

#include <ctime>
#include <iostream>
#include <numeric>
#include <random>

#include <fmt/core.h>

#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>

#include <support/eighteen_walls.hpp>

namespace atrium::room_methods {
namespace {

constexpr std::array methods{"point_box", "aabb_aabb", "hybrid_1", "hybrid_2", "default"};
constexpr std::array scales{0.5F, 1.0F, 1.5F};
/// Each wall is edited in three of them.
constexpr std::size_t rounds = 54;
constexpr std::size_t lookups = 20'000;

/// Times are the least so far.
struct Row {
    double build_seconds = infinity;
    /// By wall.
    std::vector<double> edit_seconds = std::vector<double>(eighteen_walls().size(), infinity);
    double lookup_seconds = infinity;
    std::size_t rooms = 0;
    float area = 0;
    Value statistics{};
};

/// On all threads together.
template <class Work>
double processor_seconds(const Work& work)
{
    const std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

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

/// Asks for every aperture, so that a method gains nothing by putting that work off.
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

void measure_once(std::string_view method, float scale, std::size_t round, Row& row)
{
    World world(config_for(method));
    std::vector<ObjectId> ids;
    for (const WallLine& wall : eighteen_walls()) {
        ids.push_back(world.add(wall.object(scale)));
    }
    row.build_seconds = std::min(row.build_seconds, processor_seconds([&] { catch_up(world); }));

    auto lookup = world.query<RegionLookup>();
    row.rooms = lookup.all().size() - 1;
    row.area = 0;
    for (const Region& region : lookup.all()) {
        row.area += region.area;
    }
    row.statistics = world.service<Container>().report().front().statistics;

    const std::vector<Vec3> points = points_on_plan(scale);
    std::vector<RegionId> regions(points.size());
    const double all_lookups = processor_seconds([&] { lookup.at(points, regions); });
    row.lookup_seconds = std::min(row.lookup_seconds, all_lookups / lookups);

    const std::size_t edited = round % ids.size();
    const ObjectSettings wall = eighteen_walls()[edited].object(scale);
    const double both_edits = processor_seconds([&] {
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
    return count != nullptr ? fmt::format("{:.0f}", count->number()) : "";
}

void print_table()
{
    fmt::print(
        "| Scale | `room_method` | Rooms | Area, m² | Build, ms | Edit, ms | Lookup, ns | Leaves | "
        "Cells | Bytes |\n|---|---|---|---|---|---|---|---|---|---|\n");
    for (const float scale : scales) {
        // In turn, so that a busy spell on the machine falls on all alike.
        std::array<Row, methods.size()> rows;
        for (std::size_t round = 0; round < rounds; ++round) {
            for (std::size_t i = 0; i < methods.size(); ++i) {
                measure_once(methods[i], scale, round, rows[i]);
            }
        }
        for (std::size_t i = 0; i < methods.size(); ++i) {
            const Row& row = rows[i];
            fmt::print("| {} | `{}` | {} | {:.1f} | {:.2f} | {:.2f} | {:.0f} | {} | {} | {} |\n",
                       scale, methods[i], row.rooms, row.area, row.build_seconds * 1e3,
                       mean(row.edit_seconds) * 1e3, row.lookup_seconds * 1e9,
                       count_of(row.statistics, "room_leaves"),
                       count_of(row.statistics, "room_cells"),
                       count_of(row.statistics, "room_bytes"));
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
} // namespace atrium::room_methods

int main(int argc, char** argv)
{
    try {
        const std::string_view option = argc == 2 ? argv[1] : "";
        if (argc == 1) {
            atrium::room_methods::print_table();
        } else if (option == "--scene") {
            atrium::room_methods::print_scene();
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
