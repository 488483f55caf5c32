#pragma once

/// @file
/// The answer that rays, sweeps and proximity searches share.

#include <cstdint>

#include <atrium/object.hpp>

namespace atrium {

/// A point on a surface, which a ray, a sweep or a proximity search has found.
struct Hit {
    /// The object that was hit. It is null for a miss, and the other members then have their
    /// defaults.
    ObjectId object{};
    /// That object's ObjectSettings::user_data.
    std::uint64_t user_data = 0;
    /// How far the ray or the shape travelled, or how far away the point is, in metres.
    float distance = infinity;
    /// The point on the surface, in world space.
    Vec3 point = Vec3::Zero();
    /// A unit vector in world space. For a ray, it is the face's outward normal, whichever side was
    /// hit.
    Vec3 normal = Vec3::Zero();
    /// The barycentric weight of the triangle's second corner at `point`.
    float u = 0;
    /// The barycentric weight of its third corner. The first has 1 - u - v.
    float v = 0;
    /// An index into the object's Mesh::parts.
    std::uint32_t part = 0;
    /// An index into that part's MeshPart::triangles.
    std::uint32_t triangle = 0;
    /// The triangle's own material, or else its object's. Frame::material_name gives its name.
    MaterialId material = 0;

    /// Whether anything was hit.
    explicit operator bool() const { return static_cast<bool>(object); }
};

} // namespace atrium
