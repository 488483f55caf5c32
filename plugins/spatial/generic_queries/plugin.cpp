// The generic_queries plugin answers RayShooting, OcclusionRay, Collision, Proximity and Visibility
// on any structure, through nothing but the Traversal interface. The container uses them wherever a
// structure has no native version.
//
// - generic_rays.cpp, generic_collision.cpp, generic_proximity.cpp and generic_visibility.cpp
//   implement the five interfaces.
// - Collision finds candidate pairs in broad_phase.cpp and tests them in narrow_phase.cpp, which
//   uses mesh_components.cpp. Its shapes start from shape_queries.cpp.
// - frustum.cpp and solid_faces.hpp hold the geometry that several of them share.
// - requests.cpp and answers.cpp translate the requests and answers of `atrium query`, with
//   name_index.cpp. samples.cpp makes requests up.
//
// Each handle has a query object of its own, which runs on the caller's thread and reads an
// immutable snapshot, so nothing here locks. Only batches of rays are spread over the workers.

#include "generic_queries.hpp"

namespace atrium::generic {
namespace {

class GenericQueriesPlugin final : public Plugin {
public:
    GenericQueriesPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_generic([workers = container.workers()](Fields& /*settings*/,
                                                              const StructureSetup& /*structure*/) {
            return QuerySet{
                {ray_shooting(workers), occlusion_ray(), collision(), proximity(), visibility()}};
        });
        add_query_types(container);
    }
};

} // namespace
} // namespace atrium::generic

ATRIUM_PLUGIN(atrium::generic::GenericQueriesPlugin)
