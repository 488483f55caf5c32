#pragma once

#include <algorithm>
#include <cmath>

#include <atrium/material.hpp>

// What the plugins that follow sound must agree on.

namespace atrium::toolkit {

/// A distance too small to hear, and safely larger than rounding errors around `point`.
[[nodiscard]] inline float clearance(const Vec3& point)
{
    return std::max(1e-3F, 4e-7F * point.cwiseAbs().maxCoeff());
}

/// No way that is this many metres longer than another is heard beside it.
inline constexpr float audible_excess = 3;

/// Whether no material has been defined between two frames of one world.
[[nodiscard]] inline bool have_same_materials(const Frame& a, const Frame& b)
{
    const std::size_t count = a.resource_names(material_resource).size();
    bool same = count == b.resource_names(material_resource).size();
    for (std::size_t id = 0; same && id < count && a.resource_version() != b.resource_version();
         ++id) {
        same = &a.resource<Material>(id) == &b.resource<Material>(id);
    }
    return same;
}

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

} // namespace atrium::toolkit
