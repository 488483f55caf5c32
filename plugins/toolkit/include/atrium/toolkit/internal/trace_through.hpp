#pragma once

#include <atrium/toolkit/internal/ray_hits.hpp>
#include <atrium/toolkit/search.hpp>

namespace atrium::toolkit {

/// Traces a ray through any structure's Traversal, and gives its contacts to a collector.
struct TraceThrough {
    template <class Collector>
    void operator()(const Ray& ray, const WorldRay& world, Collector& collector) const
    {
        Probe probe = world.probe(world.origin, world.direction, collector.limit);
        probe.nodes_visited = nodes_visited;
        geometry->visit_objects(probe, [&](const Object& object) {
            if (!sees(ray.layers, ray.ignore, object)) {
                return Visit::more;
            }
            const Visit state = trace_object(object, world, collector);
            probe.limit = collector.limit;
            return state;
        });
    }

    template <class Collector>
    Visit trace_object(const Object& object, const WorldRay& world, Collector& collector) const
    {
        const auto parts = object.mesh.parts();
        const ShearedRay ray = world.in(object);
        Probe probe = world.probe(ray.origin, ray.direction, collector.limit);
        probe.nodes_visited = nodes_visited;
        const auto test = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
            const MeshPart& mesh = *parts[part];
            for (const std::uint32_t triangle : triangles) {
                if (!may_touch(ray, mesh, triangle)) {
                    continue;
                }
                const auto contact = RayContact::find(world, ray, {&object, &mesh, part, triangle},
                                                      mesh.corners(triangle), collector.limit);
                if (contact && take(*contact, collector) == Visit::stop) {
                    return Visit::stop;
                }
            }
            probe.limit = collector.limit;
            return Visit::more;
        };
        return geometry->visit_triangles(object, probe, test);
    }

    const Traversal* geometry = nullptr;
    /// Optional; see Probe::nodes_visited.
    std::uint64_t* nodes_visited = nullptr;
};

} // namespace atrium::toolkit
