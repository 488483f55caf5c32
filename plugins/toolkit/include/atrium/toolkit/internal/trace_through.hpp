#pragma once

#include <bit>

#include <atrium/toolkit/internal/packet_filters.hpp>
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
        const auto stops_at = [&](std::uint32_t part, std::uint32_t triangle,
                                  const Corners& corners) {
            const auto contact = RayContact::find(
                world, ray, {&object, parts[part].get(), part, triangle}, corners, collector.limit);
            const bool stops = contact && take(*contact, collector) == Visit::stop;
            probe.limit = collector.limit;
            return stops;
        };
        const auto test_packet = [&](std::uint32_t part, const TrianglePacket& packet) {
            for (auto lanes = lanes_on_ray(packet, ray); lanes != 0; lanes &= lanes - 1) {
                const int lane = std::countr_zero(lanes);
                if (stops_at(part, TrianglePacket::triangle_of(packet.triangles[lane]),
                             packet.corners(lane))) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        const auto test_each = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
            const MeshPart& mesh = *parts[part];
            for (const std::uint32_t triangle : triangles) {
                if (may_touch(ray, mesh, triangle) &&
                    stops_at(part, triangle, mesh.corners(triangle))) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        // Packing triangles for one ray would cost more than the wide test saves.
        return geometry->stores_packets() ? geometry->visit_packets(object, probe, test_packet)
                                          : geometry->visit_triangles(object, probe, test_each);
    }

    const Traversal* geometry = nullptr;
    /// Optional; see Probe::nodes_visited.
    std::uint64_t* nodes_visited = nullptr;
};

} // namespace atrium::toolkit
