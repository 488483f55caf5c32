/// @file
/// Common searches in world space, which work on any structure through its Traversal.

#pragma once

#include <array>
#include <vector>

#include <atrium/material.hpp>
#include <atrium/traversal.hpp>

namespace atrium::toolkit {

/// Whether a query with this mask and this ignored object sees `object`.
[[nodiscard]] inline bool sees(LayerMask layers, ObjectId ignore, const Object& object)
{
    return (object.layers & layers) != 0 && object.id != ignore;
}

/// Whether all of an object is made of `air`.
[[nodiscard]] bool is_air(const Object& object);

/// A probe in an object's own space that covers `world`. Distances along both are the same.
[[nodiscard]] Probe local_probe(const Object& object, const Probe& world);

/// Replaces `found` with the objects that a probe may touch, each once, the oldest first.
void find_objects(const Traversal& geometry, const Probe& probe, std::vector<const Object*>& found);

/// One of an object's triangles, in world space.
struct WorldTriangle {
    /// Its corners, counter-clockwise seen from the front, even in a mirrored object.
    std::array<Vec3, 3> corners;
    /// The index of its part in the object's mesh.
    std::uint32_t part;
    /// Its index in that part.
    std::uint32_t triangle;
    /// Its own material, or its object's if it has none.
    MaterialId material;
};

/// Appends those of an object's triangles that touch `box`, each once and in order, so that
/// every structure gives the same list.
void find_triangles(const Traversal& geometry, const Object& object, const Box& box,
                    std::vector<WorldTriangle>& found);

} // namespace atrium::toolkit
