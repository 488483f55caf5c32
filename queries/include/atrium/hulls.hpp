#pragma once

/// @file
/// The service that makes convex hulls.

#include <span>
#include <string_view>

#include <atrium/mesh.hpp>

namespace atrium {

/// Makes convex hulls, as meshes for objects or for the shapes of Collision. Get it from
/// World::service on the writer's thread. Any thread may then use it.
///
///     const atrium::Mesh rock = world.service<Hulls>().of(points);
class Hulls {
public:
    /// The service's name, and the version of its interface.
    static constexpr std::string_view id = "Hulls/1";
    /// The plugin that World::service loads if nothing provides the service yet.
    static constexpr std::string_view plugin = "importers";

    /// The most corners that a hull has. So many make max_convex_triangles.
    static constexpr std::size_t max_corners = max_convex_triangles / 2 + 2;

    /// Returns the convex hull of the points. Its corners are among them, and Mesh::convex is true
    /// of it. If the true hull has more than max_corners, those that stand out farthest are kept,
    /// and the result lies just inside it. Throws if there are fewer than four points, if they lie
    /// in one plane, or if one is not finite or lies beyond max_coordinate.
    [[nodiscard]] virtual Mesh of(std::span<const Vec3> points) const = 0;
    /// The same for the corners of a mesh's triangles. Their materials are not kept.
    [[nodiscard]] virtual Mesh of(const Mesh& mesh) const = 0;

protected:
    /// The plugin owns the service, so a caller never destroys it.
    ~Hulls() = default;
};

} // namespace atrium
