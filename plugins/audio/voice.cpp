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

constexpr float audible_shelf_change_db = 0.4F;
constexpr float largest_gain = 1e4F;

} // namespace

Voice::Voice(ALuint reverb_slot) : reverb_slot_(reverb_slot)
{
    alGenSources(1, &source_);
    alSourcef(source_, AL_MAX_GAIN, largest_gain);
    // Distance is already in the gains. With no rolloff, OpenAL leaves the send alone as well.
    alSourcef(source_, AL_ROLLOFF_FACTOR, 0);
    // The last resampler is the best, and a sound at the device's own rate uses none.
    alSourcei(source_, AL_SOURCE_RESAMPLER_SOFT, alGetInteger(AL_NUM_RESAMPLERS_SOFT) - 1);
    alGenFilters(1, &filter_);
    alFilteri(filter_, AL_FILTER_TYPE, AL_FILTER_BANDPASS);
}

void Voice::start(Device& device, std::shared_ptr<const Sound> sound, const Entry& entry,
                  const VoiceTarget& target)
{
    sound_ = std::move(sound);
    playing_for_ = 0;
    fading_for_ = 0;
    shelves_db_ = {target.low_db, target.high_db};
    alFilterf(filter_, AL_BANDPASS_GAINLF, amplitude(target.low_db));
    alFilterf(filter_, AL_BANDPASS_GAINHF, amplitude(target.high_db));
    const float share = entry.fade_in ? 0 : 1;
    gains_ = Smoothed<Eigen::Vector2f>({share * target.direct, share * target.send});
    direction_ = Smoothed<Vec3>(target.direction);
    apply();

    const auto frame = std::min(std::lround(entry.seconds * sound_->sample_rate),
                                static_cast<long>(sound_->samples.size()) - 1);
    alSourcei(source_, AL_BUFFER, static_cast<ALint>(device.buffer(sound_)));
    alSourcei(source_, AL_LOOPING, entry.loop ? AL_TRUE : AL_FALSE);
    alSourcei(source_, AL_SAMPLE_OFFSET, static_cast<ALint>(frame));
    alSourcePlay(source_);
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
    alSourceStop(source_);
    alSourcei(source_, AL_BUFFER, 0);
    sound_.reset();
    return true;
}

bool Voice::is_stale(const VoiceTarget& target) const
{
    const Eigen::Vector2f change = Eigen::Vector2f(target.low_db, target.high_db) - shelves_db_;
    return playing_for_ >= shortest_turn && change.cwiseAbs().maxCoeff() > audible_shelf_change_db;
}

std::optional<double> Voice::seconds() const
{
    // In this order, a sound that ends between the two calls does not seem to be at its start.
    ALint frame = 0;
    ALint state = 0;
    alGetSourcei(source_, AL_SAMPLE_OFFSET, &frame);
    alGetSourcei(source_, AL_SOURCE_STATE, &state);
    if (state != AL_PLAYING) {
        return std::nullopt;
    }
    return static_cast<double>(frame) / sound_->sample_rate;
}

void Voice::apply() const
{
    // A filter can only cut, so the source carries the greater of the two gains.
    const Eigen::Vector2f gains = gains_.value().cwiseMax(0);
    const float gain = std::max(gains.maxCoeff(), 1e-12F);
    alSourcef(source_, AL_GAIN, gain);

    // A source copies a filter when it is attached, so one serves both ways.
    const auto filter = static_cast<ALint>(filter_);
    alFilterf(filter_, AL_BANDPASS_GAIN, gains[0] / gain);
    alSourcei(source_, AL_DIRECT_FILTER, filter);
    alFilterf(filter_, AL_BANDPASS_GAIN, gains[1] / gain);
    alSource3i(source_, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(reverb_slot_), 0, filter);

    // OpenAL's own listener stays at the origin.
    const Vec3& direction = direction_.value();
    alSourcefv(source_, AL_POSITION, direction.data());
    alSourcef(source_, AL_SOURCE_RADIUS, std::max(0.0F, 0.999F - direction.norm()));
}

} // namespace atrium::audio
