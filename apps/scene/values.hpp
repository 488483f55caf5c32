#pragma once

#include <atrium/material.hpp>
#include <atrium/value.hpp>

namespace atrium::scene {

/// Three numbers, or one for all bands.
inline Bands read_bands(const Value* value, const Bands& fallback, Range range)
{
    if (value == nullptr) {
        return fallback;
    }
    const Vec3 bands = value->kind() == Value::Kind::number
                           ? Vec3::Constant(static_cast<float>(value->number(range)))
                           : value->vec3(range);
    return {bands[0], bands[1], bands[2]};
}

/// A vector of any length but 0, as a unit vector.
inline Vec3 read_direction(const Value& value)
{
    const Eigen::Vector3d direction = value.vec3().cast<double>();
    if (direction.isZero(0)) {
        value.fail("a direction cannot be [0, 0, 0]");
    }
    return direction.normalized().cast<float>();
}

} // namespace atrium::scene
