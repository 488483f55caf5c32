#pragma once

#include <array>

#include <atrium/shapes.hpp>

#include "polytope.hpp"

namespace atrium::generic {

/// A query's shape, in double precision, relative to its centre. It is a core that is rounded by a
/// radius. The core is a point, a segment, a box or a hull, and only the first two have a radius.
///
/// A handle keeps one and sets it for each query, so that it allocates only as hulls grow.
class ConvexShape {
public:
    enum class Kind : std::uint8_t { sphere, capsule, box, hull };

    /// These return false for a shape that touches nothing, since it is not finite or its size is
    /// negative. They throw if it is of two kinds, or if it is a hull that is not convex. What the
    /// shape ignores must outlive its use.
    [[nodiscard]] bool set(const Shape& shape);
    [[nodiscard]] bool set(const Sweep& sweep);

    [[nodiscard]] bool is_round() const { return kind <= Kind::capsule; }

    [[nodiscard]] bool sees(const Object& object) const
    {
        return (object.layers & layers_) != 0 && !ignored_->contains(object.id);
    }

    /// Half of the interval that `half_axes` span along an axis, in multiples of its length.
    [[nodiscard]] double span_along(Double3 axis) const
    {
        const double first = std::abs(dot(half_axes[0], axis));
        return is_round()
                   ? first
                   : first + std::abs(dot(half_axes[1], axis)) + std::abs(dot(half_axes[2], axis));
    }

    /// The interval that the core covers along an axis, in multiples of its length.
    [[nodiscard]] Interval core_along(Double3 axis) const
    {
        if (kind == Kind::hull) {
            return projected(core.vertices, axis);
        }
        const double half = span_along(axis);
        return {-half, half};
    }

    /// How far the shape must move along a unit normal to be clear of the plane through `point`.
    [[nodiscard]] double depth_at(Double3 point, Double3 normal) const
    {
        return radius + dot(normal, point) - core_along(normal).low;
    }

    /// Whether a shape that is this deep in a face cuts it. Sweeps let it sink no deeper than its
    /// tolerance, so wherever they leave it, rounding cannot trap it there.
    [[nodiscard]] bool cuts(double depth) const { return depth > 2 * tolerance; }

    Kind kind = Kind::sphere;
    /// In world space.
    Double3 centre;
    double radius = 0;
    /// The first is a capsule's. All three, which are at right angles, span a box or a hull's
    /// bounding box.
    std::array<Double3, 3> half_axes;
    /// The core's faces and edges. Only a hull lists its vertices.
    Polytope core;
    /// Half the size of the shape's bounding box in world space.
    Vec3 half_size;
    /// In metres. A moving shape hits a face only if it sinks deeper than this into it.
    double tolerance = 0;

private:
    bool set_kind(const Capsule& capsule);
    bool set_kind(const OrientedBox& box);
    bool set_kind(const Hull& hull);
    /// The least that a radius or a half size counts as, given the shape's size.
    [[nodiscard]] double least_thickness(double size) const;
    /// `thickness` is the distance from the centre to the nearest point of the shape's surface.
    bool finish(double thickness);

    LayerMask layers_ = 0;
    const IgnoredObjects* ignored_ = nullptr;
    PolytopeCache hulls_;
};

} // namespace atrium::generic
