// The `octree` structure. toolkit::TwoLevel joins its two levels. The top is a loose octree over
// objects (loose_octree.cpp), which temporal_octree.cpp spares the moves of slow objects. Below it
// is an octree over each mesh part's triangles (toolkit::Orthtree).

#include <atrium/toolkit/internal/orthtree.hpp>
#include <atrium/toolkit/two_level.hpp>

#include "temporal_octree.hpp"

namespace atrium::octree {
namespace {

using TriangleOctree = toolkit::OrthtreeOver<toolkit::Orthtree::Axes::xyz>;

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
