#pragma once

#include <atrium/toolkit/instances.hpp>
#include <atrium/toolkit/ray_hits.hpp>

#include "mesh_tree.hpp"
#include "object_tree.hpp"

namespace atrium::bvh {

/// Both levels, as of one build.
struct Trees {
    ObjectTree::Nodes top;
    toolkit::Instances<MeshTree>::View instances;
};

/// The traversals, as compiled for one instruction set.
struct Routines {
    void (*closest)(const Trees&, std::span<const Ray>, std::span<Hit>);
    void (*any)(const Trees&, std::span<const Ray>, std::span<bool> blocked);
    std::span<const Hit> (*all)(const Trees&, const Ray&, toolkit::AllContacts& scratch);
    Visit (*objects)(const Trees&, const Probe&, Traversal::ObjectVisitor);
    Visit (*triangles)(const MeshTree&, std::uint32_t part, const Probe&,
                       Traversal::TriangleVisitor);
};

/// For the best one that this processor has.
[[nodiscard]] Routines best_routines();

} // namespace atrium::bvh
