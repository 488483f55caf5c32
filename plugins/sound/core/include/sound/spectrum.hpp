#pragma once

#include <cmath>
#include <numbers>

#include <atrium/acoustics.hpp>

namespace atrium::sound {

/// A number for each band, to calculate with.
using Energy = Eigen::Array3f;

[[nodiscard]] inline Energy from_loss_db(const Energy& loss_db)
{
    return (loss_db * (-std::numbers::ln10_v<float> / 10)).exp();
}

/// From 0 to silence_db.
[[nodiscard]] inline Bands to_loss_db(const Energy& energy)
{
    Bands loss_db{};
    for (int band = 0; band < energy.size(); ++band) {
        loss_db[band] = energy[band] < 1 ? std::min(silence_db, -10 * std::log10(energy[band])) : 0;
    }
    return loss_db;
}

/// The detour that halves the energy.
[[nodiscard]] inline Energy half_energy_detour()
{
    return speed_of_sound / 40 / Energy(band_hertz.data());
}

/// ISO 9613-2's barrier term over the whole detour, but with no step at the shadow's edge.
[[nodiscard]] inline Energy bent_energy(float length, float distance)
{
    const float detour = std::max(0.0F, length - distance);
    const float spreading = detour > 0 ? distance / length : 1;
    return spreading * spreading / (1 + detour / half_energy_detour());
}

} // namespace atrium::sound
