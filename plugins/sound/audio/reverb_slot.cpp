#include "reverb_slot.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace atrium::sound::audio {

ReverbSlot::ReverbSlot()
{
    alGenEffects(1, &effect_);
    alEffecti(effect_, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
    alEffectf(effect_, AL_EAXREVERB_GAIN, 1);
    alEffectf(effect_, AL_EAXREVERB_LFREFERENCE, bass_shelf_hertz);
    alEffectf(effect_, AL_EAXREVERB_HFREFERENCE, treble_shelf_hertz);
    // The decay times already hold the air's absorption.
    alEffecti(effect_, AL_EAXREVERB_DECAY_HFLIMIT, AL_FALSE);
    alGenAuxiliaryEffectSlots(1, &slot_);
}

void ReverbSlot::play(const ReverbSettings& settings)
{
    const auto set = [&](ALenum key, float value, float most) {
        alEffectf(effect_, key, std::clamp(value, 0.0F, most));
    };
    const Tail& tail = settings.tail;
    set(AL_EAXREVERB_DENSITY, std::pow(tail.size / largest_reverb_size, 3.0F), 1);
    alEffectf(effect_, AL_EAXREVERB_DECAY_TIME, tail.decay_s);
    alEffectf(effect_, AL_EAXREVERB_DECAY_LFRATIO,
              std::max(tail.bass_ratio, AL_EAXREVERB_MIN_DECAY_LFRATIO));
    alEffectf(effect_, AL_EAXREVERB_DECAY_HFRATIO,
              std::max(tail.treble_ratio, AL_EAXREVERB_MIN_DECAY_HFRATIO));
    set(AL_EAXREVERB_GAINLF, settings.tilt.bass, 1);
    set(AL_EAXREVERB_GAINHF, settings.tilt.treble, 1);
    set(AL_EAXREVERB_REFLECTIONS_DELAY, settings.reflections_delay_s,
        AL_EAXREVERB_MAX_REFLECTIONS_DELAY);
    set(AL_EAXREVERB_LATE_REVERB_DELAY, settings.late_delay_s, AL_EAXREVERB_MAX_LATE_REVERB_DELAY);
    alEffectfv(effect_, AL_EAXREVERB_REFLECTIONS_PAN, settings.pan.data());
    alEffectfv(effect_, AL_EAXREVERB_LATE_REVERB_PAN, settings.pan.data());

    // The effect's own gains are kept as high as they go, and the slot's gain brings the level
    // down. The lower those gains are, the sooner OpenAL drops the old tail after a change of
    // decay.
    const float level = std::clamp(std::max(settings.early_gain / ReverbSettings::most_early_gain,
                                            settings.late_gain / ReverbSettings::most_late_gain),
                                   1e-12F, 1.0F);
    set(AL_EAXREVERB_REFLECTIONS_GAIN, settings.early_gain / level,
        ReverbSettings::most_early_gain);
    set(AL_EAXREVERB_LATE_REVERB_GAIN, settings.late_gain / level, ReverbSettings::most_late_gain);
    alAuxiliaryEffectSlotf(slot_, AL_EFFECTSLOT_GAIN, level);
    alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT, static_cast<ALint>(effect_));
    playing_ = true;
}

void ReverbSlot::clear()
{
    if (std::exchange(playing_, false)) {
        alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT, AL_EFFECT_NULL);
    }
}

} // namespace atrium::sound::audio
