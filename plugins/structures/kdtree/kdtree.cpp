// A self-balancing kd-tree of objects over an SAH kd-tree for each mesh.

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
