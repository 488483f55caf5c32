#pragma once

#include <atrium/toolkit/instances.hpp>
#include <atrium/toolkit/ray_hits.hpp>

#include "mesh_tree.hpp"
#include "object_tree.hpp"

// Each of these runs on the best instruction set that the processor has.

namespace atrium::bvh {

/// Both levels, as of one build.
struct Trees {
    ObjectTree::Nodes top;
    toolkit::Instances<MeshTree>::View instances;
};

void trace_closest(const Trees& trees, std::span<const Ray> rays, std::span<Hit> hits);
void trace_any(const Trees& trees, std::span<const Ray> rays, std::span<bool> blocked);
[[nodiscard]] std::span<const Hit> trace_all(const Trees& trees, const Ray& ray,
                                             toolkit::AllContacts& scratch);

Visit probe_objects(const Trees& trees, const Probe& probe, Traversal::ObjectVisitor visit);
Visit probe_triangles(const MeshTree& tree, std::uint32_t part, const Probe& probe,
                      Traversal::TriangleVisitor visit);

} // namespace atrium::bvh
