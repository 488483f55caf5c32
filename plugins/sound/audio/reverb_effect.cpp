// Drives one EAX reverb toward a Reverb from the simulation, without clicks. It runs on the mixer's
// thread.
//
// The effect's settings fall into three kinds. Levels and pan can change freely, and are smoothed.
// Filters click in proportion to each change, and are slew-limited. The lengths of the delay lines
// disturb the tail whenever they change, and are held with hysteresis; ReverbBank asks can_glide_to
// beforehand, and moves the room to another effect if it can. ReverbModel converts the wanted decay
// and level into the settings that really give them.

#include "reverb_effect.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <sound/spectrum.hpp>

namespace atrium::sound::audio {
namespace {

// The time constants of the decay and pan, and of the level. They hide the steps between the
// simulation's traces. The level's is the shorter, so that a door is heard to shut promptly.
constexpr float room_smoothing_s = 0.08F;
constexpr float wet_smoothing_s = 0.04F;
/// After this long, OpenAL has dropped the tail from before a jump, or that tail is faint.
constexpr float longest_old_tail_s = 3;
// Up to that limit, the old tail is given this many decay times, a fall of 96 dB, and a margin.
constexpr float old_tail_decays = 1.6F;
constexpr float old_tail_margin_s = 0.2F;

// Changing a delay line disturbs the tail, so each is held until it is off by more than this ratio.
// The two pre-delays are allowed a further margin, since they may be near zero.
constexpr float line_tolerance = 1.5F;
constexpr float delay_tolerance_s = 0.01F;
/// The same ratio for a decay that cannot glide. Listeners just notice 5% when they compare two.
constexpr float decay_tolerance = 1.1F;

// A filter clicks in proportion to each change, so these limit the change in a second: of the
// input shelves in dB, and of the inverse of the treble's decay ratio.
constexpr float fastest_tilt_db = 12;
constexpr float fastest_inverse_ratio = 0.7F;

int current_sample_rate()
{
    ALCint rate = 0;
    alcGetIntegerv(alcGetContextsDevice(alcGetThreadContext()), ALC_FREQUENCY, 1, &rate);
    return rate;
}

/// Decay times are smoothed as logarithms, because the ear judges them by their ratios.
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
    return {std::exp(logs[sound::low_band]), std::exp(logs[sound::mid_band]),
            std::exp(logs[sound::high_band])};
}

/// Delay lines of this size give a tail that neither rings nor flutters.
float size_for(const Bands& decay_s)
{
    return std::clamp(10 * decay_s[sound::mid_band], smallest_reverb_size, largest_reverb_size);
}

float late_delay(const Reverb& room)
{
    return std::max(0.0F, room.late_delay_s - room.reflections_delay_s);
}

bool is_close_enough(float held, float wanted, float margin = 0)
{
    return std::max(held, wanted) <= line_tolerance * std::min(held, wanted) + margin;
}

void hold_or_move(float& held, float wanted, float margin = 0)
{
    if (!is_close_enough(held, wanted, margin)) {
        held = wanted;
    }
}

float step_toward(float value, float target, float longest_step)
{
    return std::clamp(target, value - longest_step, value + longest_step);
}

} // namespace

ReverbEffect::ReverbEffect(bool hrtf, float gain_db)
    : model_(measure_reverb(current_sample_rate(), hrtf)), gain_(sound::amplitude_from_db(gain_db))
{
}

void ReverbEffect::update(const Reverb& target, const Bands& tilt_db,
                          const Eigen::Matrix3f& to_listener, float dt)
{
    const Eigen::Vector2f shares(target.reflections_share, 1 - target.reflections_share);
    const float wet = is_dry(target) ? 0 : sound::amplitude_from_db(target.wet_db);
    levels_.follow(wet * shares.cwiseMax(0).cwiseSqrt(),
                   std::exchange(started_, true) ? smoothing_factor(dt, wet_smoothing_s) : 1);

    const bool was_stopped = !room_;
    if (!is_dry(target)) {
        room_ = target;
    }
    if (!room_) {
        return;
    }
    old_tail_s_ = was_stopped ? 0 : old_tail_s_ - dt;
    if (was_stopped) {
        jump_to_room();
    } else if (model_.decay_glides) {
        glide_to_room(dt);
    } else if (old_tail_s_ <= 0 && !can_glide_to(target)) {
        // OpenAL keeps only one old tail, and a second jump would disturb it. So none is made until
        // that tail has died away.
        old_tail_s_ = std::min(old_tail_margin_s + old_tail_decays * settings_.tail.decay_s,
                               longest_old_tail_s);
        jump_to_room();
    }
    pan_.follow(room_->pan, was_stopped ? 1 : smoothing_factor(dt, room_smoothing_s));
    update_tilt(tilt_db, was_stopped ? infinity : dt);
    set_pan_and_gains(to_listener);
    slot_.play(settings_);
}

bool ReverbEffect::can_glide_to(const Reverb& target) const
{
    if (!room_ || is_dry(target)) {
        return true;
    }
    const float decay_change = (log_decay(target) - log_decay_.value()).cwiseAbs().maxCoeff();
    return (model_.decay_glides || decay_change <= std::log(decay_tolerance)) &&
           is_close_enough(settings_.tail.size, size_for(target.decay_s)) &&
           is_close_enough(settings_.reflections_delay_s, target.reflections_delay_s,
                           delay_tolerance_s) &&
           is_close_enough(settings_.late_delay_s, late_delay(target), delay_tolerance_s);
}

void ReverbEffect::reset()
{
    stop();
    started_ = false;
}

void ReverbEffect::stop()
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
    const Bands decay_s =
        decay_of(log_decay_.follow(log_decay(*room_), smoothing_factor(dt, room_smoothing_s)));
    float size = fitted_.size;
    if (!can_glide_to(*room_)) {
        hold_or_move(size, size_for(decay_s));
        hold_or_move(settings_.reflections_delay_s, room_->reflections_delay_s, delay_tolerance_s);
        hold_or_move(settings_.late_delay_s, late_delay(*room_), delay_tolerance_s);
    }
    if (log_decay_.value() != before || size != fitted_.size) {
        fitted_ = model_.fit_tail(size, decay_s);
    }
    const float inverse_ratio = step_toward(1 / settings_.tail.treble_ratio,
                                            1 / fitted_.treble_ratio, fastest_inverse_ratio * dt);
    settings_.tail = fitted_;
    settings_.tail.treble_ratio = 1 / inverse_ratio;
}

void ReverbEffect::update_tilt(const Bands& tilt_db, float dt)
{
    // The shelves cannot cut more than this, and gliding back from further would only take time.
    constexpr float deepest_bass_db = 15;
    constexpr float deepest_treble_db = 27;
    const Eigen::Vector2f wanted(std::clamp(tilt_db[sound::low_band], 0.0F, deepest_bass_db),
                                 std::clamp(tilt_db[sound::high_band], 0.0F, deepest_treble_db));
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
    // The effect's pan is left-handed.
    pan.z() = -pan.z();
    pan *= model_.panning.longest / std::max(model_.panning.longest, pan.norm());

    const float gain = gain_ * settings_.tilt.gain / std::sqrt(model_.panning.energy(pan));
    const Eigen::Vector2f levels = gain * levels_.value();
    const float early_unit = sound::amplitude_from_db(model_.early_db(settings_.tail));
    // The reflections reach their greatest gain first, and then the tail takes what is left over.
    const float early = std::min(levels[0], early_unit * ReverbSettings::most_early_gain);
    const float late = std::sqrt(levels[1] * levels[1] + (levels[0] - early) * (levels[0] + early));
    settings_.early_gain = early / early_unit;
    settings_.late_gain = late / sound::amplitude_from_db(model_.late_db(settings_.tail));
}

} // namespace atrium::sound::audio
