#include "source.hpp"

#include <algorithm>
#include <numbers>

namespace atrium::audio {
namespace {

/// From the angle off a cone's axis in radians to that across the cone in degrees.
constexpr float degrees_across = 360 / std::numbers::pi_v<float>;

} // namespace

void Cue::put_on(const Object* object)
{
    if (object == nullptr) {
        place = {offset};
        facing = own_facing;
        return;
    }
    // A far offset on a large object could leave the range that queries take.
    place = {object->to_world(offset).cwiseMax(-max_coordinate).cwiseMin(max_coordinate),
             object->id};
    facing = (object->linear * own_facing).stableNormalized();
}

float Cue::distance_gain(float distance) const
{
    if (distance <= reference_distance) {
        return 1;
    }
    if (distance_model == DistanceModel::inverse) {
        return reference_distance / distance;
    }
    return std::max(0.0F, (max_distance - distance) / (max_distance - reference_distance));
}

Eigen::Array3f Cue::cone_loss_db(const Vec3& departure) const
{
    const float angle = std::acos(std::clamp(facing.dot(departure), -1.0F, 1.0F)) * degrees_across;
    const float beyond = std::min(angle, 360.0F) - cone.inner_angle;
    return Eigen::Array3f(cone.outer_loss_db.data()) *
           std::clamp(beyond / std::max(cone.outer_angle - cone.inner_angle, 1e-3F), 0.0F, 1.0F);
}

Eigen::Array3f Cue::mean_cone_loss_db() const
{
    if (cone.inner_angle >= 360) {
        return Eigen::Array3f::Zero();
    }
    const float ahead =
        (1 - std::cos((cone.inner_angle + cone.outer_angle) / 2 / degrees_across)) / 2;
    const Eigen::Array3f behind =
        Eigen::pow(10.0F, -Eigen::Array3f(cone.outer_loss_db.data()) / 10);
    return -10 * (ahead + (1 - ahead) * behind).log10();
}

} // namespace atrium::audio
