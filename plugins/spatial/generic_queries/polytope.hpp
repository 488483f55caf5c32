#pragma once

#include <unordered_map>
#include <vector>

#include <atrium/mesh.hpp>

#include "double3.hpp"

namespace atrium::generic {

/// A convex solid, as the separating axis test needs it. Its origin lies inside it.
struct Polytope {
    /// A face's unit normal, and the interval that the solid covers along it.
    struct Slab {
        Double3 normal;
        Interval covered;
    };
    struct Edge {
        /// Whether it is on the outline of the solid as seen along `view`. Only then can it meet an
        /// edge that runs that way.
        [[nodiscard]] bool is_silhouette(Double3 view) const
        {
            return dot(left, view) * dot(right, view) <= 0;
        }

        Double3 direction;
        /// The normals of its two faces. They are zero if it stands for all edges of its direction.
        Double3 left{};
        Double3 right{};
    };

    void clear()
    {
        vertices.clear();
        slabs.clear();
        edges.clear();
    }

    std::vector<Double3> vertices;
    std::vector<Slab> slabs;
    std::vector<Edge> edges;
};

/// Remembers the polytopes of the meshes that a handle has been given as hulls.
class PolytopeCache {
public:
    struct Entry {
        /// Keeps the key's address from being used again.
        Mesh mesh;
        /// The mean of the mesh's vertices, which is the polytope's origin.
        Double3 centre;
        Polytope polytope;
    };

    /// The result lasts until the next call. Throws if the mesh is not convex.
    [[nodiscard]] const Entry& of(const Mesh& mesh);

private:
    std::unordered_map<const void*, Entry> entries_;
};

} // namespace atrium::generic
