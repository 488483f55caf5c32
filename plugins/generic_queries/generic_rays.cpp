#include <atrium/toolkit/matter.hpp>
#include <atrium/toolkit/ray_hits.hpp>
#include <atrium/toolkit/search.hpp>

#include "generic_queries.hpp"

namespace atrium::generic {
namespace {

struct TraceThrough {
    template <class Collector>
    void operator()(const Ray& ray, const toolkit::WorldRay& world, Collector& collector) const
    {
        Probe probe = world.probe(world.origin, world.direction, collector.limit);
        geometry->visit_objects(probe, [&](const Object& object) {
            if (!toolkit::sees(ray.layers, ray.ignore, object)) {
                return Visit::more;
            }
            const Visit state = trace_object(object, world, collector);
            probe.limit = collector.limit;
            return state;
        });
    }

    template <class Collector>
    Visit trace_object(const Object& object, const toolkit::WorldRay& world,
                       Collector& collector) const
    {
        const auto parts = object.mesh.parts();
        const toolkit::ShearedRay ray = world.in(object);
        Probe probe = world.probe(ray.origin, ray.direction, collector.limit);
        const auto test = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
            const MeshPart& mesh = *parts[part];
            for (const std::uint32_t triangle : triangles) {
                const auto contact =
                    toolkit::Contact::find(world, ray, {&object, &mesh, part, triangle},
                                           mesh.corners(triangle), collector.limit);
                if (contact && collector.take(*contact) == Visit::stop) {
                    return Visit::stop;
                }
            }
            probe.limit = collector.limit;
            return Visit::more;
        };
        return geometry->visit_triangles(object, probe, test);
    }

    const Traversal* geometry = nullptr;
};

class GenericRayShooting final : public RayShooting::Interface {
public:
    void attach(const QueryInputs& inputs) { trace_.geometry = inputs.structure; }

    void closest(std::span<const Ray> rays, std::span<Hit> hits) override
    {
        toolkit::closest_hits(rays, hits, trace_);
    }

    void any(std::span<const Ray> rays, std::span<bool> blocked) override
    {
        toolkit::any_hits(rays, blocked, trace_);
    }

    std::span<const Hit> all(const Ray& ray) override
    {
        return toolkit::all_hits(ray, contacts_, trace_);
    }

private:
    TraceThrough trace_;
    toolkit::AllContacts contacts_;
};

class GenericOcclusionRay final : public OcclusionRay::Interface {
public:
    void attach(const QueryInputs& inputs) { geometry_ = inputs.structure; }

    std::span<const Layer> layers(const Segment& segment) override
    {
        return matter_.layers(*geometry_, segment, [](const Object& /*object*/) { return true; });
    }

private:
    const Traversal* geometry_ = nullptr;
    toolkit::MatterFinder matter_;
};

} // namespace

QueryPrototype ray_shooting()
{
    return prototype<GenericRayShooting>();
}

QueryPrototype occlusion_ray()
{
    return prototype<GenericOcclusionRay>();
}

} // namespace atrium::generic
