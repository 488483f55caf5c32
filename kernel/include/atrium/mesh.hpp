#pragma once

/// @file
/// Triangle meshes, which are immutable and shared.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <atrium/detail/shared_value.hpp>
#include <atrium/export.hpp>
#include <atrium/math.hpp>

namespace atrium {

/// A material's number in one world. World::material_id looks one up by name.
using MaterialId = std::uint16_t;

/// Gives a triangle whichever material its object has.
inline constexpr MaterialId object_material = 0xFFFF;

/// The most triangles that a mesh may have and still count as convex.
inline constexpr std::size_t max_convex_triangles = 2048;

/// Three indices of vertices, in counter-clockwise order as seen from the front.
using Triangle = std::array<std::uint32_t, 3>;

/// A mesh's triangles, or one chunk of them. Structures keep a tree for each part, so when a mesh
/// is joined again from mostly the same parts, only the new parts cost anything.
struct MeshPart {
    /// Positions in the mesh's own space, in metres.
    std::vector<Vec3> vertices;
    /// Their indices count within this part. Hit::triangle is an index into this array.
    std::vector<Triangle> triangles;
    /// One for each triangle. If it is empty, every triangle has object_material.
    std::vector<MaterialId> materials;
    /// The bounding box of the vertices that triangles use.
    Box bounds;

    /// Returns a triangle's three vertices. The index is not checked.
    [[nodiscard]] std::array<Vec3, 3> corners(std::uint32_t triangle) const
    {
        const Triangle& indices = triangles[triangle];
        return {vertices[indices[0]], vertices[indices[1]], vertices[indices[2]]};
    }
};

/// An immutable set of triangles. A copy is cheap, since it shares the data, as do all the objects
/// that are made from it. Any thread may read one.
class ATRIUM_API Mesh {
public:
    /// Makes a mesh with no triangles.
    Mesh() = default;
    /// Makes a mesh of one part. `materials` has one entry for each triangle, or none. Throws if a
    /// vertex is not finite or lies beyond max_coordinate, if an index is out of range, or if the
    /// sizes disagree. Triangles without area are accepted, and are never hit.
    Mesh(std::vector<Vec3> vertices, std::vector<Triangle> triangles,
         std::vector<MaterialId> materials = {});

    /// Makes one mesh from the parts of all of these, in order. No triangle is copied.
    [[nodiscard]] static Mesh join(std::span<const Mesh> meshes);

    /// Returns the parts, each of which has at least one triangle. The span lasts as long as this
    /// mesh or a copy of it.
    [[nodiscard]] std::span<const std::shared_ptr<const MeshPart>> parts() const&;
    /// Name the mesh first, since the parts could go with a temporary one.
    std::span<const std::shared_ptr<const MeshPart>> parts() const&& = delete;
    /// The number of triangles in all parts together.
    [[nodiscard]] std::size_t triangle_count() const;
    /// The bounding box in the mesh's own space. It is empty if there are no triangles.
    [[nodiscard]] const Box& bounds() const&;
    /// On a temporary, returns a copy of the box.
    [[nodiscard]] Box bounds() const&& { return bounds(); }
    /// Whether every edge has a twin that runs the other way. Edges are matched by position and not
    /// by index, so a T-junction leaves a mesh open.
    [[nodiscard]] bool closed() const;
    /// Whether it is closed and its faces look inward, like those of a level that is carved out of
    /// rock. The first call works this out.
    [[nodiscard]] bool faces_inward() const;
    /// Whether it is one convex solid of at most max_convex_triangles: it is closed, its faces look
    /// outward, and no vertex lies in front of a face by more than a 100,000th of its size, beside
    /// the rounding of its coordinates. The first call works this out.
    [[nodiscard]] bool convex() const;
    /// A key for caches. It is equal among copies, and no other mesh has it while one of them
    /// lives. It is null for a mesh with no triangles.
    [[nodiscard]] const void* identity() const { return data_.identity(); }

private:
    friend struct MeshAccess;
    struct Data;
    detail::SharedValue<Data> data_;
};

/// Makes a closed, axis-aligned box of twelve triangles. Throws if `max` is below `min` along an
/// axis.
[[nodiscard]] ATRIUM_API Mesh box(const Vec3& min, const Vec3& max);

/// Makes a closed, convex sphere round the origin. Its vertices lie on the true surface, and its
/// faces within 3% of the radius of it. Throws unless the radius is above 0.
[[nodiscard]] ATRIUM_API Mesh sphere(float radius);

/// Makes a capsule, as sphere() makes a sphere. Its ends are round `-half_axis` and `half_axis`.
[[nodiscard]] ATRIUM_API Mesh capsule(float radius, const Vec3& half_axis);

/// Makes a cylinder, as sphere() makes a sphere. The centres of its flat ends are `-half_axis` and
/// `half_axis`. Throws if that is zero.
[[nodiscard]] ATRIUM_API Mesh cylinder(float radius, const Vec3& half_axis);

} // namespace atrium
