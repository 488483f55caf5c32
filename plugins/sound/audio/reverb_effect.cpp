#include "reverb_effect.hpp"

#include <algorithm>
#include <utility>

#include "reverb_probe.hpp"

namespace atrium::audio {
namespace {

// In seconds.
constexpr float room_lag = 0.08F;
constexpr float wet_lag = 0.04F;
/// By then OpenAL has dropped a tail that it set aside, or it is faint.
constexpr float longest_aside_s = 3;

// Changing a delay line disturbs the tail, so each is held until it is off by more than this.
constexpr float line_slack = 1.5F;
constexpr float delay_slack_s = 0.01F;
/// Likewise for a decay that cannot glide. Listeners just notice 5% when they compare two.
constexpr float decay_slack = 1.1F;

// A filter clicks in proportion to each change, so these are the most in a second.
constexpr float fastest_tilt_db = 12;
constexpr float fastest_inverse_ratio = 0.7F;

int current_sample_rate()
{
    ALCint rate = 0;
    alcGetIntegerv(alcGetContextsDevice(alcGetThreadContext()), ALC_FREQUENCY, 1, &rate);
    return rate;
}

bool is_dry(const Reverb& reverb)
{
    return reverb.wet_db <= -silence_db;
}

Vec3 log_decay(const Reverb& room)
{
    return Vec3(room.decay_s.data())
        .cwiseMax(AL_EAXREVERB_MIN_DECAY_TIME)
        .cwiseMin(AL_EAXREVERB_MAX_DECAY_TIME)
        .array()
        .log();
}

Bands decay_of(const Vec3& logs)
{
    return {std::exp(logs[0]), std::exp(logs[1]), std::exp(logs[2])};
}

/// Lines of this size give a tail that neither rings nor flutters.
float size_for(const Bands& decay_s)
{
    return std::clamp(10 * decay_s[1], smallest_reverb_size, largest_reverb_size);
}

float late_delay(const Reverb& room)
{
    return std::max(0.0F, room.late_delay_s - room.reflections_delay_s);
}

bool line_suits(float held, float wanted, float slack = 0)
{
    return std::max(held, wanted) <= line_slack * std::min(held, wanted) + slack;
}

void hold_or_move(float& held, float wanted, float slack = 0)
{
    if (!line_suits(held, wanted, slack)) {
        held = wanted;
    }
}

float step_toward(float value, float target, float longest_step)
{
    return std::clamp(target, value - longest_step, value + longest_step);
}

} // namespace

ReverbEffect::ReverbEffect(bool hrtf, float gain_db)
    : model_(measure_reverb(current_sample_rate(), hrtf)), gain_(amplitude(gain_db))
{
}

void ReverbEffect::follow(const Reverb& target, const Bands& tilt_db,
                          const Eigen::Matrix3f& to_listener, float dt)
{
    const Eigen::Vector2f shares(target.reflections_share, 1 - target.reflections_share);
    const float wet = is_dry(target) ? 0 : amplitude(target.wet_db);
    levels_.follow(wet * shares.cwiseMax(0).cwiseSqrt(),
                   std::exchange(started_, true) ? approach(dt, wet_lag) : 1);

    const bool at_rest = !room_;
    if (!is_dry(target)) {
        room_ = target;
    }
    if (!room_) {
        return;
    }
    aside_s_ = at_rest ? 0 : aside_s_ - dt;
    if (at_rest) {
        jump_to_room();
    } else if (model_.decay_glides) {
        glide_to_room(dt);
    } else if (aside_s_ <= 0 && !suits(target)) {
        // Another jump would put the new lines under the tail that this one sets aside.
        aside_s_ = std::min(0.2F + 1.6F * settings_.tail.decay_s, longest_aside_s);
        jump_to_room();
    }
    pan_.follow(room_->pan, at_rest ? 1 : approach(dt, room_lag));
    follow_tilt(tilt_db, at_rest ? infinity : dt);
    set_pan_and_gains(to_listener);
    slot_.play(settings_);
}

bool ReverbEffect::suits(const Reverb& target) const
{
    if (!room_ || is_dry(target)) {
        return true;
    }
    const float decay_change = (log_decay(target) - log_decay_.value()).cwiseAbs().maxCoeff();
    return (model_.decay_glides || decay_change <= std::log(decay_slack)) &&
           line_suits(settings_.tail.size, size_for(target.decay_s)) &&
           line_suits(settings_.reflections_delay_s, target.reflections_delay_s, delay_slack_s) &&
           line_suits(settings_.late_delay_s, late_delay(target), delay_slack_s);
}

void ReverbEffect::reset()
{
    rest();
    started_ = false;
}

void ReverbEffect::rest()
{
    slot_.clear();
    room_.reset();
}

void ReverbEffect::jump_to_room()
{
    const Bands decay_s = decay_of(log_decay_.follow(log_decay(*room_), 1));
    fitted_ = model_.fit_tail(size_for(decay_s), decay_s);
    settings_.tail = fitted_;
    settings_.reflections_delay_s = room_->reflections_delay_s;
    settings_.late_delay_s = late_delay(*room_);
}

void ReverbEffect::glide_to_room(float dt)
{
    const Vec3 before = log_decay_.value();
    const Bands decay_s = decay_of(log_decay_.follow(log_decay(*room_), approach(dt, room_lag)));
    float size = fitted_.size;
    if (!suits(*room_)) {
        hold_or_move(size, size_for(decay_s));
        hold_or_move(settings_.reflections_delay_s, room_->reflections_delay_s, delay_slack_s);
        hold_or_move(settings_.late_delay_s, late_delay(*room_), delay_slack_s);
    }
    if (log_decay_.value() != before || size != fitted_.size) {
        fitted_ = model_.fit_tail(size, decay_s);
    }
    const float inverse_ratio = step_toward(1 / settings_.tail.treble_ratio,
                                            1 / fitted_.treble_ratio, fastest_inverse_ratio * dt);
    settings_.tail = fitted_;
    settings_.tail.treble_ratio = 1 / inverse_ratio;
}

void ReverbEffect::follow_tilt(const Bands& tilt_db, float dt)
{
    // The shelves reach no further, and the way back from beyond would only take time.
    const Eigen::Vector2f wanted(std::clamp(tilt_db[0], 0.0F, 15.0F),
                                 std::clamp(tilt_db[2], 0.0F, 27.0F));
    if (wanted != tilt_db_) {
        for (const int shelf : {0, 1}) {
            tilt_db_[shelf] = step_toward(tilt_db_[shelf], wanted[shelf], fastest_tilt_db * dt);
        }
        settings_.tilt = fit_tilt(tilt_db_[0], tilt_db_[1]);
    }
}

void ReverbEffect::set_pan_and_gains(const Eigen::Matrix3f& to_listener)
{
    Vec3& pan = settings_.pan;
    pan = to_listener * pan_.value();
    pan.z() = -pan.z();
    pan *= model_.panning.longest / std::max(model_.panning.longest, pan.norm());

    const float gain = gain_ * settings_.tilt.gain / std::sqrt(model_.panning.energy(pan));
    const Eigen::Vector2f levels = gain * levels_.value();
    const float early_unit = amplitude(model_.early_db(settings_.tail));
    // The reflections reach their greatest gain first, and then the tail takes what is left over.
    const float early = std::min(levels[0], early_unit * ReverbSettings::most_early_gain);
    const float late = std::sqrt(levels[1] * levels[1] + (levels[0] - early) * (levels[0] + early));
    settings_.early_gain = early / early_unit;
    settings_.late_gain = late / amplitude(model_.late_db(settings_.tail));
}

} // namespace atrium::audio
