#pragma once

#include <algorithm>

#include <atrium/mesh.hpp>

namespace atrium {

/// Every field but `convexity` adds up over parts, so joining meshes looks at no triangle.
struct Mesh::Data {
    std::vector<std::shared_ptr<const MeshPart>> parts;
    Box bounds;
    std::size_t triangle_count = 0;
    /// One more than the highest material id of any triangle.
    std::size_t materials_needed = 0;
    /// Each edge adds a hash of its ends, and its twin takes that away again.
    std::uint64_t unmatched_edges = 0;
    /// Six times the signed volume of the cones from `apex` to the triangles, which for a closed
    /// mesh is the same from any apex. The apex is a vertex, to keep precision far from the origin.
    double volume = 0;
    /// How much of `volume` the rounding of the vertices could account for.
    double volume_error = 0;
    Eigen::Vector3d apex = Eigen::Vector3d::Zero();
    /// Twice the sum of the triangles' vector areas. With it, `volume` can be moved to another
    /// apex.
    Eigen::Vector3d area = Eigen::Vector3d::Zero();

    enum class Convexity : std::uint8_t { unknown, convex, other };
    /// Worked out on first use, by any thread, so it is accessed through std::atomic_ref.
    mutable Convexity convexity = Convexity::unknown;
};

/// Lets the rest of the kernel read what Mesh keeps private.
struct MeshAccess {
    [[nodiscard]] static std::size_t materials_needed(const Mesh& mesh)
    {
        return mesh.data_ ? mesh.data_->materials_needed : 0;
    }
};

} // namespace atrium
