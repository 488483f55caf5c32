#include <atrium/toolkit/search.hpp>

#include "generic_queries.hpp"
#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

Hit describe_touch(const toolkit::TriangleRef& which, const toolkit::Point& centre, double travel,
                   double smallest_radius)
{
    Hit hit = nearest_on(which, centre);
    const auto triangle = toolkit::world_triangle(*which.object, *which.mesh, which.triangle);
    const Eigen::Vector3d away =
        centre - toolkit::point_at(triangle, toolkit::nearest_weights(triangle, centre));
    if (away.norm() >= smallest_radius / 2) {
        hit.normal = away.normalized().cast<float>().array() + 0.0F;
    }
    hit.distance = static_cast<float>(travel);
    return hit;
}

} // namespace

Hit first_touch(const Traversal& geometry, const SphereSweep& sphere)
{
    if (!sphere.from.allFinite() || !sphere.to.allFinite() || !std::isfinite(sphere.radius) ||
        sphere.radius < 0) {
        return {};
    }
    const toolkit::Point start = sphere.from.cast<double>();
    const Eigen::Vector3d way = sphere.to.cast<double>() - start;
    const Eigen::Vector3d direction = way.normalized();
    // A sphere of no size could slip between triangles.
    const double smallest_radius = 1e-10 * (start.norm() + way.norm());
    const double radius = std::max<double>(sphere.radius, smallest_radius);

    Probe probe{sphere.from, direction.cast<float>(), static_cast<float>(way.norm()),
                Vec3::Constant(static_cast<float>(radius))};
    toolkit::TriangleRef first;
    double first_travel = 0;
    geometry.visit_objects(probe, [&](const Object& object) {
        if (!toolkit::sees(sphere.layers, sphere.ignore, object)) {
            return Visit::more;
        }
        Probe local = toolkit::local_probe(object, probe);
        const auto test = [&](const toolkit::TriangleRef& which, const auto& triangle) {
            const auto travel = toolkit::sweep_sphere(triangle, start, direction, radius);
            const float distance = travel ? static_cast<float>(*travel) : infinity;
            if (distance < probe.limit ||
                (distance == probe.limit &&
                 (first.object == nullptr || which.rank() < first.rank()))) {
                first = which;
                first_travel = travel.value_or(0);
                local.limit = probe.limit = distance;
            }
            return Visit::more;
        };
        return visit_solid_faces(geometry, object, local, test);
    });
    return first.object == nullptr ? Hit{}
                                   : describe_touch(first, start + first_travel * direction,
                                                    first_travel, smallest_radius);
}

} // namespace atrium::generic
