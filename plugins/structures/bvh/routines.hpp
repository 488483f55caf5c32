#pragma once

#include <atrium/toolkit/internal/ray_hits.hpp>

#include "trees.hpp"

// Each of these is compiled for several instruction sets, and `best` picks for this processor.

namespace atrium::bvh {

/// What RayShooting::all keeps from one call to the next.
struct CrossingScratch {
    toolkit::AllContacts contacts;
    std::vector<std::uint32_t> nodes;
    /// Of the objects, the parts and the triangles.
    std::array<std::vector<std::uint32_t>, 3> leaves;
};

struct RayRoutines {
    [[nodiscard]] static RayRoutines best();

    void (*closest)(const Trees&, std::span<const Ray>, std::span<Hit>);
    void (*any)(const Trees&, std::span<const Ray>, std::span<bool> blocked);
    std::span<const Hit> (*all)(const Trees&, const Ray&, CrossingScratch&);
};

/// As Traversal's, for objects that have triangles.
struct SearchRoutines {
    [[nodiscard]] static SearchRoutines best();

    Visit (*objects)(const Trees&, const Probe&, Traversal::ObjectVisitor);
    Visit (*triangles)(const Instances::Shape&, const Probe&, Traversal::TriangleVisitor);
    Visit (*nearest)(const Instances::Shape&, const Vec3& point, const float& radius,
                     Traversal::TriangleVisitor);
    Visit (*object_pairs)(const Trees&, Traversal::ObjectPairVisitor);
    Visit (*triangle_pairs)(const Trees&, const Object&, const Object&, float margin,
                            Traversal::TrianglePairVisitor);
};

} // namespace atrium::bvh
