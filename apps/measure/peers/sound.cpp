#include <malloc.h>

#include <numbers>

#include <measure/table.hpp>
#include <measure/timing.hpp>
#include "walk.hpp"

namespace atrium::peers {
namespace {

constexpr int copies_in_a_large_world = 10;

/// Counts the steps at which sources change little.
class Steadiness {
public:
    void note(const Propagation& before, const Propagation& after)
    {
        float change = 0;
        for (std::size_t band = 0; band < band_hertz.size(); ++band) {
            change = std::max(change, std::abs(after.loss_db[band] - before.loss_db[band]));
        }
        const float five_degrees = std::cos(std::numbers::pi_v<float> / 36);
        steps_ += 1;
        level_ += change < 2 ? 1 : 0;
        direction_ += after.direction.dot(before.direction) > five_degrees ? 1 : 0;
    }

    void print(std::string_view which) const
    {
        if (steps_ > 0) {
            print_figure(fmt::format("... {}: under 2 dB, %", which), 100 * level_ / steps_, 2);
            print_figure("... and under 5 degrees, %", 100 * direction_ / steps_, 2);
        }
    }

private:
    double steps_ = 0;
    double level_ = 0;
    double direction_ = 0;
};

struct WalkFigures {
    double percent_of_a_core = 0;
    /// Of single frames: any while the caches fill, and any after that.
    double slowest_cold_ms = 0;
    double slowest_ms = 0;
    /// Of sources that have lost under 60 dB, though a faint one's answer stands still for a while.
    Steadiness audible;
    /// Of loud ones, and only at steps where the answer changed.
    Steadiness loud;

    void note_steps(const Walk& walk, std::span<const Propagation> before)
    {
        for (std::size_t i = 0; i < before.size(); ++i) {
            const Propagation& after = walk.heard[i];
            const auto was_loud = [&](const Propagation& heard) {
                return is_loud(heard, walk.sources[i].place.position, walk.listener.position);
            };
            if (std::min(before[i].loss_db[1], after.loss_db[1]) <= 60) {
                audible.note(before[i], after);
            }
            if ((was_loud(before[i]) || was_loud(after)) &&
                (before[i].loss_db != after.loss_db || before[i].direction != after.direction)) {
                loud.note(before[i], after);
            }
        }
    }

    void print(std::string_view walk) const
    {
        print_figure(fmt::format("{}: % of a core", walk), percent_of_a_core, 1);
        print_figure("... slowest frame, ms", slowest_ms);
        print_figure("... slowest from cold", slowest_cold_ms);
        audible.print("steps of audible sources");
        loud.print("updates of loud sources");
    }
};

/// Half a second for each round fills the caches, and then two are measured.
WalkFigures time_walk(Walk& walk, std::size_t rounds, FunctionRef<void()> before_each_frame)
{
    WalkFigures figures;
    const std::size_t warm_up = rounds * frames_per_second / 2;
    const std::size_t seconds = 2 * rounds;
    for (std::size_t frame = 0; frame < warm_up + seconds * frames_per_second; ++frame) {
        before_each_frame();
        walk.move_sources();
        walk.move_listener();
        const std::vector<Propagation> before = walk.heard;
        const double ms = walk.listen();
        double& slowest = frame < warm_up ? figures.slowest_cold_ms : figures.slowest_ms;
        slowest = std::max(slowest, ms);
        if (frame >= warm_up) {
            figures.percent_of_a_core += ms / 10 / static_cast<double>(seconds);
            figures.note_steps(walk, before);
        }
    }
    return figures;
}

WalkFigures time_plain_walk(Site& site, std::size_t rounds)
{
    Walk walk(site);
    return time_walk(walk, rounds, [] {});
}

void time_first_answers(const Scene& scene, const Effort& effort)
{
    Site site(scene);
    std::vector<double> times;
    for (std::size_t i = 0; i < std::min(effort.rounds, site.places.size() / 2); ++i) {
        auto acoustics = site.world.query<Acoustics>();
        times.push_back(processor_ms_for([&] {
            static_cast<void>(acoustics.propagate({site.places[2 * i]}, {site.places[2 * i + 1]}));
        }));
    }
    print_figure("First settled answer of a new handle: median ms", median(times));
    print_figure("... slowest", std::ranges::max(times));
}

void time_walk_alone(const Scene& scene, const Effort& effort)
{
    Site site(scene);
    time_plain_walk(site, effort.rounds).print("A walk among 256 sources, 32 moving");
}

void time_large_world(const Scene& scene, const Effort& effort)
{
    // They take turns, so that whatever else the machine does falls on both.
    Site small(scene);
    Site large(scene, copies_in_a_large_world);
    Walk in_small(small);
    Walk in_large(large);
    std::array<double, 2> ms{};
    for (std::size_t frame = 0; frame < effort.rounds * frames_per_second; ++frame) {
        for (Walk* walk : {&in_small, &in_large}) {
            walk->move_sources();
            walk->move_listener();
            ms[walk == &in_large ? 1 : 0] += walk->listen();
        }
    }
    print_figure("The same walk among ten such levels, against one", ms[1] / ms[0], 2);
}

/// Boxes the size of people walk about, and the world is built at each frame.
void time_walk_with_props(const Scene& scene, const Effort& effort)
{
    Site site(scene);
    auto rays = site.world.query<RayShooting>();
    const Mesh body = box({-0.25F, -ear_height, -0.25F}, {0.25F, 0.3F, 0.25F});
    std::vector<std::pair<Walker, ObjectId>> props;
    for (std::size_t i = source_count + 1; props.size() < 16; ++i) {
        props.emplace_back(
            Walker(site.places[i], i),
            site.world.add({.mesh = body, .position = site.places[i], .role = Role::prop}));
    }
    site.settle();
    Walk walk(site);
    time_walk(walk, (effort.rounds + 1) / 2, [&] {
        for (auto& [walker, id] : props) {
            walker.step(rays, id);
            site.world.update(id, {.position = walker.position});
        }
        site.world.build(frame_seconds);
    }).print("With 16 props that walk too");
}

void enclose(World& world, const Box& air)
{
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        Box slab(air.min().array() - 0.05F, air.max().array() + 0.05F);
        if (side % 2 == 0) {
            slab.max()[axis] = air.min()[axis];
        } else {
            slab.min()[axis] = air.max()[axis];
        }
        world.add({.mesh = box(slab.min(), slab.max()), .role = Role::prop});
    }
}

/// Some are in small cases where they stood, and as many in a hall under the level.
void time_walk_with_sealed_sources(const Scene& scene, const Effort& effort)
{
    Site site(scene);
    const Vec3 corner(site.bounds.center().x() - 10, site.bounds.min().y() - 5,
                      site.bounds.center().z() - 10);
    enclose(site.world, {corner, corner + Vec3(20, 4, 20)});
    for (int i = 0; i < 16; ++i) {
        const Vec3& place = site.places[moving_count + i];
        enclose(site.world, {place.array() - 0.2F, place.array() + 0.2F});
        site.places[moving_count + 16 + i] =
            corner + Eigen::Vector3i(2 + i % 4 * 5, 2, 2 + i / 4 * 5).cast<float>();
    }
    site.settle();
    time_plain_walk(site, (effort.rounds + 1) / 2).print("With 32 of the sources sealed off");
}

double allocated_megabytes()
{
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

/// Everyone is carried on to the next of ten levels every so often, so that there is always more
/// to learn.
void measure_memory(const Scene& scene, const Effort& effort)
{
    constexpr int cache_mb = 16;
    Value config = default_config();
    config["plugins"].set("air_path", Value::map({{"cache_mb", cache_mb}}));
    Site site(scene, copies_in_a_large_world, config);
    const double before = allocated_megabytes();
    double peak = before;
    Walk walk(site);
    for (int copy = 0; copy < copies_in_a_large_world; ++copy) {
        walk.shift(site.offset_of(copy) - site.offset_of(std::max(copy - 1, 0)));
        for (std::size_t frame = 0; frame < 4 * effort.rounds; ++frame) {
            walk.move_sources();
            walk.move_listener();
            walk.listen();
            peak = std::max(peak, allocated_megabytes());
        }
    }
    print_figure(fmt::format("Through ten levels with cache_mb {}: most MB held", cache_mb),
                 peak - before, 1);
}

} // namespace

void time_sound(std::span<const std::filesystem::path> files, std::string_view only,
                const Effort& effort)
{
    // In the order of sound_parts.
    constexpr std::array<void (*)(const Scene&, const Effort&), sound_parts.size()> parts{
        time_first_answers, time_walk_alone,      time_opening_doors,
        time_large_world,   time_walk_with_props, time_walk_with_sealed_sources,
        measure_memory};
    for (const Scene& scene : load_scenes(files)) {
        fmt::print("{}\n", scene.name);
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (only.empty() || only == sound_parts[i]) {
                parts[i](scene, effort);
            }
        }
    }
}

} // namespace atrium::peers
