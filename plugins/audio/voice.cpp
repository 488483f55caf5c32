#include "voice.hpp"

#include <algorithm>

namespace atrium::audio {
namespace {

// In seconds.
constexpr float gain_lag = 0.01F;
constexpr float direction_lag = 0.012F;
constexpr float shortest_turn = 0.05F;
/// By then a fade is below -90 dB.
constexpr float fade_out_seconds = 14 * gain_lag;

constexpr float audible_tilt_change_db = 0.5F;
constexpr float largest_gain = 1e4F;

} // namespace

Voice::Voice(ALuint reverb_slot) : reverb_slot_(reverb_slot)
{
    alGenSources(openal_sources, sources_.data());
    for (const ALuint source : sources_) {
        alSourcef(source, AL_MAX_GAIN, largest_gain);
        // Distance is already in the gains. With no rolloff, OpenAL leaves the send alone as well.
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
    sound_ = std::move(sound);
    playing_for_ = 0;
    fading_for_ = 0;
    tilt_db_ = target.tilt_db;
    filters_ = fit_filters(tilt_db_);
    const float share = entry.fade_in ? 0 : 1;
    gains_ = Smoothed<Eigen::Vector2f>({share * target.direct, share * target.send});
    direction_ = Smoothed<Vec3>(target.direction);
    apply();

    const auto frame = std::min(std::lround(entry.seconds * sound_->sample_rate),
                                static_cast<long>(sound_->samples.size()) - 1);
    for (const ALuint source : sources_in_use()) {
        alSourcei(source, AL_BUFFER, static_cast<ALint>(device.buffer(sound_)));
        alSourcei(source, AL_LOOPING, entry.loop ? AL_TRUE : AL_FALSE);
        alSourcei(source, AL_SAMPLE_OFFSET, static_cast<ALint>(frame));
    }
    // One call starts them on the same sample.
    alSourcePlayv(static_cast<ALsizei>(sources_in_use().size()), sources_.data());
}

void Voice::follow(const VoiceTarget& target, float dt)
{
    gains_.follow({target.direct, target.send}, approach(dt, gain_lag));
    playing_for_ += dt;
    direction_.follow(target.direction, approach(dt, direction_lag));
    apply();
}

bool Voice::fade_out(float dt)
{
    if (fading_for_ < fade_out_seconds && seconds()) {
        fading_for_ += dt;
        gains_.follow(Eigen::Vector2f::Zero(), approach(dt, gain_lag));
        apply();
        return false;
    }
    for (const ALuint source : sources_in_use()) {
        alSourceStop(source);
        alSourcei(source, AL_BUFFER, 0);
    }
    sound_.reset();
    return true;
}

bool Voice::is_stale(const VoiceTarget& target) const
{
    const Vec3 change = Vec3(target.tilt_db.data()) - Vec3(tilt_db_.data());
    return playing_for_ >= shortest_turn && change.cwiseAbs().maxCoeff() > audible_tilt_change_db;
}

std::optional<double> Voice::seconds() const
{
    // In this order, a sound that ends between the two calls does not seem to be at its start.
    ALint frame = 0;
    ALint state = 0;
    alGetSourcei(sources_[0], AL_SAMPLE_OFFSET, &frame);
    alGetSourcei(sources_[0], AL_SOURCE_STATE, &state);
    if (state != AL_PLAYING) {
        return std::nullopt;
    }
    return static_cast<double>(frame) / sound_->sample_rate;
}

std::span<const ALuint> Voice::sources_in_use() const
{
    return std::span(sources_).first(filters_[1].gain > 0 ? 2 : 1);
}

void Voice::apply() const
{
    // A filter can only cut, so the source carries the greater of the two gains.
    const Eigen::Vector2f gains = gains_.value().cwiseMax(0);
    const float gain = std::max(gains.maxCoeff(), 1e-12F);
    const Vec3& direction = direction_.value();
    const auto filter = static_cast<ALint>(filter_object_);
    for (std::size_t i = 0; i < sources_in_use().size(); ++i) {
        const ALuint source = sources_[i];
        alSourcef(source, AL_GAIN, gain * filters_[i].gain);
        alFilterf(filter_object_, AL_BANDPASS_GAINLF, filters_[i].low);
        alFilterf(filter_object_, AL_BANDPASS_GAINHF, filters_[i].high);
        alFilterf(filter_object_, AL_BANDPASS_GAIN, gains[0] / gain);
        alSourcei(source, AL_DIRECT_FILTER, filter);
        alFilterf(filter_object_, AL_BANDPASS_GAIN, gains[1] / gain);
        alSource3i(source, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(reverb_slot_), 0, filter);

        // OpenAL's own listener stays at the origin.
        alSourcefv(source, AL_POSITION, direction.data());
        alSourcef(source, AL_SOURCE_RADIUS, std::max(0.0F, 0.999F - direction.norm()));
    }
}

} // namespace atrium::audio
