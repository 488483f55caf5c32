#pragma once

/// @file
/// Plays a world's sounds through OpenAL Soft, on the sound card or into a buffer of your own.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <atrium/acoustics.hpp>
#include <atrium/sound_simulation.hpp>

namespace atrium {

/// Thrown when no sound card can be opened, so that a game can tell this from other errors.
class ATRIUM_API NoSoundCard : public Error {
public:
    using Error::Error;
};

/// Makes a source louder ahead than behind. With the defaults it is equally loud all round.
struct Cone {
    /// The full angle, in degrees, of the cone within which nothing is lost.
    float inner_angle = 360;
    /// The full angle, in degrees, of the cone outside which `outer_loss_db` is lost.
    float outer_angle = 360;
    /// The loss outside the outer cone. Between the two cones it grows evenly with the angle.
    Bands outer_loss_db{6, 12, 18};
};

/// What Audio::play takes.
struct SourceSettings {
    /// A name given to Audio::define, or else a file.
    std::filesystem::path sound{};
    /// In the space of `object`'s mesh if there is one, and otherwise in world space.
    Vec3 position = Vec3::Zero();
    /// The source follows this object from build to build, and is never occluded by it. If the
    /// object is removed, the source stays where it was, attached to nothing.
    ObjectId object{};
    /// Whether the sound repeats until it is stopped.
    bool loop = false;
    /// The gain at the reference distance. It is at most 60.
    float gain_db = 0;
    /// How the source fades with distance.
    DistanceModel distance_model = DistanceModel::inverse;
    /// The distance in metres within which the source is at its full gain.
    float reference_distance = 1;
    /// The distance in metres at which the linear model reaches silence.
    float max_distance = 100;
    /// The axis of its cone, in the same space as `position`. It may have any length but 0.
    Vec3 facing = -Vec3::UnitZ();
    /// How much quieter the source is away from `facing`.
    Cone cone{};
    /// If voices run short, they go to the highest priority that can be heard, then to the loudest.
    int priority = 0;
    /// The name of one of the SoundFields, or empty for a point source. The sound then loops from
    /// all over that field, and of the other settings only `gain_db` and `priority` count. Its
    /// state is that of its loudest emitter.
    std::string field{};
};

/// Whether a source's time is running.
enum class Playback : std::uint8_t {
    ended,   ///< It has played to its end or been stopped, or the id names no source.
    playing, ///< Its time runs, whether or not it can be heard.
    paused,  ///< It waits for Audio::resume.
};

/// What Audio::state returns. All but `playback` and `position` is as of the mixer's last step.
struct SourceState {
    /// Whether it is playing, paused or over.
    Playback playback = Playback::ended;
    /// Whether it is being mixed. A source without a voice goes on silently, and comes back at the
    /// right place in its sound.
    bool has_voice = false;
    /// How far into its sound it is.
    double seconds = 0;
    /// In world space.
    Vec3 position = Vec3::Zero();
    /// What the world does to its sound, before smoothing. Its `paths` are empty.
    Propagation heard{};
    /// What the Doppler effect multiplies its pitch by.
    float pitch = 1;
};

/// Plays a world's sounds as its geometry shapes them. Get it from World::service.
///
/// mix() is for any one thread at a time, and run_slice() for any threads. All other calls are for
/// the world's writer, and never wait for the simulation. Changes are heard from the mixer's next
/// step, of 5 ms, and are smoothed. A call that refuses its arguments throws Error and changes
/// nothing. The id of a source that has ended is harmless.
///
/// The output is chosen once, by open_sound_card() or open_loopback(). If neither has been called,
/// the first play() opens the sound card.
///
/// Sounds are mixed down to one channel, and kept until they are forgotten. A long file is not kept
/// in memory, but read as it plays.
class Audio {
public:
    /// The versioned id by which World::service finds it.
    static constexpr std::string_view id = "Audio/2";
    /// The plugin that provides it.
    static constexpr std::string_view plugin = "audio";

    /// The most samples that a sound in memory may have in each channel: 23 minutes at 48 kHz.
    static constexpr std::size_t max_sound_frames = std::size_t{1} << 26U;

    /// Plays on the sound card, with one thread for the simulation and one for the mixer. Throws
    /// NoSoundCard if there is none, after which open_loopback() is still possible.
    virtual void open_sound_card() = 0;
    /// Plays into the buffers that you give to mix(), so sounds advance only in that call. The rate
    /// is from 16,000 to 192,000 Hz.
    virtual void open_loopback(int sample_rate = 48000) = 0;
    /// Fills `stereo` with the next samples, left and right in turn, limited to below 1.
    ///
    /// On the thread that last called open_loopback() or play(), it renders offline: the simulation
    /// steps inside this call. The same calls at the same sample counts then give the same bits,
    /// however the mix is cut into blocks, if the world is settled after each build.
    ///
    /// Once another thread asks for under 0.1 s of sound, that counts as your audio thread. From
    /// then on this call uses the latest result of a worker, reads no file, and waits for no other
    /// thread. The setting `audio.lockstep` chooses one of the two ways for every thread.
    virtual void mix(std::span<float> stereo) = 0;
    /// With the setting `audio.host_jobs`, the simulation has no worker, and your jobs call this as
    /// they would SoundSimulation::run_slice. It throws without that setting.
    virtual double run_slice() = 0;

    /// Reads a file ahead of play(), unless it is known already. Returns its length in seconds.
    virtual double load(const std::filesystem::path& sound) = 0;
    /// Copies interleaved samples, to be played by this name.
    virtual void define(std::string_view name, std::span<const float> samples, int sample_rate,
                        int channels = 1) = 0;
    /// Frees a sound, once the sources that are playing it have ended.
    virtual void forget(const std::filesystem::path& sound) = 0;

    /// Starts a source. One that does not loop ends by itself, so for a one-shot just drop the id.
    virtual SourceId play(const SourceSettings& settings) = 0;
    /// Moves a source. `position` is in the space of the source's object, if it has one.
    virtual void move(SourceId source, const Vec3& position) = 0;
    /// Puts a source at `position` in an object's space or, with a null object, in world space.
    virtual void attach(SourceId source, ObjectId object, const Vec3& position = Vec3::Zero()) = 0;
    /// Points a source's cone. `facing` is in the same space as its position.
    virtual void turn(SourceId source, const Vec3& facing) = 0;
    /// Changes SourceSettings::gain_db.
    virtual void set_gain(SourceId source, float gain_db) = 0;
    /// Fades a source out, and keeps its place in its sound.
    virtual void pause(SourceId source) = 0;
    /// Lets a paused source go on.
    virtual void resume(SourceId source) = 0;
    /// Fades a source out, and ends it.
    virtual void stop(SourceId source) = 0;
    /// Tells where a source is, how far it has played, and how it is heard.
    [[nodiscard]] virtual SourceState state(SourceId source) const = 0;

    /// Moves the listener, who starts at the origin and faces -Z. `facing` and `up` may have any
    /// length but 0.
    virtual void set_listener(const Vec3& position, const Vec3& facing,
                              const Vec3& up = Vec3::UnitY()) = 0;
    /// Names an object that never stands in the listener's way, such as the player's body.
    virtual void set_listener_body(ObjectId object) = 0;
    /// The reverb of the listener's room as of the mixer's last step, before smoothing. It is dry
    /// if the `reverb` setting is off.
    [[nodiscard]] virtual Reverb reverb() const = 0;

    /// While this is on, sounds are heard as if there were no geometry, for comparison.
    virtual void set_bypass(bool bypass) = 0;

protected:
    ~Audio() = default;
};

} // namespace atrium
