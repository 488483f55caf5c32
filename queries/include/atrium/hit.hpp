#pragma once

#include <cstdint>

#include <atrium/object.hpp>

namespace atrium {

/// Where a ray or a swept sphere meets a surface.
struct Hit {
    /// Null for a miss, which leaves the rest at these defaults.
    ObjectId object{};
    std::uint64_t user_data = 0;
    /// Metres travelled.
    float distance = infinity;
    Vec3 point = Vec3::Zero();
    /// A unit vector in world space. For a ray, the face's outward normal, whichever side it hit.
    Vec3 normal = Vec3::Zero();
    /// The weights of the triangle's second and third corners at `point`.
    float u = 0;
    float v = 0;
    std::uint32_t part = 0;
    std::uint32_t triangle = 0;
    MaterialId material = 0;

    explicit operator bool() const { return static_cast<bool>(object); }
};

} // namespace atrium
