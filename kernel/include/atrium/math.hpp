#pragma once

#include <limits>

#include <Eigen/Geometry>

namespace atrium {

// Space is in metres and right-handed, with Y up and -Z forward.
using Vec3 = Eigen::Vector3f;
using Box = Eigen::AlignedBox3f;
/// Converts to and from Eigen::Quaternionf. Unlike that, its layout is the same under any flags.
using Rotation = Eigen::Quaternion<float, Eigen::DontAlign>;
static_assert(alignof(Vec3) == 4 && alignof(Box) == 4 && alignof(Rotation) == 4);

inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// No vertex, and no corner of an object, may lie farther from the origin along an axis.
inline constexpr float max_coordinate = 1e9F;

/// Turns about X, then Y, then Z.
[[nodiscard]] inline Rotation rotation_from_degrees(const Vec3& degrees)
{
    const auto about = [&](int axis) {
        constexpr double radians_per_degree = static_cast<double>(EIGEN_PI) / 180;
        return Eigen::AngleAxisd(degrees[axis] * radians_per_degree, Eigen::Vector3d::Unit(axis));
    };
    return (about(2) * about(1) * about(0)).cast<float>();
}

} // namespace atrium
