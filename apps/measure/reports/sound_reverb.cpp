// `atrium-reports --sound --only reverb`: how much the decay time changes in a step of 5 cm, and
// what it costs to keep the reverbs current.

#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "walk.hpp"

namespace atrium::measure {
namespace {

/// How much the decay time changes at each step, in percent, in the band where it changes most.
class DecaySteps {
public:
    void note(const Reverb& before, const Reverb& after)
    {
        double most = 0;
        for (std::size_t band = 0; band < band_hertz.size(); ++band) {
            const auto [low, high] = std::minmax(before.decay_s[band], after.decay_s[band]);
            most = std::max(most, low == high ? 0 : 100.0 * (high - low) / low);
        }
        changes_.push_back(most);
        decays_.push_back(after.decay_s[1]);
    }

    void print(std::string_view call) const
    {
        const auto small =
            std::ranges::count_if(changes_, [](double change) { return change < 5; });
        print_figure(fmt::format("Steps that change the decay of {} by under 5%, %", call),
                     100 * static_cast<double>(small) / static_cast<double>(changes_.size()), 1);
        print_figure("... 95th percentile of the change, %", percentile(changes_, 95), 1);
        print_figure("... the decay at 1 kHz: median s", median(decays_), 2);
        print_figure("... longest", std::ranges::max(decays_), 2);
    }

private:
    std::vector<double> changes_;
    std::vector<double> decays_;
};

/// Each round is a walk of 2 m from another place.
void measure_stateless_reverb(SoundScene& site, std::size_t rounds)
{
    auto rays = site.world.query<RayShooting>();
    auto acoustics = site.world.query<Acoustics>();
    DecaySteps steps;
    std::vector<double> first_ms;
    for (std::size_t round = 0; round < rounds; ++round) {
        RandomWalker walker(site.places[round % site.places.size()], round);
        Reverb before;
        first_ms.push_back(
            processor_milliseconds_for([&] { before = acoustics.reverb({walker.position}); }));
        for (int taken = 0, tries = 0; taken < 40 && tries < 400; ++tries) {
            const Vec3 from = walker.position;
            walker.step(rays);
            if (walker.position != from) {
                const Reverb after = acoustics.reverb({walker.position});
                steps.note(std::exchange(before, after), after);
                ++taken;
            }
        }
    }
    steps.print("reverb");
    print_figure("... a call at a new place: median ms", median(first_ms), 1);
}

/// Each round is a walk of 3 s from another place, with a new handle. Calls come at 60 Hz, so a
/// step of 5 cm takes two. A few sources, in sight or not, keep other rooms ringing.
void measure_followed_reverb(SoundScene& site, std::size_t rounds)
{
    constexpr std::size_t steps_in_a_round = 3 * frames_per_second;
    auto rays = site.world.query<RayShooting>();
    DecaySteps steps;
    std::vector<double> first_ms;
    std::vector<double> call_ms;
    double total_ms = 0;
    for (std::size_t round = 0; round < rounds; ++round) {
        auto acoustics = site.world.query<Acoustics>();
        RandomWalker walker(site.places[round % site.places.size()], round);
        std::vector<Vec3> nearest = site.places;
        std::ranges::sort(nearest, {},
                          [&](const Vec3& place) { return (place - walker.position).norm(); });
        std::vector<FollowedSource> sources;
        for (std::size_t i = 1; i <= 4; ++i) {
            sources.push_back({i, {nearest[i * i * i]}});
        }
        std::vector<Propagation> heard(sources.size());
        const auto listen = [&](std::vector<double>& times) {
            acoustics.follow(sources, {walker.position}, frame_seconds / 2, heard);
            Reverb reverb;
            times.push_back(processor_milliseconds_for(
                [&] { reverb = acoustics.followed_reverbs().front().reverb; }));
            total_ms += times.back();
            return reverb;
        };
        Reverb before = listen(first_ms);
        for (std::size_t step = 0; step < steps_in_a_round; ++step) {
            walker.step(rays);
            listen(call_ms);
            const Reverb after = listen(call_ms);
            steps.note(std::exchange(before, after), after);
        }
    }
    steps.print("followed_reverbs");
    const auto seconds = static_cast<double>(rounds * steps_in_a_round) * frame_seconds;
    print_figure("... % of a core", total_ms / 10 / seconds, 1);
    print_figure("... a call: 99th percentile, ms", percentile(call_ms, 99), 2);
    print_figure("... slowest", std::ranges::max(call_ms), 2);
    print_figure("... a handle's first call: slowest, ms", std::ranges::max(first_ms), 2);
}

} // namespace

void measure_reverb(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    measure_stateless_reverb(site, effort.rounds);
    measure_followed_reverb(site, effort.rounds);
}

} // namespace atrium::measure
