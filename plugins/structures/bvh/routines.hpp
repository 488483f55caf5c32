#pragma once

#include <atrium/toolkit/detail/instances.hpp>
#include <atrium/toolkit/internal/ray_hits.hpp>

#include "mesh_tree.hpp"
#include "object_tree.hpp"

// The entry points of the searches. Each is compiled for several instruction sets, and `best` picks
// the version for this processor.

namespace atrium::bvh {

using Instances = toolkit::Instances<MeshTree, PartTree>;

/// All levels, as of one build: objects, the parts of each mesh, and the triangles of each part.
struct Trees {
    ObjectTree::Nodes top;
    Instances::View instances;
    /// The world's only object, or null if it has none or several. Rays enter it without a test.
    const Object* only = nullptr;
};

/// What RayShooting::all keeps from one call to the next.
struct AllHitsScratch {
    toolkit::AllContacts contacts;
    std::vector<std::uint32_t> nodes;
    /// The leaves that the ray touches at each level: objects, parts and triangles.
    std::array<std::vector<std::uint32_t>, 3> leaves;
};

struct RayRoutines {
    [[nodiscard]] static RayRoutines best();

    void (*closest)(const Trees&, std::span<const Ray>, std::span<Hit>);
    void (*any)(const Trees&, std::span<const Ray>, std::span<bool> blocked);
    std::span<const Hit> (*all)(const Trees&, const Ray&, AllHitsScratch&);
};

/// These do what Traversal's methods do, for objects that have triangles.
struct SearchRoutines {
    [[nodiscard]] static SearchRoutines best();

    Visit (*objects)(const Trees&, const Probe&, Traversal::ObjectVisitor);
    Visit (*triangles)(const Instances::Shape&, const Probe&, Traversal::TriangleVisitor);
    Visit (*packets)(const Instances::Shape&, const Probe&, Traversal::PacketVisitor);
    Visit (*nearest)(const Instances::Shape&, const Vec3& point, const float& radius,
                     Traversal::TriangleVisitor);
    Visit (*nearest_objects)(const Trees&, const Vec3& point, const float& radius,
                             Traversal::ObjectVisitor);
    Visit (*object_pairs)(const Trees&, Traversal::ObjectPairVisitor);
    Visit (*triangle_pairs)(const Trees&, const Object&, const Object&, float margin,
                            Traversal::TrianglePairVisitor);
};

} // namespace atrium::bvh
