// The mixer's step, which runs 200 times a second on the mixer's thread or inside Audio::mix. It
// touches no samples: it sets parameters, and OpenAL and Premix do the mixing.
//
// Each source has a Channel with one or more virtual voices, whose time runs whether or not they
// are heard. A step advances them, and computes for each a VoiceTarget from the distance law, the
// cone, the air's absorption and the simulation's result. A target has three feeds: to the ears, to
// the listener's reverb, and to one other room's reverb. VoicePool then decides which virtual
// voices get real ones.
//
// A source does not start until the simulation has a result for it, so one behind a wall is muffled
// from its first sample. The result may be older than the game's requests, so it is looked up by
// id. The distance law and the Doppler effect always use the latest positions.

#include "mixer.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <sound/attenuation.hpp>

#include "spread.hpp"

namespace atrium::sound::audio {
namespace {

using sound::amplitude_from_db;
using sound::Spectrum;
using sound::to_spectrum;

/// Leaves room for HRTF and reverb, so that one sound at full scale does not trigger the limiter.
constexpr float headroom_db = 6;
/// An amplitude of -100 dB. A source below it needs no voice.
constexpr float inaudible = 1e-5F;
/// In metres. Nearer than this a source loses its direction, so that it can pass through the head
/// without jumping from one ear to the other.
constexpr float head_radius = 0.2F;
/// The time constant of the Doppler shift. It hides the jitter of velocities that are estimated
/// from a game's frames, at the cost of some lag.
constexpr float pitch_smoothing_s = 0.04F;
/// A reflection that comes sooner than this is not heard as a separate sound.
constexpr float shortest_echo_s = 0.04F;
/// An echo's voice has a fixed delay. It is restarted once the true delay differs by this share,
/// which trades the error in the delay against how often it cross-fades.
constexpr double echo_restart_share = 0.2;

/// The indices of VoiceTarget::feeds.
enum FeedIndex : std::uint8_t { to_ears, to_listeners_room, to_other_room };

/// Splits a loss into a gain, which can glide, and a tilt, which needs a filter.
Feed make_feed(float gain, const Spectrum& loss_db, ALuint slot = AL_EFFECTSLOT_NULL)
{
    // A smaller tilt cannot be heard, and is not worth a filter.
    constexpr float least_tilt_db = 0.1F;
    const float least_db = loss_db.minCoeff();
    const Spectrum tilt_db = loss_db - least_db;
    const Bands tilt = tilt_db.maxCoeff() < least_tilt_db ? Bands{} : sound::to_bands(tilt_db);
    return {least_db < silence_db ? gain * amplitude_from_db(-least_db) : 0, tilt, slot};
}

/// `departure` is a unit vector in world space.
Spectrum cone_loss_toward(const Source& source, const Vec3& departure)
{
    if (source.cone.inner_angle >= 360) {
        return Spectrum::Zero();
    }
    return sound::cone_loss_db(source.cone,
                               std::acos(std::clamp(source.facing.dot(departure), -1.0F, 1.0F)));
}

float loudness_of(float gain, const Source& source)
{
    return gain < inaudible ? 0 : gain * source.sound->rms;
}

/// Rounds a delay down to whole steps, so that a sound starts on a step and keeps all its attack.
double in_whole_steps(double seconds)
{
    return std::floor(seconds * Mixer::steps_per_second) / Mixer::steps_per_second;
}

} // namespace

Mixer::Mixer(SharedState& shared, SoundSimulation& simulation, Device& device,
             const MixerSettings& settings)
    : shared_(shared), simulation_(simulation), device_(device), settings_(settings)
{
    const Device::Current current(device_);
    alDistanceModel(AL_NONE);
    alListenerf(AL_GAIN, amplitude_from_db(settings.gain_db - headroom_db));
    if (settings.reverbs > 0) {
        reverbs_.emplace(settings.reverbs, device_.uses_hrtf(), settings.reverb_gain_db);
    }
    voices_.emplace(device_, settings.voices);
    Device::check("making its voices");
}

void Mixer::enter_real_time(StreamReader& reader, Premix* premix)
{
    // Four uploads start any sound. A voice needs three a second, so the rest is ample to refill.
    device_.limit_uploads(reader, 4 + settings_.voices / 32);
    shared_.stop_waiting();
    voices_->bound_work(premix);
    if (reverbs_) {
        reverbs_->bound_work();
    }
}

void Mixer::step(double dt)
{
    const Device::Current current(device_);
    // Both or neither, so that a source that has left the result is gone from the input too.
    shared_.read([&](const MixerInput& input) {
        simulation_.fetch(result_);
        input_ = input;
    });
    ATRIUM_ASSERT(channels_.size() <= input_.sources.size());
    channels_.resize(input_.sources.size());
    result_.reverbs.resize(std::max<std::size_t>(result_.reverbs.size(), 1));
    listener_velocity_.update(input_.listener, static_cast<float>(dt));

    // After a stall, smoothed values glide on from where they were and do not jump to catch up.
    const float glide = std::min(static_cast<float>(dt), 2.0F / steps_per_second);
    // Effects are set before updates are deferred, because OpenAL Soft 1.21 would lose the changes.
    if (reverbs_) {
        reverbs_->update(result_.reverbs, input_.to_listener, glide);
    }
    alDeferUpdatesSOFT();
    candidates_.clear();
    for (std::size_t slot = 0; slot < channels_.size(); ++slot) {
        const Source& source = input_.sources[slot];
        if (channels_[slot].source != source.id) {
            reset(channels_[slot], source.id);
        }
        if (source.id) {
            ATRIUM_ASSERT(source.id.slot == slot && source.sound != nullptr);
            update(channels_[slot], source, dt, glide);
        }
    }
    const std::optional<Error> failure = voices_->update(candidates_, glide);
    alProcessUpdatesSOFT();
    device_.free_unused_buffers();

    publish_status();
    Device::check("mixing");
    if (failure) {
        throw Error(*failure);
    }
}

/// Fades out whatever the channel was playing, and gives it to another source, or to none.
void Mixer::reset(Channel& channel, SourceId source)
{
    drop(channel.direct);
    drop(channel.echo);
    if (channel.field) {
        for (FieldVoices::EmitterVoice& emitter : channel.field->emitters()) {
            voices_->release(emitter.voice);
        }
    }
    channel = {};
    channel.source = source;
}

void Mixer::update(Channel& channel, const Source& source, double dt, float glide)
{
    channel.velocity.update(source.place.position, static_cast<float>(dt));
    const HeardSource* result = channel.result = result_.find(source.id);
    if (result == nullptr) {
        ATRIUM_ASSERT(!channel.direct && !channel.field);
        return;
    }
    if (!source.field.empty()) {
        update_field(channel, source, *result, dt, glide);
        return;
    }

    const Propagation& heard = result->heard;
    if (!channel.direct) {
        if (heard.is_pending()) {
            return;
        }
        // A loop is not delayed, because as far as anyone can tell it has always been playing.
        const bool travels = settings_.travel_time && !source.loop;
        channel.direct.emplace().seconds =
            travels ? -in_whole_steps(heard.length / speed_of_sound) : 0;
    }
    channel.direct->advance(source, dt);
    if (channel.echo) {
        channel.echo->advance(source, dt);
    }
    set_target(*channel.direct, source, heard);
    channel.direct->target.pitch = doppler_pitch(channel, heard, glide);
    update_echo(channel, source, heard);
    candidates_.push_back({&*channel.direct, &source, source.priority});
    if (channel.echo) {
        // An urgent sound's echo is not urgent, so it takes a voice only from what is quieter.
        candidates_.push_back({&*channel.echo, &source, std::min(source.priority, 0)});
    }
}

/// The Doppler factor, from the speeds of both ends along the path that the sound takes.
float Mixer::doppler_pitch(Channel& channel, const Propagation& heard, float dt) const
{
    // As a share of the speed of sound. It keeps the factor between a third and three.
    constexpr float fastest = 0.5F;
    // A smaller shift cannot be heard, and a pitch of exactly 1 spares OpenAL the resampling.
    constexpr float least_shift = 1e-4F;
    const auto closing_speed = [&](const VelocityEstimator& end, const Vec3& along) {
        return std::clamp(settings_.doppler_scale * end.velocity().dot(along) / speed_of_sound,
                          -fastest, fastest);
    };
    const float wanted = (1 + closing_speed(listener_velocity_, heard.direction)) /
                         (1 - closing_speed(channel.velocity, heard.departure));
    const float shift =
        channel.pitch_shift.follow(wanted - 1, smoothing_factor(dt, pitch_smoothing_s));
    return std::abs(shift) < least_shift ? 1 : 1 + shift;
}

/// Sets a voice's direction, its loudness, and its feeds to the ears and to the reverbs.
void Mixer::set_target(VirtualVoice& voice, const Source& source, const Propagation& heard) const
{
    const sound::DistanceLaw& law = source.distance_law;
    const float distance = (source.place.position - input_.listener).norm();
    const float direct = law.gain(distance);
    auto& feeds = voice.target.feeds;
    feeds = {make_feed(source.gain * direct, to_spectrum(heard.loss_db) +
                                                 air_loss_db(heard.length) +
                                                 cone_loss_toward(source, heard.departure))};
    voice.target.direction = input_.to_listener * heard.direction *
                             std::min(direction_length(heard.width), distance / head_radius);

    float power = std::pow(feeds[to_ears].gain, 2.0F);
    if (reverbs_) {
        const Spectrum cone_db = sound::mean_cone_loss_db(source.cone);
        const auto send = [&](FeedIndex index, RegionId room, const Spectrum& loss_db) {
            const ReverbBank::Input reverb = reverbs_->input_of(room);
            if (reverb.slot == AL_EFFECTSLOT_NULL) {
                return;
            }
            // Under the linear model the reverb fades with the direct sound, so that the source is
            // wholly silent at its greatest distance. Under the inverse one, the reference distance
            // scales the source's power, but the send never rises above the source's own gain.
            const float least_db = loss_db.minCoeff();
            const float scale =
                law.model == DistanceModel::linear
                    ? direct
                    : std::min(1.0F, law.reference_distance * amplitude_from_db(-least_db)) *
                          amplitude_from_db(least_db);
            feeds[index] =
                make_feed(source.gain * scale, loss_db + cone_db - Spectrum(reverb.bass_db, 0, 0),
                          reverb.slot);
            power += std::pow(feeds[index].gain * reverb.wet, 2.0F);
        };
        const RegionId listeners_room = result_.reverbs.front().room;
        send(to_listeners_room, listeners_room, to_spectrum(heard.send_loss_db));
        if (heard.next_room != no_region) {
            send(to_other_room, heard.next_room, Spectrum::Constant(heard.next_room_loss_db));
        } else if (heard.room != listeners_room) {
            send(to_other_room, heard.room, Spectrum::Zero());
        }
    }
    voice.loudness = loudness_of(std::sqrt(power), source);
}

void Mixer::update_field(Channel& channel, const Source& source, const HeardSource& result,
                         double dt, float glide)
{
    if (!channel.field) {
        channel.field = std::make_unique<FieldVoices>();
    }
    channel.field->update(source, result.emitters, dt, glide);
    // Each emitter is played as a point source at its anchor, with the gain that gives its level.
    Source point;
    point.sound = source.sound;
    for (FieldVoices::EmitterVoice& emitter : channel.field->emitters()) {
        const HeardEmitter& smoothed = emitter.smoothed;
        point.place = {smoothed.anchor};
        point.gain = source.gain * amplitude_from_db(smoothed.level_db) /
                     point.distance_law.gain((smoothed.anchor - input_.listener).norm());
        set_target(emitter.voice, point, smoothed.heard);
        candidates_.push_back({&emitter.voice, &source, source.priority});
    }
    channel.field->compensate_for_missing_voices();
}

/// Plays a source's reflection in the surface that echoes, by the image source method: a second
/// virtual voice lags behind the first, and comes from the source's mirror image.
void Mixer::update_echo(Channel& channel, const Source& source, const Propagation& heard)
{
    const Echo& echo = result_.reverbs.front().reverb.echo;
    if (echo.loss_db >= silence_db) {
        drop(channel.echo);
        return;
    }
    // Both the source and its image are relative to the listener.
    const Vec3 offset = source.place.position - input_.listener;
    const float depth = echo.distance - echo.direction.dot(offset);
    const Vec3 image = offset + 2 * depth * echo.direction;
    const float delay = (image.norm() - offset.norm()) / speed_of_sound;
    const Feed feed = make_feed(
        delay >= shortest_echo_s ? source.gain * source.distance_law.gain(image.norm()) : 0,
        to_spectrum(heard.loss_db) + to_spectrum(heard.echo_extra_loss_db) + echo.loss_db +
            air_loss_db(image.norm()) + cone_loss_toward(source, echo.direction));
    if (feed.gain < inaudible) {
        drop(channel.echo);
        return;
    }

    const VirtualVoice& direct = *channel.direct;
    if (!direct.ended &&
        (!channel.echo || std::abs(delay - channel.echo_delay) > echo_restart_share * delay)) {
        drop(channel.echo);
        channel.echo_delay = delay;
        VirtualVoice& voice = channel.echo.emplace();
        voice.seconds = direct.seconds - in_whole_steps(delay);
        voice.running = direct.running;
        if (source.loop && direct.has_run && voice.seconds < 0) {
            voice.seconds =
                source.sound->seconds() + std::fmod(voice.seconds, source.sound->seconds());
        }
        voice.has_run = voice.seconds > 0;
    }
    if (channel.echo) {
        channel.echo->target = {
            {feed}, input_.to_listener * image.normalized(), direct.target.pitch};
        channel.echo->loudness = loudness_of(feed.gain, source);
    }
}

void Mixer::drop(std::optional<VirtualVoice>& voice)
{
    if (voice) {
        voices_->release(*voice);
        voice.reset();
    }
}

Spectrum Mixer::air_loss_db(float metres) const
{
    return to_spectrum(air_db_per_metre) * metres * settings_.air_absorption_scale;
}

void Mixer::publish_status()
{
    status_.reverb = result_.reverbs.front().reverb;
    status_.sources.assign(channels_.size(), {});
    for (std::size_t slot = 0; slot < channels_.size(); ++slot) {
        const Channel& channel = channels_[slot];
        SourceStatus& status = status_.sources[slot];
        if (channel.field) {
            status = channel.field->status();
        } else if (const std::optional<VirtualVoice>& direct = channel.direct) {
            status = {.ended = direct->ended && (!channel.echo || channel.echo->ended),
                      .has_voice = direct->real_voice.has_value(),
                      .seconds = std::max(0.0, direct->seconds),
                      .pitch = direct->target.pitch,
                      .heard = channel.result->heard};
        }
        status.id = channel.source;
    }
    if (!shared_.publish(status_)) {
        return;
    }
    for (const SourceStatus& status : status_.sources) {
        if (status.ended) {
            simulation_.remove(status.id);
        }
    }
}

} // namespace atrium::sound::audio
