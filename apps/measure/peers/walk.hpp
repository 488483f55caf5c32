#pragma once

#include <random>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/world.hpp>

#include "rows.hpp"
#include <measure/scenes.hpp>

namespace atrium::peers {

/// At this rate a walker at 1.5 m/s takes steps of 5 cm.
inline constexpr std::size_t frames_per_second = 30;
inline constexpr float frame_seconds = 1.0F / frames_per_second;
inline constexpr float ear_height = 1.5F;
inline constexpr std::size_t source_count = 256;
inline constexpr std::size_t moving_count = 32;

/// Of all the process's threads.
[[nodiscard]] double processor_ms_for(FunctionRef<void()> work);

/// Whether a source is within 40 dB, at 1 kHz, of what it would be at 1 m.
[[nodiscard]] bool is_loud(const Propagation& heard, const Vec3& source, const Vec3& listener);

/// Copies of a scene, side by side in rows of five, with their rooms settled.
class Site {
public:
    explicit Site(const Scene& scene, int copies = 1, const Value& config = default_config());

    /// From the first copy to another.
    [[nodiscard]] Vec3 offset_of(int copy) const;
    /// Builds, and waits for the rooms.
    void settle();

    World world;
    /// Of the first copy.
    Box bounds;
    /// Random points of the first copy at ear height over a floor, with something overhead if it
    /// has such places: one for each source, one for the listener, and as many again.
    std::vector<Vec3> places;
};

/// Goes straight on at ear height, and turns away from whatever it comes within half a metre of.
class Walker {
public:
    Walker(const Vec3& start, unsigned seed) : position(start), random_(seed) { turn(); }

    /// `body` is its own, if it has one.
    void step(RayShooting& rays, ObjectId body = {});

    Vec3 position;

private:
    void turn();

    Vec3 heading_;
    std::mt19937 random_;
};

/// A listener among a site's sources, of which the first few walk, with a handle of its own.
class Walk {
public:
    explicit Walk(Site& site);

    /// Moves the sources that walk by a step.
    void move_sources();
    void move_listener() { listener.step(rays_); }
    /// Carries everyone elsewhere.
    void shift(const Vec3& by);
    /// Simulates one frame, with its reverbs. Returns the processor's milliseconds.
    double listen();

    Walker listener;
    std::vector<FollowedSource> sources;
    std::vector<Propagation> heard;

private:
    RayShooting rays_;
    Acoustics acoustics_;
    std::vector<Walker> walkers_;
};

/// Prints how soon a door that opens is heard, over the doorways that a scene has.
void time_opening_doors(const Scene& scene, const Effort& effort);

} // namespace atrium::peers
