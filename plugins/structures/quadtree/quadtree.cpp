// The `quadtree` structure. It divides only the ground plan (x and z), but each cell knows the
// range of heights within it, so answers are exact in three dimensions.
//
// toolkit::TwoLevel joins its two levels: a compressed quadtree over objects (object_quadtree.cpp),
// and a quadtree over each mesh part's triangles (toolkit::Orthtree). The irndorfer folder has
// other ways to find the rooms of a plan, which the setting `room_method` chooses.

#include <atrium/toolkit/internal/orthtree.hpp>
#include <atrium/toolkit/two_level.hpp>

#include "irndorfer/queries.hpp"
#include "object_quadtree.hpp"

namespace atrium::quadtree {
namespace {

using TriangleQuadtree = toolkit::OrthtreeOver<toolkit::Orthtree::Axes::xz>;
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
