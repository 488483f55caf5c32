// An octree of objects over an octree for each mesh.

#include <atrium/toolkit/two_level.hpp>

#include "temporal_octree.hpp"
#include "triangle_octree.hpp"

namespace atrium::octree {
namespace {

class OctreePlugin final : public Plugin {
public:
    OctreePlugin(World& world, Fields& /*settings*/)
    {
        toolkit::TwoLevel<TemporalOctree, TriangleOctree>::add_to(world, "octree");
    }
};

} // namespace
} // namespace atrium::octree

ATRIUM_PLUGIN(atrium::octree::OctreePlugin)
