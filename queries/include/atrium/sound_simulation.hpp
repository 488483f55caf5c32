#pragma once

/// @file
/// Runs the sound simulation on a worker thread or on the host's jobs, for a game that has a mixer
/// of its own.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/acoustics.hpp>

namespace atrium {

/// Names one source of the Audio or SoundSimulation that returned it. Once that source has ended or
/// been removed, the id never names another.
struct SourceId {
    /// A small index, which is used again after the source has gone.
    std::uint32_t slot = 0;
    /// Tells apart the sources that have used one slot. It is zero for no source.
    std::uint32_t generation = 0;

    /// False for a default id. It does not tell whether the source still exists.
    explicit operator bool() const { return generation != 0; }
    /// Whether both name the same source.
    friend bool operator==(const SourceId&, const SourceId&) = default;
};

/// How a source fades beyond its reference distance.
enum class DistanceModel : std::uint8_t {
    inverse, ///< By 6 dB for each doubling of the distance.
    linear,  ///< The amplitude falls in a straight line, to 0 at `max_distance`.
};

/// What SoundSimulation::add takes.
///
/// The gain and the distance model only tell the simulation how loud the source is, so that it
/// updates loud sources more often. They are not part of the result: your mixer applies them.
struct SimulatedSource {
    /// In the space of `object`'s mesh if there is one, and otherwise in world space.
    Vec3 position = Vec3::Zero();
    /// The source follows this object from build to build, and is never occluded by it. If the
    /// object is removed, the source stays where it was, attached to nothing.
    ObjectId object{};
    /// At most 60. Minus infinity is allowed, and suits a source that is paused.
    float gain_db = 0;
    /// How the source fades with distance.
    DistanceModel distance_model = DistanceModel::inverse;
    /// The distance in metres within which the source is at its full gain.
    float reference_distance = 1;
    /// The distance in metres at which the linear model reaches silence.
    float max_distance = 100;
    /// The name of one of the SoundFields, or empty for a point source. A field is heard as a few
    /// emitters, and of the other members only `gain_db` counts for it.
    std::string field{};
};

/// One part of a sound field, to be played as a voice of its own.
struct HeardEmitter {
    /// Identifies this emitter within its field from one result to the next. See Emitter::bin.
    int bin = 0;
    /// Where it is, in world space. See Emitter::anchor.
    Vec3 anchor = Vec3::Zero();
    /// Its level at the listener over open ground, against a source at 1 m. This includes the
    /// fading with distance, but not the source's `gain_db`.
    float level_db = -silence_db;
    /// What terrain and buildings do to that level. Its `paths` are empty.
    Propagation heard{};
};

/// What the simulation has found for one source.
struct HeardSource {
    /// What SoundSimulation::add returned for it.
    SourceId id{};
    /// Where the source was in world space, which is useful if it follows an object.
    Vec3 position = Vec3::Zero();
    /// What the world does to a point source's sound. Its `paths` are empty.
    Propagation heard{};
    /// For a field, these take the place of `position` and `heard`.
    std::vector<HeardEmitter> emitters{};
};

/// All that one step of a simulation has found. It owns its data, and the numbers are not smoothed
/// over time.
struct SimulationResult {
    /// Where the listener was, in world space.
    Vec3 listener = Vec3::Zero();
    /// Every source that existed when the step began, in the order of their slots.
    std::vector<HeardSource> sources{};
    /// The reverb of the listener's room, and then those of the loudest other rooms with sources.
    std::vector<RoomReverb> reverbs{};

    /// The entry of `sources` with this id. It is null if the source had not yet been added when
    /// the step began, or had been removed. The pointer lasts until this result changes.
    [[nodiscard]] const HeardSource* find(SourceId source) const&
    {
        const auto found = std::ranges::lower_bound(
            sources, source.slot, {}, [](const HeardSource& each) { return each.id.slot; });
        return found != sources.end() && found->id == source ? &*found : nullptr;
    }
    /// Deleted, because a pointer into a temporary result would dangle.
    const HeardSource* find(SourceId source) const&& = delete;
};

/// What SoundSimulator::create takes.
struct SimulationSettings {
    /// If true there is no worker thread, and time passes only in SoundSimulation::step.
    bool lockstep = false;
    /// If true there is no worker thread, and your own jobs call SoundSimulation::run_slice.
    bool host_jobs = false;
    /// The share of one core that the worker or your jobs may use over the long run, from 0.01
    /// to 1. When the simulation needs more, its results lag.
    float core_share = 0.3F;
    /// The most reverbs in a result. With 0, none is traced.
    std::size_t reverbs = 4;
};

/// A set of sources and a listener, for which Acoustics and Ambience are asked again and again.
///
/// Three threads may use it at once. The world's writer makes the edits, and never waits for a step
/// to finish. The worker, your jobs, or in lockstep any one thread, take the steps. Any one thread,
/// usually the audio thread, fetches the results.
///
/// An edit counts from the next step. A call that refuses its arguments throws Error and changes
/// nothing. The id of a source that has been removed is harmless. If a step fails on the worker or
/// in a job, the last result stays, and the next build or set_listener() sends a Warning.
class SoundSimulation {
public:
    /// The most sources that one simulation can hold.
    static constexpr std::size_t max_sources = 65536;

    /// Waits for the worker's current step. Destroy a simulation on the writer's thread, once no
    /// job is in run_slice().
    virtual ~SoundSimulation() = default;

    /// Adds a source, which stays until it is removed.
    [[nodiscard]] virtual SourceId add(const SimulatedSource& source) = 0;
    /// Moves a source. `position` is in the space of the source's object, if it has one.
    virtual void move(SourceId source, const Vec3& position) = 0;
    /// Puts a source at `position` in an object's space or, with a null object, in world space.
    virtual void attach(SourceId source, ObjectId object, const Vec3& position = Vec3::Zero()) = 0;
    /// Changes SimulatedSource::gain_db.
    virtual void set_gain(SourceId source, float gain_db) = 0;
    /// Removes a source. Unlike the other edits this is for any thread, so that a mixer can remove
    /// a sound that has ended. It never locks, waits or allocates.
    virtual void remove(SourceId source) = 0;

    /// Moves the listener, who starts at the origin. Directions in the results are in world space,
    /// so the way that the listener faces is left to the mixer.
    virtual void set_listener(const Endpoint& listener) = 0;
    /// While this is on, the results are those of a world with no geometry, for comparison.
    virtual void set_bypass(bool bypass) = 0;

    /// Takes one step on the calling thread, `dt` seconds after the last. It throws unless the
    /// simulation is in lockstep. The same calls give the same results, bit for bit, if the world
    /// is settled after SoundSimulator::create and after each build.
    virtual void step(double dt) = 0;

    /// Takes one step by the real clock, if one is due and the time budget allows it. Returns the
    /// seconds until the next is due, which is 0 if the simulation is behind.
    ///
    /// Any threads may call it, even at once, and none waits: if a slice is running already, it
    /// returns. It throws unless the simulation was created with `host_jobs`.
    virtual double run_slice() = 0;

    /// If a step has finished since the last call, replaces `result` with the newest result and
    /// returns true. Otherwise it leaves `result` as it is, so keep one from call to call. It never
    /// locks, waits, allocates or frees.
    virtual bool fetch(SimulationResult& result) noexcept = 0;
};

/// Makes simulations. Get it from World::service, and use it on the writer's thread.
class SoundSimulator {
public:
    /// The versioned id by which World::service finds it.
    static constexpr std::string_view id = "SoundSimulator/2";
    /// The plugin that provides it.
    static constexpr std::string_view plugin = "acoustics";

    /// Makes a simulation with no sources, which is independent of any other, and of Audio. The
    /// first call activates the queries that sound needs, so make it while loading. The simulation
    /// must not outlive its world.
    [[nodiscard]] virtual std::unique_ptr<SoundSimulation>
    create(const SimulationSettings& settings = {}) = 0;

protected:
    ~SoundSimulator() = default;
};

} // namespace atrium
