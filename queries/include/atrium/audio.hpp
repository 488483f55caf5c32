#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <atrium/acoustics.hpp>

namespace atrium {

class ATRIUM_API NoSoundCard : public Error {
public:
    using Error::Error;
};

/// Names one source. Once that has ended or been stopped, it names nothing ever again.
struct SourceId {
    std::uint32_t slot = 0;
    /// Zero for no source.
    std::uint32_t generation = 0;

    explicit operator bool() const { return generation != 0; }
    friend bool operator==(const SourceId&, const SourceId&) = default;
};

/// How a source fades beyond its reference distance.
enum class DistanceModel : std::uint8_t {
    inverse, ///< By 6 dB for each doubling.
    linear,  ///< The amplitude falls in a straight line, to 0 at `max_distance`.
};

/// How a source is louder ahead than behind. The defaults are the same all round.
struct Cone {
    /// In degrees, across the whole cone. Within the inner one nothing is lost.
    float inner_angle = 360;
    float outer_angle = 360;
    /// Beyond the outer one. Between the two it grows evenly.
    Bands outer_loss_db{6, 12, 18};
};

/// What Audio::play takes.
struct SourceSettings {
    /// A name given to Audio::define, or else a file.
    std::filesystem::path sound{};
    /// In the space of `object`'s mesh if there is one, and else in world space.
    Vec3 position = Vec3::Zero();
    /// The source follows this object from build to build, and is never occluded by it. If the
    /// object is removed, the source stays where it was, attached to nothing.
    ObjectId object{};
    bool loop = false;
    /// At most 60.
    float gain_db = 0;
    DistanceModel distance_model = DistanceModel::inverse;
    float reference_distance = 1;
    /// For the linear model only.
    float max_distance = 100;
    /// Along its cone, in the same space as `position`. Any length but 0.
    Vec3 facing = -Vec3::UnitZ();
    Cone cone{};
    /// If voices run short, they go to the highest priority that can be heard, then to the loudest.
    int priority = 0;
    /// One of SoundFields. The sound then loops from all over that field, and only `gain_db` and
    /// `priority` count besides. Its state is that of its loudest emitter.
    std::string field{};
};

enum class Playback : std::uint8_t { ended, playing, paused };

/// A source at present. All but `playback` and `position` is as of the mixer's last step.
struct SourceState {
    Playback playback = Playback::ended;
    /// If not, it goes on silently, and comes back in the right place.
    bool has_voice = false;
    /// How far into its sound it is.
    double seconds = 0;
    /// In world space.
    Vec3 position = Vec3::Zero();
    /// Before smoothing, and without its paths.
    Propagation heard{};
    /// What the Doppler effect multiplies its pitch by.
    float pitch = 1;
};

/// Plays a world's sounds as its geometry shapes them. Get it from World::service.
///
/// mix() is for any one thread at a time; all else is for the world's writer, and never waits for
/// the simulation. Changes are heard from the mixer's next step, of 5 ms, and are smoothed. A call
/// that refuses its arguments throws Error and changes nothing. The id of a source that has ended
/// is harmless.
class Audio {
public:
    static constexpr std::string_view id = "Audio/1";
    static constexpr std::string_view plugin = "audio";

    /// The most samples that a sound in memory may have in each channel: 23 minutes at 48 kHz.
    static constexpr std::size_t max_sound_frames = std::size_t{1} << 26U;

    // The output is chosen once. Unless it has been, the first play() opens the sound card.

    /// Throws NoSoundCard if there is none, after which open_loopback() is still possible.
    virtual void open_sound_card() = 0;
    /// Time then passes only in mix().
    virtual void open_loopback(int sample_rate = 48000) = 0;
    /// Fills `stereo` with the next samples, left and right in turn, limited to below 1. The same
    /// calls at the same sample counts give the same bits, however the mix is cut into blocks, if
    /// the world is settled after each build.
    virtual void mix(std::span<float> stereo) = 0;

    // Sounds are mixed down to one channel, and kept until they are forgotten. A long file is
    // not kept, but read as it plays.

    /// Reads a file ahead of play(), unless it is known already. Returns its length in seconds.
    virtual double load(const std::filesystem::path& sound) = 0;
    /// Copies interleaved samples, to be played by this name.
    virtual void define(std::string_view name, std::span<const float> samples, int sample_rate,
                        int channels = 1) = 0;
    /// Frees a sound, once the sources that now play it have ended.
    virtual void forget(const std::filesystem::path& sound) = 0;

    // Sources.

    /// A source that does not loop ends by itself, so for a one-shot just drop the id.
    virtual SourceId play(const SourceSettings& settings) = 0;
    /// `position` is in the space of the source's object, if it has one.
    virtual void move(SourceId source, const Vec3& position) = 0;
    /// Puts a source at `position` in an object's space; or, with a null id, in world space.
    virtual void attach(SourceId source, ObjectId object, const Vec3& position = Vec3::Zero()) = 0;
    /// `facing` is in the same space as its position.
    virtual void turn(SourceId source, const Vec3& facing) = 0;
    virtual void set_gain(SourceId source, float gain_db) = 0;
    virtual void pause(SourceId source) = 0;
    virtual void resume(SourceId source) = 0;
    virtual void stop(SourceId source) = 0;
    [[nodiscard]] virtual SourceState state(SourceId source) const = 0;

    // The listener, who starts at the origin and faces -Z.

    /// `facing` and `up` may have any length but 0.
    virtual void set_listener(const Vec3& position, const Vec3& facing,
                              const Vec3& up = Vec3::UnitY()) = 0;
    /// An object that never stands in the listener's way, such as the player's body.
    virtual void set_listener_body(ObjectId object) = 0;
    /// As of the mixer's last step, before smoothing. Dry if the `reverb` setting is off.
    [[nodiscard]] virtual Reverb reverb() const = 0;

    /// While this is on, sounds are heard as if there were no geometry, for comparison.
    virtual void set_bypass(bool bypass) = 0;

protected:
    ~Audio() = default;
};

} // namespace atrium
