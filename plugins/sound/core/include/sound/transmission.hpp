#pragma once

#include <algorithm>
#include <cmath>

#include <atrium/material.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/changed_materials.hpp>

// What the plugins that follow sound must agree on.

namespace atrium::sound {

/// No way that is this many metres longer than another is heard beside it.
inline constexpr float audible_excess = 3;

/// Through a wall of any thickness. It is not capped at silence.
[[nodiscard]] inline float wall_loss_db(const Material& material, std::size_t band, float thickness)
{
    const float loss_db = material.loss_db[band];
    const float ratio = thickness / material.thickness;
    if (material.falloff == Falloff::mass_law) {
        return std::max(0.0F, loss_db + 20 * std::log10(ratio));
    }
    const float amplitude = 1 - (1 - std::pow(10.0F, -loss_db / 20)) * ratio;
    return amplitude > 0 ? -20 * std::log10(amplitude) : silence_db;
}

} // namespace atrium::sound
