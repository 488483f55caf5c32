// Quad-trees over the ground plan. Each cell knows the range of heights within it, so answers are
// exact in three dimensions.

#include <atrium/toolkit/two_level.hpp>

#include "irndorfer/queries.hpp"
#include "object_quadtree.hpp"
#include "triangle_quadtree.hpp"

namespace atrium::quadtree {
namespace {

using Quadtree = toolkit::TwoLevel<ObjectQuadtree, TriangleQuadtree>;

class QuadtreePlugin final : public Plugin {
public:
    QuadtreePlugin(World& world, Fields& /*settings*/)
    {
        Quadtree::add_to(world, "quadtree", [](Fields& settings, StructureSetup& setup) {
            setup.native = irndorfer::chosen_queries(settings);
            setup.planar = true;
        });
    }
};

} // namespace
} // namespace atrium::quadtree

ATRIUM_PLUGIN(atrium::quadtree::QuadtreePlugin)
