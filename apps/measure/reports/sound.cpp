// `atrium-reports --sound`: what Acoustics::follow costs as a listener walks among many sources,
// and how smoothly its answers change.

#include <numbers>

#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "walk.hpp"

namespace atrium::measure {
namespace {

constexpr int large_world_scale = 10;

/// The largest difference in any band.
float difference_db(const Propagation& a, const Propagation& b)
{
    float most = 0;
    for (std::size_t band = 0; band < band_hertz.size(); ++band) {
        most = std::max(most, std::abs(a.loss_db[band] - b.loss_db[band]));
    }
    return most;
}

bool is_silent(const Propagation& heard)
{
    return std::ranges::min(heard.loss_db) >= silence_db;
}

/// Counts the steps at which a source's level changes by under 2 dB, and its direction by under 5
/// degrees. It leaves out those at which the source stays silent.
class SmoothnessCounter {
public:
    void note(const Propagation& before, const Propagation& after)
    {
        if (is_silent(before) && is_silent(after)) {
            return;
        }
        const float change = difference_db(before, after);
        const float five_degrees = std::cos(std::numbers::pi_v<float> / 36);
        steps_ += 1;
        level_ += change < 2 ? 1 : 0;
        jumps_ += change > 6 ? 1 : 0;
        largest_db_ = std::max(largest_db_, change);
        direction_ += after.direction.dot(before.direction) > five_degrees ? 1 : 0;
    }

    void print(std::string_view which) const
    {
        print_figure(which, steps_);
        if (steps_ > 0) {
            print_figure("... under 2 dB in every band, %", 100 * level_ / steps_, 3);
            print_figure("... over 6 dB", jumps_);
            print_figure("... largest, dB", largest_db_, 1);
            print_figure("... under 5 degrees, %", 100 * direction_ / steps_, 2);
        }
    }

private:
    double steps_ = 0;
    double level_ = 0;
    double jumps_ = 0;
    float largest_db_ = 0;
    double direction_ = 0;
};

struct WalkFigures {
    double percent_of_a_core = 0;
    /// The slowest frame while the caches fill, and the slowest after that.
    double slowest_cold_ms = 0;
    double slowest_ms = 0;
    /// A faint source is updated seldom, which flatters this figure.
    SmoothnessCounter all;
    /// For loud sources, and only at steps where the answer changed.
    SmoothnessCounter loud;

    void note_steps(const SoundWalk& walk, std::span<const Propagation> before)
    {
        for (std::size_t i = 0; i < before.size(); ++i) {
            const Propagation& after = walk.heard[i];
            const auto was_loud = [&](const Propagation& heard) {
                return is_loud(heard, walk.sources[i].place.position, walk.listener.position);
            };
            all.note(before[i], after);
            if ((was_loud(before[i]) || was_loud(after)) &&
                (before[i].loss_db != after.loss_db || before[i].direction != after.direction)) {
                loud.note(before[i], after);
            }
        }
    }

    void print(std::string_view walk) const
    {
        print_figure(fmt::format("{}: % of a core", walk), percent_of_a_core, 1);
        print_figure("... slowest frame, ms", slowest_ms, 1);
        print_figure("... slowest from cold", slowest_cold_ms, 1);
        all.print("Steps of sources that are not silent");
        loud.print("Updates of loud sources");
    }
};

/// For each round, half a second of warm-up fills the caches, and then two seconds are measured.
WalkFigures time_walk(SoundWalk& walk, std::size_t rounds, FunctionRef<void()> before_each_frame)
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

WalkFigures time_plain_walk(SoundScene& site, std::size_t rounds)
{
    SoundWalk walk(site);
    return time_walk(walk, rounds, [] {});
}

void time_first_answers(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    std::vector<double> times;
    for (std::size_t i = 0; i < std::min(effort.rounds, site.places.size() / 2); ++i) {
        auto acoustics = site.world.query<Acoustics>();
        times.push_back(processor_milliseconds_for([&] {
            static_cast<void>(acoustics.propagate({site.places[2 * i]}, {site.places[2 * i + 1]}));
        }));
    }
    print_figure("First settled answer of a new handle: median ms", median(times));
    print_figure("... slowest", std::ranges::max(times));
}

void time_walk_alone(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    time_plain_walk(site, effort.rounds).print("A walk among 256 sources, 32 moving");
}

/// Once a second, eight more of the sources that stand still are also asked of `propagate`, for
/// six frames in a row.
void compare_with_settled_answers(const SoundLevel& level, const Effort& effort)
{
    constexpr std::size_t sample_size = 8;
    constexpr std::size_t sampled_frames = 6;
    SoundScene site(level, effort.scale);
    SoundWalk walk(site);
    auto reference = site.world.query<Acoustics>();
    SmoothnessCounter steps;
    std::vector<double> errors_db;
    std::array<Propagation, sample_size> settled;
    for (std::size_t frame = 0; frame < (2 + 2 * effort.rounds) * frames_per_second; ++frame) {
        walk.move_sources();
        walk.move_listener();
        walk.listen();
        const std::size_t second = frame / frames_per_second;
        if (second < 2 || frame % frames_per_second >= sampled_frames) {
            continue;
        }
        for (std::size_t k = 0; k < sample_size; ++k) {
            const std::size_t i =
                moving_count + (second * sample_size + k) % (source_count - moving_count);
            const Propagation heard =
                reference.propagate(walk.sources[i].place, {walk.listener.position});
            if (frame % frames_per_second > 0) {
                steps.note(settled[k], heard);
            }
            if (!is_silent(heard) || !is_silent(walk.heard[i])) {
                errors_db.push_back(difference_db(heard, walk.heard[i]));
            }
            settled[k] = heard;
        }
    }
    steps.print("Steps of settled answers");
    if (!errors_db.empty()) {
        print_figure("From follow to the settled answer: median dB", median(errors_db), 2);
        print_figure("... 95th percentile", percentile(errors_db, 95), 2);
    }
}

void time_slices_alone(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    time_slices(site, effort, [] {});
}

void time_large_world(const SoundLevel& level, const Effort& effort)
{
    // They take turns, so that whatever else the machine does falls on both.
    SoundScene small(level, effort.scale);
    SoundScene large(level, large_world_scale * effort.scale);
    SoundWalk in_small(small);
    SoundWalk in_large(large);
    std::array<double, 2> ms{};
    for (std::size_t frame = 0; frame < effort.rounds * frames_per_second; ++frame) {
        for (SoundWalk* walk : {&in_small, &in_large}) {
            walk->move_sources();
            walk->move_listener();
            ms[walk == &in_large ? 1 : 0] += walk->listen();
        }
    }
    print_figure("The walk in a world ten times as large, relative cost", ms[1] / ms[0], 2);
}

/// Boxes the size of people walk about, and the world is built at each frame.
void time_walk_with_props(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    auto rays = site.world.query<RayShooting>();
    const Mesh body = box({-0.25F, -ear_height, -0.25F}, {0.25F, 0.3F, 0.25F});
    std::vector<std::pair<RandomWalker, ObjectId>> props;
    for (std::size_t i = source_count + 1; props.size() < 16; ++i) {
        props.emplace_back(
            RandomWalker(site.places[i], i),
            site.world.add({.mesh = body, .position = site.places[i], .role = Role::prop}));
    }
    site.settle();
    const auto move_props = [&] {
        for (auto& [walker, id] : props) {
            walker.step(rays, id);
            site.world.update(id, {.position = walker.position});
        }
        site.world.build(frame_seconds);
    };
    SoundWalk walk(site);
    Effort half = effort;
    half.rounds = (effort.rounds + 1) / 2;
    time_walk(walk, half.rounds, move_props).print("With 16 props that walk too");
    time_slices(site, half, move_props);
}

void enclose(World& world, const Box& air)
{
    for (const Mesh& wall : walls_around(air, 0.05F)) {
        world.add({.mesh = wall, .role = Role::prop});
    }
}

/// Sixteen sources are sealed in small boxes where they stand, and sixteen more in a hall under the
/// level.
void time_walk_with_sealed_sources(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    Box bounds = level.copied_bounds;
    if (bounds.isEmpty()) {
        std::ranges::for_each(site.places, [&](const Vec3& place) { bounds.extend(place); });
        bounds.min().y() -= ear_height + 1;
    }
    const Vec3 corner(bounds.center().x() - 10, bounds.min().y() - 5, bounds.center().z() - 10);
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

/// The listener and the sources jump to each of ten levels in turn, so that the caches keep
/// filling. It needs a level that is copied.
void measure_memory(const SoundLevel& level, const Effort& effort)
{
    constexpr int cache_mb = 16;
    if (level.copied_bounds.isEmpty()) {
        return;
    }
    Value config = default_config();
    config["plugins"].set("air_path", Value::map({{"cache_mb", cache_mb}}));
    // Rooms that were evicted and made again would count as the handle's.
    config["plugins"]["cds_container"]["structures"]["octree"].set("rooms_mb", 4000);
    SoundScene site(level, large_world_scale, config);
    const double before = heap_bytes();
    double peak = before;
    SoundWalk walk(site);
    for (int copy = 0; copy < large_world_scale; ++copy) {
        walk.shift(offset_of_copy(level.copied_bounds, copy) -
                   offset_of_copy(level.copied_bounds, std::max(copy - 1, 0)));
        for (std::size_t frame = 0; frame < 4 * effort.rounds; ++frame) {
            walk.move_sources();
            walk.move_listener();
            walk.listen();
            peak = std::max(peak, heap_bytes());
        }
    }
    print_figure(fmt::format("Through ten levels with cache_mb {}: most MB held", cache_mb),
                 (peak - before) / 1e6, 1);
}

} // namespace

void time_sound(std::span<const std::filesystem::path> files, std::span<const std::string> only,
                const Effort& effort)
{
    // In the order of sound_parts.
    constexpr std::array<void (*)(const SoundLevel&, const Effort&), sound_parts.size()> parts{
        time_first_answers, time_walk_alone,      compare_with_settled_answers,
        time_slices_alone,  time_mixing,          time_opening_doors,
        time_large_world,   time_walk_with_props, time_walk_with_sealed_sources,
        measure_memory,     measure_reverb,       time_hearing,
        count_heard_clicks, time_streaming};
    for (const SoundLevel& level : sound_levels(files)) {
        fmt::print("{}\n", level.name);
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (only.empty() || std::ranges::find(only, sound_parts[i]) != only.end()) {
                parts[i](level, effort);
            }
        }
    }
}

} // namespace atrium::measure
