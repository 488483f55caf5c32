#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <tuple>

#include <atrium/material.hpp>
#include <atrium/math.hpp>

// Frequency bands and decibels. The sound plugins calculate with Spectrum, and convert to and from
// the public Bands where a value enters or leaves them.

namespace atrium::sound {

inline constexpr int band_count = std::tuple_size_v<Bands>;
/// Indices into a Spectrum or Bands; band_hertz gives their frequencies. Wherever one number has
/// to stand for a whole sound, it is that of the mid band, at 1 kHz.
inline constexpr int low_band = 0;
inline constexpr int mid_band = 1;
inline constexpr int high_band = 2;

/// One number for each band, with element-wise arithmetic. It holds energy ratios, unless the
/// variable's name gives another unit, as `loss_db` does.
using Spectrum = Eigen::Array<float, band_count, 1>;

[[nodiscard]] inline Spectrum to_spectrum(const Bands& bands)
{
    return Spectrum(bands.data());
}

[[nodiscard]] inline Bands to_bands(const Spectrum& spectrum)
{
    return {spectrum[low_band], spectrum[mid_band], spectrum[high_band]};
}

// These four convert a gain: positive decibels are louder. Nothing is clamped, so a ratio of zero
// is minus infinity.

template <std::floating_point Real>
[[nodiscard]] Real amplitude_from_db(Real db)
{
    return std::pow(Real{10}, db / 20);
}

template <std::floating_point Real>
[[nodiscard]] Real db_from_amplitude(Real amplitude)
{
    return 20 * std::log10(amplitude);
}

template <std::floating_point Real>
[[nodiscard]] Real energy_from_db(Real db)
{
    return std::pow(Real{10}, db / 10);
}

template <std::floating_point Real>
[[nodiscard]] Real db_from_energy(Real energy)
{
    return 10 * std::log10(energy);
}

// These two convert a loss: positive decibels are quieter.

/// The share of the energy that is left after a loss.
[[nodiscard]] inline Spectrum from_loss_db(const Spectrum& loss_db)
{
    return (loss_db * (-std::numbers::ln10_v<float> / 10)).exp();
}

/// The loss that leaves this share of the energy, clamped between 0 and silence_db.
[[nodiscard]] inline Bands to_loss_db(const Spectrum& energy)
{
    Bands loss_db{};
    for (int band = 0; band < band_count; ++band) {
        loss_db[band] = energy[band] < 1 ? std::min(silence_db, -db_from_energy(energy[band])) : 0;
    }
    return loss_db;
}

} // namespace atrium::sound
