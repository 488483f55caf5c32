#pragma once

#include <random>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/world.hpp>
#include <measure/scenes.hpp>

#include "reports.hpp"
#include "sound_levels.hpp"

namespace atrium::measure {

/// At this rate a walker at 1.5 m/s takes steps of 5 cm.
inline constexpr std::size_t frames_per_second = 30;
inline constexpr float frame_seconds = 1.0F / frames_per_second;
inline constexpr std::size_t moving_count = 32;

/// Whether a source is within 40 dB, at 1 kHz, of what it would be at 1 m.
[[nodiscard]] bool is_loud(const Propagation& heard, const Vec3& source, const Vec3& listener);

/// A level in a world, with its rooms settled.
class SoundScene {
public:
    SoundScene(const SoundLevel& level, int scale, const Value& config = default_config());

    /// Builds, and waits for the rooms.
    void settle();

    World world;
    /// What SoundLevel::build returned.
    std::vector<Vec3> places;
};

/// Goes straight on at ear height, and turns away from whatever it comes within half a metre of.
class RandomWalker {
public:
    RandomWalker(const Vec3& start, unsigned seed) : position(start), random_(seed) { turn(); }

    /// Takes one step. Its rays ignore `body`, which is its own object, if it has one.
    void step(RayShooting& rays, ObjectId body = {});

    Vec3 position;

private:
    void turn();

    Vec3 heading_;
    std::mt19937 random_;
};

/// A listener who walks among a scene's sources, of which the first few walk too. It has an
/// Acoustics handle of its own.
class SoundWalk {
public:
    explicit SoundWalk(SoundScene& site);

    /// Moves the sources that walk by a step.
    void move_sources();
    void move_listener() { listener.step(rays_); }
    /// Moves the listener and every source by this offset.
    void shift(const Vec3& by);
    /// Simulates one frame, with its reverbs. Returns the processor's milliseconds.
    double listen();

    RandomWalker listener;
    std::vector<FollowedSource> sources;
    std::vector<Propagation> heard;

private:
    RayShooting rays_;
    Acoustics acoustics_;
    std::vector<RandomWalker> walkers_;
};

/// Prints how soon a door that opens is heard, over the doorways that a scene has.
void time_opening_doors(const SoundLevel& level, const Effort& effort);

/// Prints what the slices of a SoundSimulation cost on a walk, when they come as its worker's do.
void time_slices(SoundScene& site, const Effort& effort, FunctionRef<void()> before_each_frame);

/// Prints what Audio::mix costs a host's audio thread on a walk. It runs in real time.
void time_mixing(const SoundLevel& level, const Effort& effort);

/// Prints how long a large chunk of a streamed world holds the game's thread while sound is
/// simulated, for one chunk a round. It runs in real time.
void time_streaming(const SoundLevel& level, const Effort& effort);

/// Prints what Hearing costs for a shot at a new place, and how far it is from the settled answers.
void time_hearing(const SoundLevel& level, const Effort& effort);

/// Renders clicks at new places out of sight, and prints the share that are heard.
void count_heard_clicks(const SoundLevel& level, const Effort& effort);

/// Prints how smoothly the decay time changes on short walks, and what reverb costs.
void measure_reverb(const SoundLevel& level, const Effort& effort);

/// The sample that so many percent of the samples come before, in rising order.
[[nodiscard]] double percentile(std::vector<double> samples, std::size_t percent);

} // namespace atrium::measure
