// `atrium-reports --sound --only slices,mix,stream`: the longest that the simulation, the mixer and
// streaming hold a thread. All times are the calling thread's processor time.

#include <numeric>
#include <thread>

#include <atrium/audio.hpp>
#include <measure/random.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "walk.hpp"

namespace atrium::measure {
namespace {

double thread_milliseconds_for(FunctionRef<void()> work)
{
    return 1e3 * processor_seconds_for(work, CLOCK_THREAD_CPUTIME_ID);
}

/// The times of calls that are made every `period` seconds. Those of the first second are cold.
class CallTimes {
public:
    explicit CallTimes(double period) : period_(period) {}

    /// Makes the calls that fall before the end of a game's frame. A simulation follows the real
    /// clock, so they are a whole period apart in real time. A call that returns true is repeated.
    void call_until(std::size_t frame, FunctionRef<bool()> call)
    {
        for (; seconds_ < static_cast<double>(frame) * frame_seconds; seconds_ += period_) {
            std::this_thread::sleep_until(last_call_ + std::chrono::duration<double>(period_));
            last_call_ = std::chrono::steady_clock::now();
            for (bool again = true; again;) {
                (seconds_ < 1 ? cold_ : warm_).push_back(thread_milliseconds_for([&] {
                    again = call();
                }));
            }
        }
    }

    void print(std::string_view what) const
    {
        const double ms = std::accumulate(warm_.begin(), warm_.end(), 0.0);
        print_figure(fmt::format("{}: % of a core", what), ms / 10 / (seconds_ - 1), 1);
        print_figure("... 99th percentile, ms", percentile(warm_, 99), 2);
        print_figure("... slowest", std::ranges::max(warm_), 2);
        print_figure("... slowest in the first second", std::ranges::max(cold_), 2);
    }

private:
    double period_;
    double seconds_ = 0;
    std::chrono::steady_clock::time_point last_call_;
    std::vector<double> cold_;
    std::vector<double> warm_;
};

} // namespace

void time_slices(SoundScene& site, const Effort& effort, FunctionRef<void()> before_each_frame)
{
    // The worker comes every 5 ms, and a game's job perhaps only once a frame.
    for (const double period : {0.005, 1.0 / 60}) {
        SoundWalk walk(site);
        const auto simulation = site.world.service<SoundSimulator>().create({.host_jobs = true});
        site.world.settle();
        std::vector<SourceId> ids;
        ids.reserve(source_count);
        for (const FollowedSource& source : walk.sources) {
            ids.push_back(simulation->add({.position = source.place.position}));
        }
        CallTimes times(period);
        for (std::size_t frame = 1; frame <= (1 + effort.rounds) * frames_per_second; ++frame) {
            before_each_frame();
            walk.move_sources();
            walk.move_listener();
            for (std::size_t i = 0; i < moving_count; ++i) {
                simulation->move(ids[i], walk.sources[i].place.position);
            }
            simulation->set_listener({walk.listener.position});
            times.call_until(frame, [&] { return simulation->run_slice() == 0; });
        }
        times.print(fmt::format("Slices every {:.0f} ms", 1000 * period));
    }
}

void time_mixing(const SoundLevel& level, const Effort& effort)
{
    constexpr int sample_rate = 48000;
    constexpr double block_s = 0.01;
    Value config = default_config();
    config["plugins"].set("audio", Value::map({{"lockstep", false}}));
    SoundScene site(level, effort.scale, config);
    SoundWalk walk(site);
    auto& audio = site.world.service<Audio>();
    audio.open_loopback(sample_rate);
    site.world.settle();
    Random random(1);
    std::vector<float> noise(std::size_t{2} * sample_rate);
    std::ranges::generate(noise, [&] { return random.between(-0.1F, 0.1F); });
    audio.define("noise", noise, sample_rate);
    std::vector<SourceId> ids;
    ids.reserve(source_count);
    for (const FollowedSource& source : walk.sources) {
        ids.push_back(
            audio.play({.sound = "noise", .position = source.place.position, .loop = true}));
    }

    CallTimes times(block_s);
    std::vector<float> block(2 * static_cast<std::size_t>(block_s * sample_rate));
    for (std::size_t frame = 1; frame <= (1 + effort.rounds) * frames_per_second; ++frame) {
        walk.move_sources();
        walk.move_listener();
        for (std::size_t i = 0; i < moving_count; ++i) {
            audio.move(ids[i], walk.sources[i].place.position);
        }
        audio.set_listener(walk.listener.position, -Vec3::UnitZ());
        times.call_until(frame, [&] {
            audio.mix(block);
            return false;
        });
    }
    times.print("A mix() of 10 ms, with 256 sources");

    // The same work in every call shows how much of the spread is the machine's own.
    CallTimes control(block_s);
    std::vector<float> sorted(20'000);
    control.call_until((1 + effort.rounds) * frames_per_second, [&] {
        std::copy_n(noise.begin(), sorted.size(), sorted.begin());
        std::ranges::sort(sorted);
        return false;
    });
    control.print("Sorting the same numbers at that pace");
}

void time_streaming(const SoundLevel& level, const Effort& effort)
{
    constexpr std::uint32_t vertices_across = 225;
    constexpr float spacing = 0.25F;
    constexpr std::size_t chunks_across = 8;
    // That is time enough for the rooms to catch up, so that each chunk retires a version of them.
    constexpr std::size_t frames_between_chunks = 10;
    SoundScene site(level, effort.scale);
    const auto simulation = site.world.service<SoundSimulator>().create({});
    simulation->set_listener({site.places[source_count]});
    for (std::size_t i = 0; i < source_count; ++i) {
        static_cast<void>(simulation->add({.position = site.places[i]}));
    }
    std::vector<double> adding;
    double slowest_other = 0;
    for (std::size_t chunk = 0; chunk < effort.rounds; ++chunk) {
        const Eigen::Array2f corner =
            Eigen::Array2<std::size_t>(chunk % chunks_across, chunk / chunks_across).cast<float>();
        const Mesh mesh =
            grid(vertices_across, vertices_across, [&](std::uint32_t column, std::uint32_t row) {
                const Eigen::Array2f at =
                    spacing * (corner * (vertices_across - 1) +
                               Eigen::Array2<std::uint32_t>(column, row).cast<float>());
                return Vec3(at[0] - 1000, std::sin(at[0] / 3) * std::cos(at[1] / 5), at[1]);
            });
        const PreparedMesh trees = site.world.prepare(mesh);
        adding.push_back(thread_milliseconds_for([&] {
            site.world.add({.mesh = mesh});
            site.world.build(frame_seconds);
        }));
        for (std::size_t frame = 1; frame < frames_between_chunks; ++frame) {
            std::this_thread::sleep_for(std::chrono::duration<float>(frame_seconds));
            slowest_other = std::max(
                slowest_other, thread_milliseconds_for([&] { site.world.build(frame_seconds); }));
        }
    }
    print_figure("Adding a prepared chunk of 100,000 triangles: median ms", median(adding), 2);
    print_figure("... slowest", std::ranges::max(adding), 2);
    print_figure("... slowest build between chunks", slowest_other, 2);
}

} // namespace atrium::measure
