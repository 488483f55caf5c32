#include "voice.hpp"

#include <algorithm>

namespace atrium::audio {
namespace {

// In seconds.
constexpr float gain_lag = 0.01F;
constexpr float direction_lag = 0.02F;
constexpr float shortest_turn = 0.05F;
/// By then a fade is below -90 dB.
constexpr float fade_out_seconds = 14 * gain_lag;

constexpr float audible_tilt_change_db = 0.5F;
constexpr float audible_send_change_db = 2;
constexpr float largest_gain = 1e4F;

} // namespace

Voice::Voice()
{
    alGenSources(openal_sources, sources_.data());
    for (const ALuint source : sources_) {
        alSourcef(source, AL_MAX_GAIN, largest_gain);
        // Distance is already in the gains. With no rolloff, OpenAL leaves the sends alone as well.
        alSourcef(source, AL_ROLLOFF_FACTOR, 0);
        // The last resampler is the best, and a sound at the device's own rate uses none.
        alSourcei(source, AL_SOURCE_RESAMPLER_SOFT, alGetInteger(AL_NUM_RESAMPLERS_SOFT) - 1);
    }
    alGenFilters(1, &filter_object_);
    alFilteri(filter_object_, AL_FILTER_TYPE, AL_FILTER_BANDPASS);
}

void Voice::start(Device& device, std::shared_ptr<const Sound> sound, const Entry& entry,
                  const VoiceTarget& target)
{
    playing_for_ = 0;
    fading_for_ = 0;
    feeds_ = target.feeds;
    sources_in_use_ = 1;
    for (std::size_t i = 0; i < feed_count; ++i) {
        const bool flat = feeds_[i].tilt_db == Bands{};
        filters_[i] = flat ? FilterPair{{{}, {.gain = 0}}} : fit_filters(feeds_[i].tilt_db);
        sources_in_use_ = filters_[i][1].gain > 0 ? 2 : sources_in_use_;
    }
    gains_ = Smoothed<Gains>(gains_of(target) * (entry.fade_in ? 0 : 1));
    direction_ = Smoothed<Vec3>(target.direction);
    pitch_ = target.pitch;
    apply();
    reel_.emplace(device, std::vector(sources_.begin(), sources_.begin() + sources_in_use_),
                  std::move(sound), entry.seconds, entry.loop);
}

void Voice::follow(Device& device, const VoiceTarget& target, float dt)
{
    gains_.follow(gains_of(target), approach(dt, gain_lag));
    playing_for_ += dt;
    direction_.follow(target.direction, approach(dt, direction_lag));
    pitch_ = target.pitch;
    apply();
    reel_->feed(device);
}

bool Voice::fade_out(float dt)
{
    if (!reel_) {
        return true;
    }
    if (fading_for_ < fade_out_seconds && seconds()) {
        fading_for_ += dt;
        gains_.follow(Gains::Zero(), approach(dt, gain_lag));
        apply();
        return false;
    }
    reel_->stop();
    reel_.reset();
    return true;
}

bool Voice::is_stale(const VoiceTarget& target) const
{
    bool stale = false;
    for (std::size_t i = 0; i < feed_count; ++i) {
        const Feed& wanted = target.feeds[i];
        const float change_db =
            (Vec3(wanted.tilt_db.data()) - Vec3(feeds_[i].tilt_db.data())).cwiseAbs().maxCoeff();
        stale = stale || (wanted.gain > 0 &&
                          (wanted.slot != feeds_[i].slot ||
                           change_db > (i == 0 ? audible_tilt_change_db : audible_send_change_db)));
    }
    return (stale && playing_for_ >= shortest_turn) || reel_->has_starved();
}

/// What is meant for another slot is not sent to this voice's.
Voice::Gains Voice::gains_of(const VoiceTarget& target) const
{
    Gains gains = gains_.value();
    for (std::size_t i = 0; i < feed_count; ++i) {
        if (target.feeds[i].slot == feeds_[i].slot || target.feeds[i].gain == 0) {
            gains[static_cast<Eigen::Index>(i)] = target.feeds[i].gain;
        }
    }
    return gains;
}

void Voice::apply() const
{
    const Vec3& direction = direction_.value();
    const auto filter = static_cast<ALint>(filter_object_);
    for (std::size_t half = 0; half < sources_in_use_; ++half) {
        const ALuint source = sources_[half];
        std::array<float, feed_count> gains{};
        for (std::size_t i = 0; i < feed_count; ++i) {
            gains[i] = std::max(0.0F, gains_.value()[static_cast<Eigen::Index>(i)]) *
                       filters_[i][half].gain;
        }
        // A filter can only cut, so the source carries the greatest gain.
        const float gain = std::max(std::ranges::max(gains), 1e-12F);
        alSourcef(source, AL_GAIN, gain);
        for (std::size_t i = 0; i < feed_count; ++i) {
            alFilterf(filter_object_, AL_BANDPASS_GAINLF, filters_[i][half].low);
            alFilterf(filter_object_, AL_BANDPASS_GAINHF, filters_[i][half].high);
            alFilterf(filter_object_, AL_BANDPASS_GAIN, gains[i] / gain);
            if (i == 0) {
                alSourcei(source, AL_DIRECT_FILTER, filter);
            } else {
                const ALuint slot =
                    filters_[i][half].gain > 0 ? feeds_[i].slot : AL_EFFECTSLOT_NULL;
                alSource3i(source, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(slot),
                           static_cast<ALint>(i - 1), filter);
            }
        }
        // OpenAL's own listener stays at the origin.
        alSourcefv(source, AL_POSITION, direction.data());
        alSourcef(source, AL_SOURCE_RADIUS, std::max(0.0F, 0.999F - direction.norm()));
        alSourcef(source, AL_PITCH, pitch_);
    }
}

} // namespace atrium::audio
