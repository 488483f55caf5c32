#pragma once

#include <algorithm>

#include <atrium/internal/lower_case.hpp>
#include <atrium/material.hpp>
#include <atrium/value.hpp>

namespace atrium::scene {

/// Reads three numbers, or one for all bands. A null `value` gives `fallback`.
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

/// Reads a vector of any length but 0, and normalises it.
inline Vec3 read_direction(const Value& value)
{
    const Eigen::Vector3d direction = value.vec3().cast<double>();
    if (direction.isZero(0)) {
        value.fail("a direction cannot be [0, 0, 0]");
    }
    return direction.normalized().cast<float>();
}

/// Converts a direction in world space to a unit vector in the space of an object's mesh.
inline Vec3 facing_in_object(const Object& carrier, const Vec3& facing)
{
    return (carrier.inverse_linear() * facing.cast<double>()).normalized().cast<float>();
}

/// The frame's resource of this name, ignoring case, or a default one if it has none.
template <class Resource>
Resource resource_or_default(const Frame& frame, const std::string& name)
{
    const auto names = frame.resource_names(Resource::resource_type);
    const auto found = std::ranges::find(names, lower_case(name), lower_case);
    return found != names.end() ? frame.resource<Resource>(found - names.begin()) : Resource();
}

} // namespace atrium::scene
