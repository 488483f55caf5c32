#include "foliage_loss.hpp"
#include "heeded_queries.hpp"

// The sound_geometry plugin shows the other sound plugins the world as sound meets it: without the
// objects on layers that it does not heed, and with foliage as no obstacle. The rule is in
// <sound/heeded.hpp>. heeded_queries applies it to rays, and foliage_loss finds what foliage
// takes instead. All of these queries are private.
//
// Threads: each handle works on the thread that asks it, and shares nothing.

namespace atrium::sound::geometry {
namespace {

class SoundGeometryPlugin final : public Plugin {
public:
    SoundGeometryPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_composed(prototype<HeededRays>(), {std::string(RayShooting::id)});
        container.add_composed(prototype<HeededOcclusion>(), {std::string(OcclusionRay::id)});
        container.add_composed(prototype<FoliageLoss>(),
                               {std::string(OcclusionRay::id), std::string(TerrainPath::id)});
    }
};

} // namespace
} // namespace atrium::sound::geometry

ATRIUM_PLUGIN(atrium::sound::geometry::SoundGeometryPlugin)
