#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <atrium/export.hpp>
#include <atrium/math.hpp>

namespace atrium {

/// A material's number in one world; see World::material_id.
using MaterialId = std::uint16_t;

/// As a triangle's material: whatever its object is made of.
inline constexpr MaterialId object_material = 0xFFFF;

/// Three vertex indices, counter-clockwise seen from the front.
using Triangle = std::array<std::uint32_t, 3>;

/// A mesh's triangles, or a chunk of them. Structures keep one tree per part, so a mesh that is
/// joined anew from mostly the same parts costs only the new ones.
struct MeshPart {
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    /// One per triangle; or none, which stands for object_material throughout.
    std::vector<MaterialId> materials;
    /// Of the vertices that triangles use.
    Box bounds;

    [[nodiscard]] std::array<Vec3, 3> corners(std::uint32_t triangle) const
    {
        const Triangle& indices = triangles[triangle];
        return {vertices[indices[0]], vertices[indices[1]], vertices[indices[2]]};
    }
};

/// Immutable triangles. Copies share them, and so do the objects made from those copies.
class ATRIUM_API Mesh {
public:
    /// No triangles.
    Mesh() = default;
    /// Throws if a vertex is not finite, an index is out of range or the sizes disagree.
    /// Triangles without area are accepted, and never hit.
    Mesh(std::vector<Vec3> vertices, std::vector<Triangle> triangles,
         std::vector<MaterialId> materials = {});

    /// One mesh that shares the parts of all of these, in order.
    [[nodiscard]] static Mesh join(std::span<const Mesh> meshes);

    /// None is empty.
    [[nodiscard]] std::span<const std::shared_ptr<const MeshPart>> parts() const;
    [[nodiscard]] std::size_t triangle_count() const;
    [[nodiscard]] const Box& bounds() const;
    /// Whether each edge has a twin that runs the other way, going by position, not by index.
    [[nodiscard]] bool closed() const;
    /// Whether it is closed and its faces look inward, like a game level's.
    [[nodiscard]] bool faces_inward() const;
    /// Equal among copies, and unique while one of them lives.
    [[nodiscard]] const void* identity() const { return data_.get(); }

private:
    friend struct MeshAccess;
    struct Data;
    std::shared_ptr<const Data> data_;
};

/// A closed box. Throws if `max` is below `min` along an axis.
[[nodiscard]] ATRIUM_API Mesh box(const Vec3& min, const Vec3& max);

} // namespace atrium
