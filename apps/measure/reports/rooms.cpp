// `atrium-reports --rooms`: what rooms cost to build, to update as doors come and go, and to look
// up.

#include <atrium/acoustics.hpp>
#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>
#include <atrium/scene.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "reports.hpp"

namespace atrium::measure {
namespace {

/// A world with the default bindings, and its rooms.
struct RoomsWorld {
    explicit RoomsWorld(std::span<const ObjectSettings> objects, int threads = 0)
        : world(config_with_threads(threads))
    {
        for (const ObjectSettings& object : objects) {
            world.add(object);
        }
        world.build();
        build_ms = milliseconds_for([&] {
            search = world.query<ApertureSearch>();
            lookup = world.query<RegionLookup>();
            static_cast<void>(lookup->all());
        });
        world.settle();
    }

    /// What the rooms and their structure hold.
    [[nodiscard]] double megabytes()
    {
        for (const StructureReport& report : world.service<Container>().report()) {
            if (const Value* bytes = report.statistics.find("room_bytes")) {
                return (bytes->number() + static_cast<double>(report.bytes)) / 1e6;
            }
        }
        return 0;
    }

    /// Times the edit and build on this thread, and all until the new apertures can be read.
    void time_edit(FunctionRef<void()> edit, const Vec3& nearby)
    {
        settled_ms.push_back(milliseconds_for([&] {
            own_thread_ms.push_back(milliseconds_for([&] {
                edit();
                world.build();
            }));
            world.settle();
            static_cast<void>(search->around(nearby));
        }));
    }

    World world;
    std::optional<RegionLookup> lookup;
    std::optional<ApertureSearch> search;
    double build_ms = 0;
    std::vector<double> own_thread_ms;
    std::vector<double> settled_ms;
};

/// A door for each of up to twenty of the doorways that a level has.
std::vector<Box> doors_for(RoomsWorld& level)
{
    std::vector<Box> doors;
    for (const Region& room : level.lookup->all()) {
        for (const Aperture& way : level.search->of(room.id)) {
            if (way.open && way.to > room.id && way.area > 1 && way.area < 20 &&
                doors.size() < 20) {
                Box& door = doors.emplace_back();
                for (const Vec3& corner : way.outline) {
                    door.extend(corner - Vec3::Constant(0.05F))
                        .extend(corner + Vec3::Constant(0.05F));
                }
            }
        }
    }
    return doors;
}

void time_lookups(RoomsWorld& level, const Box& bounds, const Effort& effort)
{
    std::vector<Ray> rays = random_rays(bounds, effort.rays);
    std::erase_if(rays, [&](const Ray& ray) {
        const auto region = level.lookup->at(ray.origin);
        return !region || region->outside;
    });
    if (rays.empty()) {
        return;
    }
    auto shooting = level.world.query<RayShooting>();
    const std::vector<Ray> anywhere = random_rays(bounds, rays.size());
    const auto look_up = [&](const Ray& ray) { return level.lookup->at(ray.origin) ? 1.0F : 0.0F; };
    const auto shoot = [&](const Ray& ray) { return shooting.closest(ray) ? 1.0F : 0.0F; };
    std::array<std::vector<double>, 4> times;
    std::vector<float> answers;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        times[0].push_back(time_rays(rays, answers, look_up));
        times[1].push_back(time_rays(rays, answers, shoot));
        times[2].push_back(time_rays(anywhere, answers, look_up));
        times[3].push_back(time_rays(anywhere, answers, shoot));
    }
    print_figure("Lookup in a room, ns", median(times[0]) * 1e9);
    print_figure("... in rays from the same points", median(times[0]) / median(times[1]), 2);
    print_figure("Lookup anywhere in the bounds, ns", median(times[2]) * 1e9);
    print_figure("... in rays from the same points", median(times[2]) / median(times[3]), 2);
}

void time_doors(const TestScene& scene, const Effort& effort)
{
    RoomsWorld one(std::array{ObjectSettings{.mesh = scene.mesh}});
    const std::vector<Box> doors = doors_for(one);
    if (doors.empty()) {
        return;
    }
    std::vector<ObjectSettings> copies;
    copies.reserve(10);
    for (int i = 0; i < 10; ++i) {
        copies.push_back({.mesh = scene.mesh, .position = offset_of_copy(scene.mesh.bounds(), i)});
    }
    RoomsWorld ten(copies);
    for (std::size_t round = 0; round < (effort.rounds + 3) / 4; ++round) {
        for (const Box& door : doors) {
            for (RoomsWorld* level : {&one, &ten}) {
                ObjectId id;
                const Vec3 nearby = door.min() - Vec3(0.3F, -0.5F, 0.3F);
                level->time_edit(
                    [&] { id = level->world.add({.mesh = box(door.min(), door.max())}); }, nearby);
                level->time_edit([&] { level->world.remove(id); }, nearby);
            }
        }
    }
    fmt::print("{}, with a door in each of {} doorways in turn\n", scene.name, doors.size());
    print_figure("Added or removed, until settled: median ms", median(one.settled_ms), 1);
    // Each round makes the same edits, so an edit's median leaves out the machine's hiccups.
    std::vector<std::vector<double>> by_edit(2 * doors.size());
    for (std::size_t i = 0; i < one.settled_ms.size(); ++i) {
        by_edit[i % by_edit.size()].push_back(one.settled_ms[i]);
    }
    print_figure("... median of the slowest door", median(std::ranges::max(by_edit, {}, median)),
                 1);
    print_figure("... slowest of all", std::ranges::max(one.settled_ms), 1);
    print_figure("... median on the caller's thread", median(one.own_thread_ms), 2);
    print_figure("... median among ten such levels, against one",
                 median(ten.settled_ms) / median(one.settled_ms), 2);
}

void time_level(const TestScene& scene, const Effort& effort)
{
    const std::array objects{ObjectSettings{.mesh = scene.mesh}};
    std::array<std::vector<double>, 2> build_ms;
    for (std::size_t round = 0; round < (effort.rounds + 3) / 4; ++round) {
        build_ms[0].push_back(RoomsWorld(objects).build_ms);
        build_ms[1].push_back(RoomsWorld(objects, 1).build_ms);
    }
    RoomsWorld level(objects);
    fmt::print("{}\n", scene.name);
    print_figure("Rooms", static_cast<double>(level.lookup->all().size() - 1));
    print_figure("Build with apertures, on all cores, ms", median(build_ms[0]));
    print_figure("... on one", median(build_ms[1]));
    print_figure("Rooms and their structure, MB", level.megabytes(), 1);
    print_figure("Peak of this process so far, MB", peak_megabytes());
    time_lookups(level, scene.mesh.bounds(), effort);
}

void time_hut(const Effort& effort)
{
    const std::vector<ObjectSettings> hut = hut_walls();
    std::vector<ObjectSettings> on_ground = hut;
    on_ground.push_back({.mesh = box({-500, -1, -500}, {500, 0, 500})});
    std::array<std::vector<double>, 2> build_ms;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        build_ms[0].push_back(RoomsWorld(hut).build_ms);
        build_ms[1].push_back(RoomsWorld(on_ground).build_ms);
    }
    fmt::print("A hut of 5 x 3 x 4 m\n");
    print_figure("Build, ms", median(build_ms[0]), 1);
    print_figure("On 1 km of ground, against alone: time",
                 median(build_ms[1]) / median(build_ms[0]), 2);
    print_figure("... memory", RoomsWorld(on_ground).megabytes() / RoomsWorld(hut).megabytes(), 2);
}

/// Prints what the first questions cost in a scene file, each in a new world and by the wall clock.
void time_first_questions(const std::filesystem::path& file)
{
    const auto after_the_first_ray = [&](FunctionRef<void(World&, const Vec3&, const Vec3&)> ask) {
        World world;
        std::optional<Scene> scene;
        const double ms = milliseconds_for([&] {
            scene.emplace(world, file);
            static_cast<void>(world.query<RayShooting>().any({Vec3::Zero(), Vec3::UnitY()}));
        });
        const auto listener = scene->listener();
        if (!listener || scene->sources().empty()) {
            throw Error(file.string() + ": a scene file needs a listener and a source");
        }
        ask(world, listener->position, scene->sources().front().settings.position);
        return ms;
    };
    fmt::print("{}\n", file.string());
    after_the_first_ray([](World& world, const Vec3& listener, const Vec3& /*source*/) {
        const double before = heap_bytes();
        std::optional<RegionLookup> rooms;
        print_figure("The first lookup, ms", milliseconds_for([&] {
                         rooms = world.query<RegionLookup>();
                         static_cast<void>(rooms->at(listener));
                     }));
        std::size_t count = 0;
        print_figure("Then all the rooms, ms",
                     milliseconds_for([&] { count = rooms->all().size() - 1; }));
        world.settle();
        print_figure("... their number", static_cast<double>(count));
        print_figure("... MB, with their structure", (heap_bytes() - before) / 1e6);
    });
    const double loading_ms =
        after_the_first_ray([](World& world, const Vec3& listener, const Vec3& source) {
            print_figure("The first settled sound, ms", milliseconds_for([&] {
                             auto acoustics = world.query<Acoustics>();
                             world.settle();
                             static_cast<void>(acoustics.propagate({source}, {listener}));
                         }));
        });
    print_figure("Loading and the first ray, ms", loading_ms);
}

} // namespace

void time_rooms(std::span<const std::filesystem::path> files, const Effort& effort)
{
    if (!files.empty() && files.front().extension() == ".yaml") {
        std::ranges::for_each(files, time_first_questions);
        return;
    }
    time_hut(effort);
    const std::vector<TestScene> scenes = load_scenes(files);
    for (const TestScene& scene : scenes) {
        time_level(scene, effort);
    }
    // Last, since worlds of ten levels raise the process's peak.
    for (const TestScene& scene : scenes) {
        time_doors(scene, effort);
    }
}

} // namespace atrium::measure
