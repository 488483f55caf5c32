// The `kdtree` structure. toolkit::TwoLevel joins its two levels: a self-balancing kd-tree over
// objects (object_kd_tree.cpp), and a kd-tree over each mesh part's triangles, which sah_sweep.cpp
// builds and triangle_kd_tree.cpp searches.

#include <atrium/toolkit/two_level.hpp>

#include "object_kd_tree.hpp"
#include "triangle_kd_tree.hpp"

namespace atrium::kdtree {
namespace {

class KdTreePlugin final : public Plugin {
public:
    KdTreePlugin(World& world, Fields& /*settings*/)
    {
        toolkit::TwoLevel<ObjectKdTree, TriangleKdTree>::add_to(world, "kdtree");
    }
};

} // namespace
} // namespace atrium::kdtree

ATRIUM_PLUGIN(atrium::kdtree::KdTreePlugin)
