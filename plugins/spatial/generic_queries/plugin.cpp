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
