#pragma once

#include <string>
#include <vector>

#include <atrium/world.hpp>

namespace atrium::testing {

/// A configuration in which one structure answers every query.
inline Value all_on(const std::string& structure)
{
    return Value::parse("plugins: {cds_container: {queries: {all: " + structure + "}}}", "test");
}

/// Lets a test look into a temporary snapshot, within one statement.
inline const Frame& frame_of(const Snapshot& snapshot)
{
    return snapshot.frame();
}

inline Mesh cube(const Vec3& centre = Vec3::Zero(), float size = 1)
{
    return box(centre.array() - size / 2, centre.array() + size / 2);
}

/// A copy of the first part of a mesh, to be changed.
inline MeshPart part_of(const Mesh& mesh)
{
    return *mesh.parts().front();
}

/// The same faces, looking the other way.
inline Mesh inside_out(const Mesh& mesh)
{
    MeshPart part = part_of(mesh);
    for (Triangle& triangle : part.triangles) {
        std::swap(triangle[1], triangle[2]);
    }
    return {part.vertices, part.triangles, part.materials};
}

/// A square of side 4 in the plane at `x`, which faces toward -x.
inline Mesh sheet_at(float x)
{
    return {{{x, -2, -2}, {x, -2, 2}, {x, 2, 2}, {x, 2, -2}}, {{0, 1, 2}, {0, 2, 3}}};
}

inline Mesh joined(const std::vector<Mesh>& meshes)
{
    return Mesh::join(meshes);
}

} // namespace atrium::testing
