#pragma once

#include <algorithm>
#include <cstddef>

#include <atrium/material.hpp>
#include <sound/spectrum.hpp>

// The transmission law: what sound loses by going through a wall.

namespace atrium::sound {

/// Scales a material's loss from the thickness at which it was measured to `thickness`, in metres.
/// Under the mass law, each doubling adds 6 dB. In foliage the loss grows linearly with depth, and
/// otherwise the amplitude falls so. The result may exceed silence_db.
[[nodiscard]] inline float wall_loss_db(const Material& material, std::size_t band, float thickness)
{
    const float loss_db = material.loss_db[band];
    const float ratio = thickness / material.thickness;
    if (material.falloff == Falloff::mass_law) {
        return std::max(0.0F, loss_db + db_from_amplitude(ratio));
    }
    if (material.falloff == Falloff::foliage) {
        return loss_db * ratio;
    }
    const float amplitude = 1 - (1 - amplitude_from_db(-loss_db)) * ratio;
    return amplitude > 0 ? -db_from_amplitude(amplitude) : silence_db;
}

} // namespace atrium::sound
