#include "voice.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {
namespace {

// The time constants of the glides. Shorter ones respond sooner, but let the steps be heard.
constexpr float gain_smoothing_s = 0.01F;
constexpr float direction_smoothing_s = 0.02F;
/// A voice plays at least this long before it is replaced, which bounds how many spare voices a
/// tilt that keeps changing can use up.
constexpr float shortest_life_s = 0.05F;
/// After this long, a fade is below -70 dB.
constexpr float fade_out_s = 11 * gain_smoothing_s;
/// A coarse voice's fade ends at -52 dB.
constexpr float coarse_fade_out_s = 6 * gain_smoothing_s;

// How far a tilt may drift before the voice is replaced. An error is harder to hear in a reverb
// than in the direct sound, so the sends are allowed more.
constexpr float audible_tilt_change_db = 0.5F;
constexpr float audible_send_change_db = 2;
constexpr float coarse_tilt_change_db = 2;
/// An amplitude of 80 dB. It lifts OpenAL's own limit on a source's gain, which is 1.
constexpr float largest_gain = 1e4F;

} // namespace

Voice::Voice()
{
    alGenSources(openal_sources, sources_.data());
    for (const ALuint source : sources_) {
        alSourcef(source, AL_MAX_GAIN, largest_gain);
        // Distance is already in the gains. With no rolloff, OpenAL leaves the sends alone as well.
        alSourcef(source, AL_ROLLOFF_FACTOR, 0);
    }
    alGenFilters(1, &filter_object_);
    alFilteri(filter_object_, AL_FILTER_TYPE, AL_FILTER_BANDPASS);
}

void Voice::start(Device& device, std::shared_ptr<const Sound> sound, const StartOptions& options,
                  const VoiceTarget& target)
{
    ATRIUM_ASSERT(!queue_ && !premixed_);
    playing_for_ = 0;
    fading_for_ = 0;
    feeds_ = target.feeds;
    coarse_ = options.coarse;
    sources_in_use_ = 1;
    for (std::size_t i = 0; i < feed_count; ++i) {
        const bool flat = feeds_[i].tilt_db == Bands{};
        filters_[i] = {{{}, {.gain = 0}}};
        if (!flat) {
            filters_[i] = fit_filters(feeds_[i].tilt_db);
        }
        sources_in_use_ = filters_[i][1].gain > 0 ? 2 : sources_in_use_;
    }
    gains_ = Smoothed<Gains>(gains_of(target) * (options.fade_in ? 0 : 1));
    direction_ = Smoothed<Vec3>(target.direction);
    pitch_ = target.pitch;
    if (options.premix != nullptr) {
        std::array<ALuint, feed_count> slots{};
        std::ranges::transform(feeds_, slots.begin(), &Feed::slot);
        premixed_ = options.premix->play(
            {std::move(sound), options.seconds, options.loop, filters_, slots, gains_.value()});
        apply();
        return;
    }
    // The last resampler is the best, and the third is cubic. A sound at the device's own rate uses
    // none.
    const ALint best = alGetInteger(AL_NUM_RESAMPLERS_SOFT) - 1;
    for (const ALuint source : sources_) {
        alSourcei(source, AL_SOURCE_RESAMPLER_SOFT, coarse_ ? std::min(best, 2) : best);
    }
    apply();
    queue_.emplace(device, std::vector(sources_.begin(), sources_.begin() + sources_in_use_),
                   std::move(sound), options.seconds, options.loop);
}

void Voice::update(Device& device, const VoiceTarget& target, float dt)
{
    ATRIUM_ASSERT(queue_ || premixed_);
    gains_.follow(gains_of(target), smoothing_factor(dt, gain_smoothing_s));
    playing_for_ += dt;
    direction_.follow(target.direction, smoothing_factor(dt, direction_smoothing_s));
    pitch_ = target.pitch;
    if (premixed_ || !coarse_ || !is_near_applied()) {
        apply();
    }
    if (queue_) {
        queue_->refill(device);
    }
}

bool Voice::fade_out(float dt)
{
    if (!queue_ && !premixed_) {
        return true;
    }
    if (fading_for_ < (coarse_ ? coarse_fade_out_s : fade_out_s) && seconds()) {
        fading_for_ += dt;
        gains_.follow(Gains::Zero(), smoothing_factor(dt, gain_smoothing_s));
        apply();
        return false;
    }
    if (queue_) {
        queue_->stop();
    }
    queue_.reset();
    premixed_.reset();
    return true;
}

std::optional<double> Voice::seconds() const
{
    return premixed_ ? premixed_->seconds() : queue_->seconds();
}

bool Voice::needs_restart(const VoiceTarget& target) const
{
    bool stale = false;
    for (std::size_t i = 0; i < feed_count; ++i) {
        const Feed& wanted = target.feeds[i];
        const float change_db =
            (Vec3(wanted.tilt_db.data()) - Vec3(feeds_[i].tilt_db.data())).cwiseAbs().maxCoeff();
        const float audible_db = i == 0 ? audible_tilt_change_db : audible_send_change_db;
        stale = stale ||
                (wanted.gain > 0 && (wanted.slot != feeds_[i].slot ||
                                     change_db > (coarse_ ? coarse_tilt_change_db : audible_db)));
    }
    return (stale && playing_for_ >= shortest_life_s) || (queue_ && queue_->has_starved());
}

/// A feed whose target has moved to another slot keeps its old gain until the voice is replaced,
/// because the new gain was not meant for the old slot.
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

/// Whether OpenAL has its gains to within 0.25 dB, its direction to within 2 degrees, and its pitch
/// to within a cent.
bool Voice::is_near_applied() const
{
    return ((gains_.value() - applied_gains_).array().abs() <= 0.03F * applied_gains_.array())
               .all() &&
           (direction_.value() - applied_direction_).norm() < 0.035F &&
           std::abs(pitch_ - applied_pitch_) < 5e-4F;
}

void Voice::apply()
{
    if (premixed_) {
        premixed_->set(gains_.value(), direction_.value(), pitch_);
        return;
    }
    applied_gains_ = gains_.value();
    applied_direction_ = direction_.value();
    applied_pitch_ = pitch_;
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
            // A send that leads nowhere is set only at the start.
            if (i > 0 && feeds_[i].slot == AL_EFFECTSLOT_NULL && queue_) {
                continue;
            }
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
        // OpenAL's own listener stays at the origin, so a direction serves as a position.
        alSourcefv(source, AL_POSITION, direction.data());
        alSourcef(source, AL_SOURCE_RADIUS, std::max(0.0F, 0.999F - direction.norm()));
        alSourcef(source, AL_PITCH, pitch_);
    }
}

} // namespace atrium::sound::audio
