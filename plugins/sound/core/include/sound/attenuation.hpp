#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include <atrium/audio.hpp>
#include <sound/spectrum.hpp>

// How a source's level falls with distance and away from its axis, before the world's geometry has
// any say. Whatever plays, ranks or draws a source uses these laws, so that all of them agree.

namespace atrium::sound {

/// The distance settings of one source. The distances are in metres.
struct DistanceLaw {
    DistanceModel model = DistanceModel::inverse;
    float reference_distance = 1;
    float max_distance = 0;

    /// The amplitude at `distance`, from 0 to 1.
    [[nodiscard]] float gain(float distance) const
    {
        if (distance <= reference_distance) {
            return 1;
        }
        if (model == DistanceModel::inverse) {
            return reference_distance / distance;
        }
        return std::max(0.0F, (max_distance - distance) / (max_distance - reference_distance));
    }
};

/// Converts an angle from a cone's axis, in radians, to the full angle in degrees that Cone uses.
inline constexpr float cone_degrees_per_radian = 360 / std::numbers::pi_v<float>;

/// The loss of sound that leaves a source at `off_axis` radians from the axis of its cone.
[[nodiscard]] inline Spectrum cone_loss_db(const Cone& cone, float off_axis)
{
    // In degrees. It keeps a cone whose two angles are equal from dividing by zero.
    constexpr float narrowest_transition = 1e-3F;
    const float beyond = std::min(off_axis * cone_degrees_per_radian, 360.0F) - cone.inner_angle;
    const float transition = std::max(cone.outer_angle - cone.inner_angle, narrowest_transition);
    return to_spectrum(cone.outer_loss_db) * std::clamp(beyond / transition, 0.0F, 1.0F);
}

/// The loss of energy averaged over all directions, which is what excites a room's reverb. The
/// transition between the two cones is taken as a step halfway between them.
[[nodiscard]] inline Spectrum mean_cone_loss_db(const Cone& cone)
{
    if (cone.inner_angle >= 360) {
        return Spectrum::Zero();
    }
    const float share_ahead =
        (1 - std::cos((cone.inner_angle + cone.outer_angle) / 2 / cone_degrees_per_radian)) / 2;
    const Spectrum energy_behind = Eigen::pow(10.0F, -to_spectrum(cone.outer_loss_db) / 10);
    return -10 * (share_ahead + (1 - share_ahead) * energy_behind).log10();
}

} // namespace atrium::sound
