#pragma once

/// @file
/// Vectors, boxes and rotations, which are Eigen's. Space is in metres and right-handed, with Y up
/// and -Z forward.

#include <limits>
#include <numbers>

#include <Eigen/Geometry>

namespace atrium {

/// A point or a direction. Like all of Eigen's types, it is left uninitialised by its default
/// constructor.
using Vec3 = Eigen::Vector3f;
/// An axis-aligned box. The default one is empty.
using Box = Eigen::AlignedBox3f;
/// A quaternion, whose constructor takes w first. It converts to and from Eigen::Quaternionf, but
/// its layout does not depend on compiler flags, so it can cross a plugin's boundary.
using Rotation = Eigen::Quaternion<float, Eigen::DontAlign>;
static_assert(alignof(Vec3) == 4 && alignof(Box) == 4 && alignof(Rotation) == 4);

/// Stands for "no limit" in a distance or a radius.
inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// The largest coordinate, in metres, that a vertex or the corner of an object may have.
inline constexpr float max_coordinate = 1e9F;

/// Makes a rotation from Euler angles. It turns about the world's X axis, then Y, then Z,
/// counter-clockwise as seen from each axis's positive end.
[[nodiscard]] inline Rotation rotation_from_degrees(const Vec3& degrees)
{
    const auto about = [&](int axis) {
        constexpr double radians_per_degree = std::numbers::pi / 180;
        return Eigen::AngleAxisd(degrees[axis] * radians_per_degree, Eigen::Vector3d::Unit(axis));
    };
    return (about(2) * about(1) * about(0)).cast<float>();
}

} // namespace atrium
