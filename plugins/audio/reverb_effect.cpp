#include "reverb_effect.hpp"

#include <algorithm>
#include <array>

// The figures in this file were measured on impulse responses of OpenAL Soft 1.19.1.

namespace atrium::audio {
namespace {

constexpr float reverb_lag = 0.08F;

/// With every gain at 1, how much louder than a sound from ahead the effect is, at 1 kHz.
constexpr float hrtf_excess_db = 5.7F;
constexpr float speaker_excess_db = 0.1F;

/// The effect's lines are from 5 to 50 units long, and `DENSITY` is the cube of that over 50. Ten
/// units for each second of decay give a tail that neither rings nor flutters.
constexpr float smallest_size = 5;
constexpr float largest_size = 50;
constexpr float size_per_second = 10;

/// Beyond its band a shelf goes on steepening, so a decay ratio acts more strongly than it says
/// when above 1, and a ratio of 2 hardly decays at all.
struct RatioPoint {
    float heard;
    float setting;
};
using RatioCurve = std::array<RatioPoint, 6>;
constexpr RatioCurve low_ratios{
    {{0.14F, 0.1F}, {0.3F, 0.2F}, {0.57F, 0.5F}, {1, 1}, {1.27F, 1.25F}, {1.6F, 1.5F}}};
constexpr RatioCurve high_ratios{
    {{0.12F, 0.1F}, {0.27F, 0.2F}, {0.56F, 0.5F}, {1, 1}, {1.32F, 1.25F}, {1.77F, 1.5F}}};

float ratio_setting(const RatioCurve& curve, float heard)
{
    std::size_t upper = 1;
    while (upper + 1 < curve.size() && curve[upper].heard < heard) {
        ++upper;
    }
    const RatioPoint& a = curve[upper - 1];
    const RatioPoint& b = curve[upper];
    return std::lerp(a.setting, b.setting,
                     std::clamp((heard - a.heard) / (b.heard - a.heard), 0.0F, 1.0F));
}

bool well_off(float held, float wanted)
{
    constexpr float slack = 1.3F;
    return wanted > held * slack || wanted * slack < held;
}

void hold_or_move(float& held, float wanted)
{
    if (well_off(held, wanted)) {
        held = wanted;
    }
}

} // namespace

ReverbEffect::ReverbEffect(bool hrtf, float gain_db)
    : gain_(amplitude(gain_db - (hrtf ? hrtf_excess_db : speaker_excess_db)))
{
    alGenEffects(1, &effect_);
    alEffecti(effect_, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
    alEffectf(effect_, AL_EAXREVERB_GAIN, 1);
    alEffectf(effect_, AL_EAXREVERB_GAINHF, 1);
    // The decay times already hold the air's absorption.
    alEffecti(effect_, AL_EAXREVERB_DECAY_HFLIMIT, AL_FALSE);
    alGenAuxiliaryEffectSlots(1, &slot_);
}

void ReverbEffect::follow(const Reverb& target, const Bands& tilt_db,
                          const Eigen::Matrix3f& to_listener, float dt)
{
    const bool first_step = !std::exchange(started_, true);
    const bool dry = target.wet_db <= -silence_db;
    const bool first_room = !dry && !room_;
    if (!dry) {
        room_ = target;
    }
    if (!room_) {
        return;
    }
    const Vec3 log_decay = Vec3(room_->decay_s.data()).cwiseMax(0.01F).array().log();
    const Eigen::Vector2f shares(target.reflections_share, 1 - target.reflections_share);
    const Eigen::Vector2f levels =
        (dry ? 0 : amplitude(target.wet_db)) * shares.cwiseMax(0).cwiseSqrt();

    const float share = approach(dt, reverb_lag);
    log_decay_.follow(log_decay, first_room ? 1 : share);
    pan_.follow(room_->pan, first_room ? 1 : share);
    levels_.follow(levels, first_step ? 1 : share);
    tilt_db_.follow(Vec3(tilt_db.data()), first_room ? 1 : share);
    set(AL_EAXREVERB_GAINLF, amplitude(-tilt_db_.value()[0]), 1);
    set(AL_EAXREVERB_GAINHF, amplitude(-tilt_db_.value()[2]), 1);
    apply_decay(first_room ? infinity : dt);
    apply_levels();
    apply_pan(to_listener);
    alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT, static_cast<ALint>(effect_));
    resting_ = false;
}

ReverbEffect::Lines ReverbEffect::lines_for(const Reverb& room)
{
    return {std::clamp(size_per_second * room.decay_s[1], smallest_size, largest_size),
            room.reflections_delay_s, room.late_delay_s - room.reflections_delay_s};
}

bool ReverbEffect::suits(const Reverb& target) const
{
    if (!room_ || target.wet_db <= -silence_db) {
        return true;
    }
    const Lines wanted = lines_for(target);
    return !well_off(lines_.size, wanted.size) &&
           !well_off(lines_.reflections_delay, wanted.reflections_delay) &&
           !well_off(lines_.late_delay, wanted.late_delay);
}

void ReverbEffect::reset()
{
    room_.reset();
    started_ = false;
    lines_ = {};
}

void ReverbEffect::rest()
{
    if (!std::exchange(resting_, true)) {
        alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT, AL_EFFECT_NULL);
    }
}

void ReverbEffect::set(ALenum key, float value, float max) const
{
    alEffectf(effect_, key, std::clamp(value, 0.0F, max));
}

void ReverbEffect::apply_decay(float dt)
{
    const Vec3 decays = log_decay_.value().array().exp();
    decay_ = std::clamp(decays[1], AL_EAXREVERB_MIN_DECAY_TIME, AL_EAXREVERB_MAX_DECAY_TIME);
    // The treble's filter clicks in proportion to each change in the inverse of its ratio.
    constexpr float fastest_change = 0.7F;
    high_ratio_ = 1 / std::clamp(1 / ratio_setting(high_ratios, decays[2] / decay_),
                                 1 / high_ratio_ - fastest_change * dt,
                                 1 / high_ratio_ + fastest_change * dt);
    alEffectf(effect_, AL_EAXREVERB_DECAY_TIME, decay_);
    alEffectf(effect_, AL_EAXREVERB_DECAY_LFRATIO, ratio_setting(low_ratios, decays[0] / decay_));
    alEffectf(effect_, AL_EAXREVERB_DECAY_HFRATIO, std::max(high_ratio_, high_ratios[0].setting));

    hold_or_move(lines_.size, std::clamp(size_per_second * decay_, smallest_size, largest_size));
    hold_or_move(lines_.reflections_delay, room_->reflections_delay_s);
    hold_or_move(lines_.late_delay, room_->late_delay_s - room_->reflections_delay_s);
    set(AL_EAXREVERB_DENSITY, std::pow(lines_.size / largest_size, 3.0F), 1);
    set(AL_EAXREVERB_REFLECTIONS_DELAY, lines_.reflections_delay,
        AL_EAXREVERB_MAX_REFLECTIONS_DELAY);
    set(AL_EAXREVERB_LATE_REVERB_DELAY, lines_.late_delay, AL_EAXREVERB_MAX_LATE_REVERB_DELAY);
}

void ReverbEffect::apply_levels() const
{
    // Sound decays on its way through the lines, and the tail is louder for a short treble.
    const float crossing = lines_.size / decay_;
    const float early_excess_db = 2.5F - 0.045F * crossing;
    const float late_excess_db =
        2.1F - 0.2F * crossing - 10 * std::log10(0.45F + 0.55F * high_ratio_);
    set(AL_EAXREVERB_REFLECTIONS_GAIN, gain_ * levels_.value()[0] * amplitude(-early_excess_db),
        AL_EAXREVERB_MAX_REFLECTIONS_GAIN);
    set(AL_EAXREVERB_LATE_REVERB_GAIN, gain_ * levels_.value()[1] * amplitude(-late_excess_db),
        AL_EAXREVERB_MAX_LATE_REVERB_GAIN);
}

void ReverbEffect::apply_pan(const Eigen::Matrix3f& to_listener) const
{
    // The effect's pans are left-handed, and beyond this length they add to its level.
    constexpr float longest_pan = 0.7F;
    Vec3 pan = to_listener * pan_.value();
    pan.z() = -pan.z();
    pan *= longest_pan / std::max(longest_pan, pan.norm());
    alEffectfv(effect_, AL_EAXREVERB_REFLECTIONS_PAN, pan.data());
    alEffectfv(effect_, AL_EAXREVERB_LATE_REVERB_PAN, pan.data());
}

} // namespace atrium::audio
