#pragma once

#include <algorithm>

#include <sound/spectrum.hpp>

namespace atrium::sound::acoustics {

/// Fades in a change of loss that was found late, so that it is not heard as a step. The world
/// changed gradually, and only the knowledge of it came at once.
class LossFade {
public:
    /// Hides a change, which `advance` then reveals.
    void hide(const Bands& before, const Bands& after)
    {
        offset_db_ += to_spectrum(before) - to_spectrum(after);
    }
    void finish() { offset_db_.setZero(); }

    /// The two ends have moved by `metres` in `dt` seconds.
    void advance(float dt, float metres)
    {
        // The slowest rate is below that at which a walker enters the shadow of a nearby corner. A
        // large change goes faster, since the wrong level would be worse than the quick fade.
        constexpr float slowest_db_per_second = 25;
        constexpr float fastest_db_per_second = 120;
        constexpr float time_constant = 0.4F;
        constexpr float db_per_metre = 10;
        const Spectrum rate = (offset_db_.abs() / time_constant)
                                  .max(slowest_db_per_second)
                                  .min(fastest_db_per_second);
        const Spectrum step = (rate * dt).max(db_per_metre * metres);
        offset_db_ -= offset_db_.max(-step).min(step);
    }

    void apply_to(Bands& loss_db) const
    {
        for (int band = 0; band < band_count; ++band) {
            loss_db[band] = std::clamp(loss_db[band] + offset_db_[band], 0.0F, silence_db);
        }
    }

private:
    Spectrum offset_db_ = Spectrum::Zero();
};

} // namespace atrium::sound::acoustics
