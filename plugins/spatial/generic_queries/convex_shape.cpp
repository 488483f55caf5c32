#include "convex_shape.hpp"

#include <atrium/error.hpp>

namespace atrium::generic {
namespace {

/// A shape only touches a face that it sinks into by this share of its thickness, which is 0.03 mm
/// for a character. It covers the rounding of the sweep that set the shape down, from up to 1,000
/// times its thickness away.
constexpr double touching_share = 1e-4;

/// The columns of a rotation's matrix. They are not finite if the rotation is zero or not finite.
std::array<Double3, 3> axes_of(const Rotation& rotation)
{
    const double w = rotation.w();
    const double x = rotation.x();
    const double y = rotation.y();
    const double z = rotation.z();
    const double k = 2 / (w * w + x * x + y * y + z * z);
    return {Double3{1 - k * (y * y + z * z), k * (x * y + w * z), k * (x * z - w * y)},
            Double3{k * (x * y - w * z), 1 - k * (x * x + z * z), k * (y * z + w * x)},
            Double3{k * (x * z + w * y), k * (y * z - w * x), 1 - k * (x * x + y * y)}};
}

} // namespace

bool ConvexShape::set(const Shape& shape)
{
    return std::visit(
        [&](const auto& each) {
            layers_ = each.layers;
            ignored_ = &each.ignore;
            return set_kind(each);
        },
        shape);
}

bool ConvexShape::set(const Sweep& sweep)
{
    layers_ = sweep.layers;
    ignored_ = &sweep.ignore;
    const bool is_hull = sweep.hull.identity() != nullptr;
    const bool is_box = sweep.half_size != Vec3::Zero();
    if (!is_hull && !is_box) {
        return set_kind(Capsule{sweep.from, sweep.radius, sweep.half_axis});
    }
    if ((is_hull && is_box) || sweep.radius != 0 || sweep.half_axis != Vec3::Zero()) {
        throw Error("a sweep has one shape: give it a radius, a half_size or a hull");
    }
    return is_hull ? set_kind(Hull{sweep.hull, sweep.from, sweep.rotation, sweep.scale})
                   : set_kind(OrientedBox{sweep.from, sweep.half_size, sweep.rotation});
}

bool ConvexShape::set_kind(const Capsule& capsule)
{
    kind = capsule.half_axis == Vec3::Zero() ? Kind::sphere : Kind::capsule;
    centre = Double3::of(capsule.center);
    half_axes[0] = Double3::of(capsule.half_axis);
    radius = std::max<double>(capsule.radius, least_thickness(magnitude(half_axes[0])));
    core.clear();
    if (kind == Kind::capsule) {
        core.edges.push_back({half_axes[0]});
    }
    return capsule.radius >= 0 && finish(radius);
}

bool ConvexShape::set_kind(const OrientedBox& box)
{
    kind = Kind::box;
    centre = Double3::of(box.center);
    radius = 0;
    core.clear();
    const auto axes = axes_of(box.rotation);
    const double least = least_thickness(box.half_size.maxCoeff());
    for (int i = 0; i < 3; ++i) {
        const double half = std::max<double>(box.half_size[i], least);
        half_axes[i] = half * axes[i];
        core.slabs.push_back({axes[i], {-half, half}});
        core.edges.push_back({axes[i]});
    }
    return (box.half_size.array() >= 0).all() &&
           finish(std::max<double>(box.half_size.minCoeff(), least));
}

bool ConvexShape::set_kind(const Hull& hull)
{
    const auto& [mesh, own_centre, own] = hulls_.of(hull.mesh);
    if ((hull.scale.array() == 0).any()) {
        throw Error("a hull's scale must not be 0 along any axis");
    }
    const auto axes = axes_of(hull.rotation);
    const auto turned = [&](Double3 factors, Double3 v) {
        return factors.x * v.x * axes[0] + factors.y * v.y * axes[1] + factors.z * v.z * axes[2];
    };
    const Double3 scale = Double3::of(hull.scale);
    const Double3 inverse{1 / scale.x, 1 / scale.y, 1 / scale.z};
    kind = Kind::hull;
    centre = Double3::of(hull.position) + turned(scale, own_centre);
    radius = 0;
    core.clear();
    for (const Double3& vertex : own.vertices) {
        core.vertices.push_back(turned(scale, vertex));
    }
    for (const auto& [direction, left, right] : own.edges) {
        core.edges.push_back(
            {turned(scale, direction), turned(inverse, left), turned(inverse, right)});
    }
    double thickness = infinity;
    for (const auto& [normal, covered] : own.slabs) {
        const Double3 long_normal = turned(inverse, normal);
        const double k = 1 / length(long_normal);
        core.slabs.push_back({k * long_normal, {k * covered.low, k * covered.high}});
        thickness = std::min(thickness, k * std::min(-covered.low, covered.high));
    }
    for (int i = 0; i < 3; ++i) {
        const Interval covered = projected(core.vertices, axes[i]);
        half_axes[i] = std::max(-covered.low, covered.high) * axes[i];
    }
    return hull.scale.allFinite() && finish(thickness);
}

/// A shape with no thickness could slip between adjacent triangles, so it gets about a million
/// times the rounding error of a double. The millimetre keeps that above zero at the origin.
double ConvexShape::least_thickness(double size) const
{
    return 1e-10 * (1e-3 + magnitude(centre) + size);
}

bool ConvexShape::finish(double thickness)
{
    const double rounding = 2 * std::numeric_limits<float>::epsilon() * magnitude(centre);
    tolerance = std::min(touching_share * thickness + rounding, thickness / 4);
    half_size = Double3{radius + span_along({1, 0, 0}), radius + span_along({0, 1, 0}),
                        radius + span_along({0, 0, 1})}
                    .rounded();
    return std::isfinite(centre.x + centre.y + centre.z + half_size.x() + half_size.y() +
                         half_size.z());
}

} // namespace atrium::generic
