#pragma once

#include <algorithm>

#include <atrium/acoustics.hpp>
#include <sound/air_routes.hpp>
#include <sound/spectrum.hpp>

// The diffraction law: what sound loses by going round an obstacle. The loss depends on the
// detour, which is the length of the whole path less the straight distance between its ends.

namespace atrium::sound {

/// Metres. A path that is this much longer than another is not heard beside it, so searches stop
/// there. A larger value would find more paths, and every search would take longer.
inline constexpr float audible_excess = 3;

/// The detour, in metres, that halves the energy: a fortieth of the wavelength.
[[nodiscard]] inline Spectrum half_energy_detour()
{
    return speed_of_sound / 40 / to_spectrum(band_hertz);
}

/// The energy that arrives along a path of `length`, relative to free field at `distance`.
///
/// This is Maekawa's barrier curve, 10 log10(3 + 20 N) for Fresnel number N, with 1 in place of 3.
/// That makes the loss 0 dB at the edge of the shadow, where his curve has a 5 dB step.
[[nodiscard]] inline Spectrum diffracted_energy(float length, float distance)
{
    const float detour = std::max(0.0F, length - distance);
    const float spreading = detour > 0 ? distance / length : 1;
    return spreading * spreading / (1 + detour / half_energy_detour());
}

/// Metres. An obstacle that is wider than the longest wavelength is a barrier in every band.
inline constexpr float barrier_width = 1.4F;

/// The same for a route, except that each band is spared the detours round obstacles that are much
/// narrower than its wavelength; see Bend::width.
[[nodiscard]] Spectrum diffracted_energy(const Route& route);

} // namespace atrium::sound
