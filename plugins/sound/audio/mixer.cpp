#include "mixer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace atrium::audio {
namespace {

/// Leaves room for HRTF and reverb, so that one sound at full scale does not work the limiter.
constexpr float headroom_db = 6;
/// A source below this gain needs no voice.
constexpr float inaudible = 1e-5F;
/// Nearer than this, a source has less and less of a direction.
constexpr float head_radius = 0.2F;
constexpr float pitch_lag = 0.04F;
/// In seconds. A reflection that comes sooner is not heard apart.
constexpr float shortest_echo = 0.04F;

/// Which of VoiceTarget::feeds goes where.
enum FeedIndex : std::uint8_t { to_ears, to_listeners_room, to_other_room, to_echo };

Eigen::Array3f array_of(const Bands& bands)
{
    return Eigen::Array3f(bands.data());
}

Feed feed_of(float gain, const Eigen::Array3f& loss_db, ALuint slot = AL_EFFECTSLOT_NULL)
{
    const float least_db = loss_db.minCoeff();
    const Eigen::Array3f tilt_db = loss_db - least_db;
    // So slight a tilt is not worth a filter.
    const Bands tilt =
        tilt_db.maxCoeff() < 0.1F ? Bands{} : Bands{tilt_db[0], tilt_db[1], tilt_db[2]};
    return {least_db < silence_db ? gain * amplitude(-least_db) : 0, tilt, slot};
}

/// Of a VoiceTarget's direction. OpenAL spreads a sound by its radius over its distance, and those
/// add up to 1.
float length_for(float width)
{
    if (width > 180) {
        return (360 - width) / (540 - width);
    }
    return 1 / (1 + std::sin(width * std::numbers::pi_v<float> / 360));
}

float loudness_of(float gain, const Cue& cue)
{
    return gain < inaudible ? 0 : gain * cue.sound->rms;
}

/// Rounded down, so that a sound starts on one with its attack whole.
double in_whole_steps(double seconds)
{
    return std::floor(seconds * Mixer::steps_per_second) / Mixer::steps_per_second;
}

} // namespace

Mixer::Mixer(Stage& stage, Device& device, const MixerSettings& settings)
    : stage_(stage), device_(device), settings_(settings)
{
    const Device::Current current(device_);
    alDistanceModel(AL_NONE);
    alListenerf(AL_GAIN, amplitude(settings.gain_db - headroom_db));
    if (settings.reverbs > 0) {
        effects_.emplace(Effects{{settings.reverbs, device_.uses_hrtf(), settings.reverb_gain_db},
                                 EchoEffect(EchoEffect::measure_gain(device_.uses_hrtf()))});
    }
    voices_.emplace(device_, settings.voices);
    Device::check("making its voices");
}

void Mixer::step(double dt)
{
    const Device::Current current(device_);
    stage_.copy_findings(findings_);
    stage_.copy_script(script_);
    tracks_.resize(script_.cues.size());
    findings_.sources.resize(script_.cues.size());
    findings_.reverbs.resize(std::max<std::size_t>(findings_.reverbs.size(), 1));
    listener_motion_.follow(script_.listener.position, static_cast<float>(dt));

    // After a stall, changes glide on from where they were and do not jump to catch up.
    const float glide = std::min(static_cast<float>(dt), 2.0F / steps_per_second);
    // Not deferred, since OpenAL Soft 1.21 loses such changes to an effect.
    if (effects_) {
        effects_->reverbs.follow(findings_.reverbs, script_.to_listener, glide);
        effects_->echo.follow(findings_.reverbs.front().reverb.echo, glide);
    }
    alDeferUpdatesSOFT();
    claims_.clear();
    for (std::size_t slot = 0; slot < tracks_.size(); ++slot) {
        Track& track = tracks_[slot];
        const Cue& cue = script_.cues[slot];
        const Finding& finding = findings_.sources[slot];
        advance(track, cue, finding, dt);
        if (track.field) {
            track.field->follow(cue, slot, finding.emitters, dt, glide);
            aim_field(*track.field, cue);
        }
        if (!track.direct) {
            continue;
        }
        aim(*track.direct, cue, finding.heard);
        track.direct->target.pitch = pitch_of(track, finding.heard, glide);
        aim_echo(track, cue, finding.heard);
        claims_.push_back({&*track.direct, &cue});
        if (track.echo) {
            claims_.push_back({&*track.echo, &cue});
        }
    }
    const std::optional<Error> failure = voices_->steer(claims_, glide);
    alProcessUpdatesSOFT();
    device_.free_unused_buffers();

    report();
    Device::check("mixing");
    if (failure) {
        throw Error(*failure);
    }
}

void Mixer::advance(Track& track, const Cue& cue, const Finding& finding, double dt)
{
    if (!cue.sound || cue.generation != track.generation) {
        drop(track.direct);
        drop(track.echo);
        for (std::size_t i = 0; track.field && i < track.field->parts().size(); ++i) {
            voices_->release(track.field->parts()[i].playhead);
        }
        track = {};
        track.generation = cue.generation;
    }
    if (!cue.sound) {
        return;
    }
    if (!cue.field.empty()) {
        if (!track.field && finding.generation == cue.generation) {
            track.field = std::make_unique<FieldVoices>();
        }
        return;
    }
    track.motion.follow(cue.place.position, static_cast<float>(dt));
    if (!track.direct && finding.generation == cue.generation) {
        // A loop has always been playing, as far as anyone can tell.
        const bool travels = settings_.travel_time && !cue.loop;
        track.direct.emplace().seconds =
            travels ? -in_whole_steps(finding.heard.length / speed_of_sound) : 0;
    }
    for (std::optional<Playhead>* playhead : {&track.direct, &track.echo}) {
        if (*playhead) {
            (*playhead)->advance(cue, dt);
        }
    }
}

float Mixer::pitch_of(Track& track, const Propagation& heard, float dt) const
{
    const auto closing = [&](const Motion& motion, const Vec3& way) {
        return std::clamp(settings_.doppler_scale * motion.velocity().dot(way) / speed_of_sound,
                          -0.5F, 0.5F);
    };
    const float wanted = (1 + closing(listener_motion_, heard.direction)) /
                         (1 - closing(track.motion, heard.departure));
    const float shift = track.pitch_shift.follow(wanted - 1, approach(dt, pitch_lag));
    return std::abs(shift) < 1e-4F ? 1 : 1 + shift;
}

void Mixer::aim(Playhead& playhead, const Cue& cue, const Propagation& heard) const
{
    const float distance = (cue.place.position - script_.listener.position).norm();
    const float direct = cue.distance_gain(distance);
    auto& feeds = playhead.target.feeds;
    feeds = {feed_of(cue.gain * direct, array_of(heard.loss_db) + air_loss_db(heard.length) +
                                            cue.cone_loss_db(heard.departure))};
    playhead.target.direction = script_.to_listener * heard.direction *
                                std::min(length_for(heard.width), distance / head_radius);

    float power = std::pow(feeds[to_ears].gain, 2.0F);
    if (effects_) {
        const Eigen::Array3f cone_db = cue.mean_cone_loss_db();
        const auto send = [&](FeedIndex index, RegionId room, const Eigen::Array3f& loss_db) {
            if (const ReverbBank::Input input = effects_->reverbs.input_of(room);
                input.slot != AL_EFFECTSLOT_NULL) {
                // Under the linear model, all of a source must be silent at its greatest distance.
                const float reach =
                    cue.distance_model == DistanceModel::linear
                        ? direct
                        : std::min(1.0F, cue.reference_distance * amplitude(-loss_db.minCoeff())) *
                              amplitude(loss_db.minCoeff());
                feeds[index] =
                    feed_of(cue.gain * reach,
                            loss_db + cone_db - Eigen::Array3f(input.bass_db, 0, 0), input.slot);
                power += std::pow(feeds[index].gain * input.wet, 2.0F);
            }
        };
        const RegionId listeners_room = findings_.reverbs.front().room;
        send(to_listeners_room, listeners_room, array_of(heard.send_loss_db));
        if (heard.room != listeners_room) {
            send(to_other_room, heard.room, Eigen::Array3f::Zero());
        } else if (heard.next_room != no_region) {
            send(to_other_room, heard.next_room, Eigen::Array3f::Constant(heard.next_room_loss_db));
        }
    }
    playhead.loudness = loudness_of(std::sqrt(power), cue);
}

void Mixer::aim_field(FieldVoices& field, const Cue& cue)
{
    Cue point{.sound = cue.sound};
    for (FieldVoices::Part& part : field.parts()) {
        // A source at its anchor that is as loud.
        point.place = {part.emitter.anchor};
        point.gain = cue.gain * amplitude(part.emitter.level_db) /
                     point.distance_gain((part.emitter.anchor - script_.listener.position).norm());
        aim(part.playhead, point, part.emitter.heard);
        claims_.push_back({&part.playhead, &cue});
    }
    field.make_up_for_the_voiceless();
}

void Mixer::aim_echo(Track& track, const Cue& cue, const Propagation& heard)
{
    const Echo& echo = findings_.reverbs.front().reverb.echo;
    if (echo.loss_db >= silence_db) {
        drop(track.echo);
        return;
    }
    const Vec3 way = cue.place.position - script_.listener.position;
    const float depth = echo.distance - echo.direction.dot(way);
    const Vec3 image = way + 2 * depth * echo.direction;
    const float delay = (image.norm() - way.norm()) / speed_of_sound;
    // What hinders the source is taken to hinder its echo as much.
    const Feed feed =
        feed_of(delay >= shortest_echo ? cue.gain * cue.distance_gain(image.norm()) : 0,
                array_of(heard.loss_db) + echo.loss_db + air_loss_db(image.norm()) +
                    cue.cone_loss_db(echo.direction));
    Playhead& direct = *track.direct;
    if (EchoEffect::can_play(echo) || feed.gain < inaudible) {
        drop(track.echo);
        if (const ALuint slot = effects_->echo.slot(); slot != AL_EFFECTSLOT_NULL) {
            direct.target.feeds[to_echo] = {feed.gain, feed.tilt_db, slot};
        }
        return;
    }

    if (!direct.ended && (!track.echo || std::abs(delay - track.echo_delay) > 0.2 * delay)) {
        drop(track.echo);
        track.echo_delay = delay;
        Playhead& playhead = track.echo.emplace();
        playhead.seconds = direct.seconds - in_whole_steps(delay);
        playhead.running = direct.running;
        if (cue.loop && direct.has_run && playhead.seconds < 0) {
            playhead.seconds =
                cue.sound->seconds() + std::fmod(playhead.seconds, cue.sound->seconds());
        }
        playhead.has_run = playhead.seconds > 0;
    }
    if (track.echo) {
        track.echo->target = {
            {feed}, script_.to_listener * image.normalized(), direct.target.pitch};
        track.echo->loudness = loudness_of(feed.gain, cue);
    }
}

void Mixer::drop(std::optional<Playhead>& playhead)
{
    if (playhead) {
        voices_->release(*playhead);
        playhead.reset();
    }
}

Eigen::Array3f Mixer::air_loss_db(float metres) const
{
    return array_of(air_db_per_metre) * metres * settings_.air_absorption_scale;
}

void Mixer::report()
{
    report_.assign(tracks_.size(), {});
    for (std::size_t slot = 0; slot < tracks_.size(); ++slot) {
        const Track& track = tracks_[slot];
        if (track.field) {
            report_[slot] = track.field->progress();
            report_[slot].generation = track.generation;
        } else if (const std::optional<Playhead>& direct = track.direct) {
            report_[slot] = {.generation = track.generation,
                             .ended = direct->ended && (!track.echo || track.echo->ended),
                             .has_voice = direct->voice.has_value(),
                             .seconds = std::max(0.0, direct->seconds),
                             .pitch = direct->target.pitch,
                             .heard = findings_.sources[slot].heard};
        }
    }
    stage_.publish(report_);
}

} // namespace atrium::audio
