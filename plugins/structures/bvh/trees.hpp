#pragma once

#include <atrium/toolkit/detail/instances.hpp>

#include "mesh_tree.hpp"
#include "object_tree.hpp"

namespace atrium::bvh {

using Instances = toolkit::Instances<MeshTree, PartTree>;

/// All levels, as of one build: objects, the parts of each mesh, and the triangles of each part.
struct Trees {
    ObjectTree::Nodes top;
    Instances::View instances;
    /// If the top level has just one object, that one, which rays enter without a test.
    const Object* only = nullptr;
};

} // namespace atrium::bvh
