// Quad-trees over the ground plan. Each cell knows the range of heights within it, so answers are
// exact in three dimensions.

#include <atrium/toolkit/two_level.hpp>

#include "object_quadtree.hpp"
#include "triangle_quadtree.hpp"

namespace atrium::quadtree {
namespace {

class QuadtreePlugin final : public Plugin {
public:
    QuadtreePlugin(World& world, Fields& /*settings*/)
    {
        toolkit::TwoLevel<ObjectQuadtree, TriangleQuadtree>::add_to(world, "quadtree");
    }
};

} // namespace
} // namespace atrium::quadtree

ATRIUM_PLUGIN(atrium::quadtree::QuadtreePlugin)
