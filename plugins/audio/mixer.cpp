#include "mixer.hpp"

#include <algorithm>
#include <cmath>

namespace atrium::audio {
namespace {

constexpr std::uint64_t steps_per_reverb = 40;

/// Leaves room for HRTF and reverb, so that one sound at full scale does not work the limiter.
constexpr float headroom_db = 6;
/// A source below this gain needs no voice.
constexpr float inaudible = 1e-5F;
/// A source keeps its voice until another is this much louder, so that two do not keep swapping.
constexpr float holder_advantage = 1.25F;
/// Nearer than this, a source has less and less of a direction.
constexpr float head_radius = 0.2F;
/// The side of a square as large as a doorway.
constexpr float doorway_side = 1.4F;

/// Voices that are fading out do not count against the limit, so there are spare ones.
std::size_t with_spares(std::size_t voices)
{
    return 3 * voices + 8;
}

float distance_gain(const Cue& cue, float distance)
{
    if (distance <= cue.reference_distance) {
        return 1;
    }
    if (cue.distance_model == DistanceModel::inverse) {
        return cue.reference_distance / distance;
    }
    return std::max(0.0F,
                    (cue.max_distance - distance) / (cue.max_distance - cue.reference_distance));
}

} // namespace

Mixer::Mixer(Stage& stage, Acoustics acoustics, RayShooting rays, const MixerSettings& settings,
             std::optional<int> loopback_rate)
    : stage_(stage), acoustics_(std::move(acoustics)), rays_(std::move(rays)),
      voice_limit_(settings.voices),
      device_(loopback_rate, settings.hrtf,
              static_cast<int>(Voice::openal_sources * with_spares(settings.voices)))
{
    const Device::Current current(device_);
    alDistanceModel(AL_NONE);
    alListenerf(AL_GAIN, amplitude(settings.gain_db - headroom_db));
    if (settings.reverb) {
        reverb_effect_.emplace(device_.uses_hrtf(), settings.reverb_gain_db);
    }
    while (free_voices_.size() < with_spares(settings.voices)) {
        free_voices_.emplace_back(reverb_effect_ ? reverb_effect_->slot() : AL_EFFECTSLOT_NULL);
    }
    Device::check("making its voices");

    if (loopback_rate) {
        const int frames = *loopback_rate / steps_per_second;
        block_.resize(2 * static_cast<std::size_t>(frames));
        block_seconds_ = static_cast<double>(frames) / *loopback_rate;
    }
}

void Mixer::mix(std::span<float> stereo)
{
    while (!stereo.empty()) {
        if (unread_.empty()) {
            step(block_seconds_);
            device_.render(block_);
            unread_ = block_;
        }
        const std::size_t count = std::min(stereo.size(), unread_.size());
        std::ranges::copy(unread_.first(count), stereo.begin());
        stereo = stereo.subspan(count);
        unread_ = unread_.subspan(count);
    }
}

void Mixer::step(double dt)
{
    const Device::Current current(device_);
    stage_.copy_script(script_);
    tracks_.resize(script_.cues.size());
    for (std::size_t slot = 0; slot < tracks_.size(); ++slot) {
        advance(tracks_[slot], script_.cues[slot], dt);
    }
    find_paths(dt);
    find_reverb();
    find_enclosures();
    choose_loudest();

    // After a stall, changes glide on from where they were and do not jump to catch up.
    const float glide = std::min(static_cast<float>(dt), 2.0F / steps_per_second);
    alDeferUpdatesSOFT();
    if (reverb_effect_) {
        reverb_effect_->follow(report_.reverb, script_.to_listener, glide);
    }
    steer_voices(glide);
    alProcessUpdatesSOFT();
    device_.free_unused_buffers();

    report();
    ++steps_;
    Device::check("mixing");
}

void Mixer::advance(Track& track, const Cue& cue, double dt)
{
    Progress& progress = track.progress;
    if (!cue.sound || cue.generation != progress.generation) {
        release_voice(track);
        track = {};
        progress.generation = cue.generation;
    }
    track.has_run = track.has_run || track.running;
    if (track.voice) {
        const std::optional<double> seconds = track.voice->seconds();
        progress.ended = !seconds;
        progress.seconds = seconds.value_or(0);
    } else if (track.running) {
        progress.seconds += dt;
        progress.ended = !cue.loop && progress.seconds >= cue.sound->seconds();
        progress.seconds = std::fmod(progress.seconds, cue.sound->seconds());
    }
    track.running = cue.sound != nullptr && !cue.paused && !progress.ended;
}

void Mixer::find_paths(double dt)
{
    chosen_.clear();
    followed_.clear();
    for (std::size_t slot = 0; slot < tracks_.size(); ++slot) {
        if (const Cue& cue = script_.cues[slot]; cue.sound) {
            chosen_.push_back(&tracks_[slot]);
            followed_.push_back({std::uint64_t{cue.generation} << 32U | slot, cue.place});
        }
    }
    heard_.resize(chosen_.size());
    acoustics_.follow(followed_, script_.listener, static_cast<float>(dt), heard_);
    for (std::size_t i = 0; i < chosen_.size(); ++i) {
        chosen_[i]->direction = heard_[i].direction;
        chosen_[i]->progress.loss_db = heard_[i].loss_db;
    }
}

bool Mixer::renew(Renewal& renewal, const Endpoint& place) const
{
    const bool unchanged = renewal.builds == script_.builds && renewal.place == place;
    if (unchanged || steps_ < renewal.next_step) {
        return false;
    }
    renewal = {place, script_.builds, steps_ + steps_per_reverb};
    return true;
}

void Mixer::find_reverb()
{
    if (reverb_effect_ && renew(reverb_renewal_, script_.listener)) {
        report_.reverb = acoustics_.reverb(script_.listener);
        listener_enclosure_ = enclosure(rays_, script_.listener);
    }
}

void Mixer::find_enclosures()
{
    if (listener_enclosure_ == 0) {
        return;
    }
    for (std::size_t slot = 0; slot < tracks_.size(); ++slot) {
        Track& track = tracks_[slot];
        const Endpoint& place = script_.cues[slot].place;
        if (track.running && std::ranges::min(track.progress.loss_db) < silence_db &&
            renew(track.enclosure_renewal, place)) {
            // A step toward the listener takes a source off the surface that it lies on.
            const Vec3 way = script_.listener.position - place.position;
            const Vec3 step = 0.1F * way / std::max(1.0F, way.norm());
            track.enclosure = enclosure(rays_, {place.position + step, place.object});
        }
    }
}

float Mixer::reverb_send(const Track& track, const Cue& cue, float direct) const
{
    // A source excites a room alike from anywhere within it, and less and less from beyond.
    const float mean_free_path = report_.reverb.mean_free_path;
    const float indoors = cue.distance_model == DistanceModel::inverse
                              ? std::min(1.0F, direct * std::max(1.0F, 2 * mean_free_path))
                              : direct;
    // From outdoors, it gives a room only what falls on a doorway, or on the wall between them.
    const bool through_wall = std::ranges::max(track.progress.loss_db) > 0;
    const float side = through_wall ? 1.5F * mean_free_path : doorway_side;
    const float outdoors = std::min(indoors, direct * side / 2);
    // Few rays measure an enclosure, so only one well below the listener's counts as less.
    const float likeness = listener_enclosure_ > 0 ? track.enclosure / listener_enclosure_ : 1.0F;
    return std::lerp(outdoors, indoors, std::clamp((likeness - 0.2F) / 0.5F, 0.0F, 1.0F));
}

void Mixer::aim(Track& track, const Cue& cue) const
{
    const float distance = (cue.place.position - script_.listener.position).norm();
    const float direct = distance_gain(cue, distance);
    const float send = reverb_send(track, cue, direct);
    const Bands& loss_db = track.progress.loss_db;
    const float least_db = std::ranges::min(loss_db);
    const float gain = cue.gain * amplitude(-least_db);
    track.target = {
        .direct = gain * direct,
        .send = gain * send,
        .tilt_db = {loss_db[0] - least_db, loss_db[1] - least_db, loss_db[2] - least_db},
        .direction =
            script_.to_listener * track.direction * std::min(1.0F, distance / head_radius)};

    const float heard = gain * std::hypot(direct, send * amplitude(report_.reverb.wet_db));
    track.loudness = heard < inaudible ? 0 : heard * cue.sound->rms;
    track.loudness *= track.voice ? holder_advantage : 1;
}

void Mixer::choose_loudest()
{
    chosen_.clear();
    for (std::size_t slot = 0; slot < tracks_.size(); ++slot) {
        Track& track = tracks_[slot];
        track.deserves_voice = false;
        if (track.running) {
            aim(track, script_.cues[slot]);
            if (track.loudness > 0) {
                chosen_.push_back(&track);
            }
        }
    }
    if (chosen_.size() > voice_limit_) {
        std::ranges::nth_element(chosen_,
                                 chosen_.begin() + static_cast<std::ptrdiff_t>(voice_limit_),
                                 [](const Track* a, const Track* b) {
                                     return std::tie(b->loudness, a) < std::tie(a->loudness, b);
                                 });
        chosen_.resize(voice_limit_);
    }
    for (Track* track : chosen_) {
        track->deserves_voice = true;
    }
}

void Mixer::steer_voices(float dt)
{
    for (auto voice = fading_voices_.begin(); voice != fading_voices_.end();) {
        if (voice->fade_out(dt)) {
            free_voices_.push_back(std::move(*voice));
            voice = fading_voices_.erase(voice);
        } else {
            ++voice;
        }
    }
    for (std::size_t slot = 0; slot < tracks_.size(); ++slot) {
        Track& track = tracks_[slot];
        if (!track.deserves_voice) {
            release_voice(track);
        } else if (!track.voice) {
            start_voice(track, script_.cues[slot], track.progress.seconds);
        } else if (const auto seconds = handover_time(track)) {
            release_voice(track);
            start_voice(track, script_.cues[slot], *seconds);
        } else {
            track.voice->follow(track.target, dt);
        }
    }
}

/// Where a new voice should take over, if one should. A sound card plays on during a step, so this
/// asks again.
std::optional<double> Mixer::handover_time(const Track& track) const
{
    // New sounds come first for the spare voices.
    const bool wanted = track.voice->is_stale(track.target) && free_voices_.size() > voice_limit_;
    return wanted ? track.voice->seconds() : std::nullopt;
}

void Mixer::start_voice(Track& track, const Cue& cue, double seconds)
{
    if (!free_voices_.empty()) {
        track.voice = std::move(free_voices_.back());
        free_voices_.pop_back();
        track.voice->start(device_, cue.sound, {seconds, cue.loop, track.has_run}, track.target);
    }
}

void Mixer::release_voice(Track& track)
{
    if (track.voice) {
        fading_voices_.push_back(std::move(*track.voice));
        track.voice.reset();
    }
}

void Mixer::report()
{
    report_.sources.clear();
    for (Track& track : tracks_) {
        track.progress.has_voice = track.voice.has_value();
        report_.sources.push_back(track.progress);
    }
    stage_.publish(report_);
}

} // namespace atrium::audio
