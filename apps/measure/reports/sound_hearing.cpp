// `atrium-reports --sound --only hearing,clicks`: how quick and how right the estimates are, which
// answer Hearing and start each new sound. Settled answers of Acoustics::propagate are the judge.

#include <numbers>
#include <numeric>

#include <atrium/audio.hpp>
#include <atrium/hearing.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "walk.hpp"

namespace atrium::measure {
namespace {

/// A sound counts as audible if it has lost less than this at 1 kHz, not counting distance.
constexpr float audible_loss_db = 60;
/// Decibels. An answer is on the wrong side of audible_loss_db only if it is this far beyond it.
constexpr float wrong_side_db = 6;
constexpr std::size_t places_per_round = 20;

/// Returns the place that a round starts from, and then `places_per_round` others.
std::vector<Endpoint> places_of_round(const SoundScene& site, std::size_t round)
{
    std::vector<Endpoint> places;
    for (std::size_t i = 0; i <= places_per_round; ++i) {
        places.push_back({site.places[(round * (places_per_round + 1) + i) % site.places.size()]});
    }
    return places;
}

class HearingErrors {
public:
    /// `settled` has its ends swapped, so its departure is the listener's direction.
    void note(const HeardSound& heard, const Propagation& settled)
    {
        const float got = heard.loss_db[1];
        const float right = settled.loss_db[1];
        pairs_ += 1;
        silent_ += right < audible_loss_db && got > audible_loss_db + wrong_side_db ? 1 : 0;
        heard_ += got < audible_loss_db && right > audible_loss_db + wrong_side_db ? 1 : 0;
        if (std::max(got, right) > 0 && std::min(got, right) < audible_loss_db) {
            decibels_.push_back(std::abs(got - right));
            degrees_.push_back(
                std::acos(std::clamp(heard.direction.dot(settled.departure), -1.0F, 1.0F)) * 180 /
                std::numbers::pi);
        }
    }

    void print() const
    {
        print_figure("... listeners who hear it out of sight",
                     static_cast<double>(decibels_.size()));
        if (!decibels_.empty()) {
            print_figure("... their error at 1 kHz: median dB", median(decibels_), 1);
            print_figure("... 95th percentile", percentile(decibels_, 95), 1);
            print_figure("... their error in direction: median degrees", median(degrees_));
        }
        print_figure("... wrongly silent, % of all listeners", 100 * silent_ / pairs_, 1);
        print_figure("... wrongly heard, % of all listeners", 100 * heard_ / pairs_, 1);
    }

private:
    double pairs_ = 0;
    double silent_ = 0;
    double heard_ = 0;
    std::vector<double> decibels_;
    std::vector<double> degrees_;
};

constexpr int click_rate = 48000;

/// Ten milliseconds of 1 kHz, which rise and fall smoothly.
std::vector<float> click_samples()
{
    std::vector<float> samples(click_rate / 100);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double turn = std::numbers::pi * static_cast<double>(i) / (click_rate / 100.0);
        samples[i] = static_cast<float>(0.5 * std::pow(std::sin(turn), 2) * std::sin(20 * turn));
    }
    return samples;
}

/// Plays a click, and returns the energy of the mix until it has ended, in decibels.
double rendered_click_db(Audio& audio, const Vec3& position)
{
    const SourceId click = audio.play({.sound = "click", .position = position});
    std::vector<float> block(2 * click_rate / 50);
    double energy = 1e-30;
    for (bool has_ended = false; !has_ended;) {
        has_ended = audio.state(click).playback != Playback::playing;
        audio.mix(block);
        energy += std::inner_product(block.begin(), block.end(), block.begin(), 0.0);
    }
    return 10 * std::log10(energy);
}

} // namespace

void time_hearing(const SoundLevel& level, const Effort& effort)
{
    SoundScene site(level, effort.scale);
    auto hearing = site.world.query<Hearing>();
    auto acoustics = site.world.query<Acoustics>();
    // Something moves before each shot, as it does in a game, so that no cache outlives one.
    const ObjectId bird = site.world.add({.mesh = box(Vec3::Zero(), Vec3::Constant(0.01F)),
                                          .position = site.places.front() + 0.2F * Vec3::UnitY(),
                                          .role = Role::prop});
    std::vector<double> times;
    HearingErrors errors;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        const Vec3 turn(0, static_cast<float>(round + 1), 0);
        site.world.update(bird, {.rotation = rotation_from_degrees(turn)});
        site.settle();
        const std::vector<Endpoint> places = places_of_round(site, round);
        const std::span listeners = std::span(places).subspan(1);
        std::vector<HeardSound> heard(listeners.size());
        times.push_back(
            processor_milliseconds_for([&] { hearing.hear(places.front(), listeners, heard); }));
        std::vector<Propagation> settled(listeners.size());
        acoustics.propagate(listeners, places.front(), settled);
        for (std::size_t i = 0; i < heard.size(); ++i) {
            errors.note(heard[i], settled[i]);
        }
    }
    print_figure("A shot at a new place, for 20 listeners: mean ms",
                 std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()), 2);
    print_figure("... slowest", std::ranges::max(times), 2);
    errors.print();
}

void count_heard_clicks(const SoundLevel& level, const Effort& effort)
{
    // A click is lost if it is this much fainter than the settled answer says.
    constexpr double lost_db = 15;
    // A click that would be more than this below one at 1 m is not played.
    constexpr double faintest_db = 80;
    Value config = default_config();
    config["plugins"].set("audio", Value::map({{"reverb", false},
                                               {"hrtf", false},
                                               {"doppler_scale", 0},
                                               {"air_absorption_scale", 0}}));
    SoundScene site(level, effort.scale, config);
    auto acoustics = site.world.query<Acoustics>();
    auto& audio = site.world.service<Audio>();
    audio.open_loopback(click_rate);
    audio.define("click", click_samples(), click_rate);
    audio.set_listener(site.places.front(), -Vec3::UnitZ());
    audio.set_bypass(true);
    const double at_one_metre_db = rendered_click_db(audio, site.places.front() - Vec3::UnitZ());
    audio.set_bypass(false);

    double played = 0;
    double heard = 0;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        const std::vector<Endpoint> places = places_of_round(site, round);
        const Vec3& listener = places.front().position;
        audio.set_listener(listener, -Vec3::UnitZ());
        for (const Endpoint& source : std::span(places).subspan(1)) {
            const float loss_db = acoustics.propagate(source, {listener}).loss_db[1];
            const double below_db =
                loss_db + 20 * std::log10(std::max(1.0F, (source.position - listener).norm()));
            if (loss_db > 0 && loss_db < audible_loss_db && below_db < faintest_db) {
                played += 1;
                const double db = rendered_click_db(audio, source.position);
                heard += db > at_one_metre_db - below_db - lost_db ? 1 : 0;
            }
        }
    }
    print_figure("Clicks of 10 ms that are audible, and out of sight", played);
    if (played > 0) {
        print_figure("... heard in the mix, %", 100 * heard / played, 1);
    }
}

} // namespace atrium::measure
