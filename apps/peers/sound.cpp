#include <ctime>
#include <numbers>

#include <fmt/format.h>

#include <atrium/acoustics.hpp>
#include <atrium/world.hpp>

#include "report.hpp"
#include "rows.hpp"
#include "scenes.hpp"
#include "timing.hpp"

namespace atrium::peers {
namespace {

constexpr float ear_height = 1.5F;
/// At this rate a walker at 1.5 m/s takes steps of 5 cm.
constexpr float frames_per_second = 30;
constexpr float stride = 0.05F;
constexpr std::size_t source_count = 256;
constexpr std::size_t moving_count = 32;
/// A step of a source that has lost more than this is not heard.
constexpr float audible_db = 60;

double processor_ms_for(FunctionRef<void()> work)
{
    const std::clock_t start = std::clock();
    work();
    return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Random points at ear height over a floor, with something overhead if the scene has such places.
std::vector<Vec3> standing_places(World& world, const Box& bounds, std::size_t count)
{
    auto rays = world.query<RayShooting>();
    std::array<std::vector<Vec3>, 2> places;
    for (const Ray& ray : random_rays(bounds, 100 * count)) {
        const auto floor = rays.closest(ray.origin, -Vec3::UnitY());
        if (!floor || floor->normal.y() < 0.7F) {
            continue;
        }
        const auto roof = rays.closest(floor->point + 0.01F * Vec3::UnitY(), Vec3::UnitY());
        if (!roof || (roof->distance > ear_height + 0.3F && roof->normal.y() < 0)) {
            places[roof ? 0 : 1].emplace_back(floor->point + ear_height * Vec3::UnitY());
        }
    }
    places[0].insert(places[0].end(), places[1].begin(), places[1].end());
    if (places[0].size() < count) {
        throw Error("the scene has too little floor to stand on");
    }
    places[0].resize(count);
    return places[0];
}

/// Goes straight on at ear height, and turns away from whatever it comes within half a metre of.
class Walker {
public:
    Walker(const Vec3& start, unsigned seed) : position_(start), random_(seed) { turn(); }

    const Vec3& step(RayShooting& rays)
    {
        const Vec3 next = position_ + heading_ * stride;
        const auto floor = rays.closest(next, -Vec3::UnitY(), 2 * ear_height);
        const float rise =
            floor ? std::clamp(ear_height - floor->distance, -stride / 2, stride / 2) : 0;
        if (!floor || rays.any({position_, heading_, 0.5F}) ||
            rays.any({next, Vec3::UnitY(), 0.1F})) {
            turn();
        } else {
            position_ = next + rise * Vec3::UnitY();
        }
        return position_;
    }

private:
    void turn()
    {
        const float angle =
            std::uniform_real_distribution<float>(0, 2 * std::numbers::pi_v<float>)(random_);
        heading_ = {std::cos(angle), 0, std::sin(angle)};
    }

    Vec3 position_;
    Vec3 heading_;
    std::mt19937 random_;
};

/// Counts how much audible sources change from one step to the next.
class Steadiness {
public:
    void note(std::span<const Propagation> heard)
    {
        for (std::size_t i = 0; i < last_.size(); ++i) {
            if (std::min(heard[i].loss_db[1], last_[i].loss_db[1]) > audible_db) {
                continue;
            }
            float change = 0;
            for (std::size_t band = 0; band < band_hertz.size(); ++band) {
                change =
                    std::max(change, std::abs(heard[i].loss_db[band] - last_[i].loss_db[band]));
            }
            steps_ += 1;
            level_ += change < 2 ? 1 : 0;
            direction_ += heard[i].direction.dot(last_[i].direction) >
                                  std::cos(std::numbers::pi_v<float> / 36)
                              ? 1
                              : 0;
        }
        last_.assign(heard.begin(), heard.end());
    }

    void print() const
    {
        print_figure("Steps that change each band by under 2 dB, %", 100 * level_ / steps_, 2);
        print_figure("... and the direction by under 5 degrees, %", 100 * direction_ / steps_, 2);
    }

private:
    std::vector<Propagation> last_;
    double steps_ = 0;
    double level_ = 0;
    double direction_ = 0;
};

void time_first_answers(World& world, std::span<const Vec3> places, const Effort& effort)
{
    std::vector<double> times;
    for (std::size_t i = 0; i < std::min(effort.rounds, places.size() / 2); ++i) {
        auto acoustics = world.query<Acoustics>();
        times.push_back(processor_ms_for(
            [&] { static_cast<void>(acoustics.propagate({places[2 * i]}, {places[2 * i + 1]})); }));
    }
    print_figure("First settled answer of a new handle: median ms", median(times));
    print_figure("... slowest", std::ranges::max(times));
}

void time_walk(World& world, std::span<const Vec3> places, const Effort& effort)
{
    auto rays = world.query<RayShooting>();
    auto acoustics = world.query<Acoustics>();
    std::vector<Walker> walkers;
    std::vector<FollowedSource> sources;
    for (std::size_t i = 0; i < source_count; ++i) {
        sources.push_back({i, {places[i]}});
        if (i < moving_count) {
            walkers.emplace_back(places[i], i);
        }
    }
    Walker listener(places[source_count], source_count);
    std::vector<Propagation> heard(source_count);
    Steadiness steadiness;
    // The first seconds fill the caches, and are not counted.
    const std::size_t warm_up = 15 * effort.rounds;
    const std::size_t frames = 60 * effort.rounds;
    double total_ms = 0;
    for (std::size_t frame = 0; frame < warm_up + frames; ++frame) {
        for (std::size_t i = 0; i < moving_count; ++i) {
            sources[i].place.position = walkers[i].step(rays);
        }
        const Endpoint ear{listener.step(rays)};
        const double taken =
            processor_ms_for([&] { acoustics.follow(sources, ear, 1 / frames_per_second, heard); });
        if (frame >= warm_up) {
            total_ms += taken;
            steadiness.note(heard);
        }
    }
    print_figure("A walk among 256 sources, 32 moving: % of a core",
                 total_ms / 10 / (static_cast<double>(frames) / frames_per_second), 1);
    steadiness.print();
}

} // namespace

void time_sound(std::span<const std::filesystem::path> files, const Effort& effort)
{
    for (const Scene& scene : load_scenes(files)) {
        World world;
        world.add({.mesh = scene.mesh});
        world.build();
        const std::vector<Vec3> places =
            standing_places(world, scene.mesh.bounds(), source_count + 1);
        fmt::print("{}\n", scene.name);
        time_first_answers(world, places, effort);
        time_walk(world, places, effort);
    }
}

} // namespace atrium::peers
