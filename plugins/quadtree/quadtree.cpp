// Quad-trees over the ground plan. Each cell knows the range of heights within it, so answers are
// exact in three dimensions.

#include <atrium/toolkit/two_level.hpp>

#include "irndorfer/queries.hpp"
#include "object_quadtree.hpp"
#include "triangle_quadtree.hpp"

namespace atrium::quadtree {
namespace {

using Quadtree = toolkit::TwoLevel<ObjectQuadtree, TriangleQuadtree>;

StructureSetup configure(Fields& settings)
{
    return {.make = [] { return std::make_unique<Quadtree>(); },
            .native = irndorfer::chosen_queries(settings),
            .planar = true};
}

class QuadtreePlugin final : public Plugin {
public:
    QuadtreePlugin(World& world, Fields& /*settings*/)
    {
        world.service<Container>().add_structure("quadtree", configure);
    }
};

} // namespace
} // namespace atrium::quadtree

ATRIUM_PLUGIN(atrium::quadtree::QuadtreePlugin)
