#pragma once

#include <optional>
#include <vector>

#include "convex_shape.hpp"

// The exact tests of a shape against one triangle. All points are relative to the shape's centre.

namespace atrium::generic {

/// A triangle with area.
struct ExactTriangle {
    /// Whether a point lies in the triangle, as seen along the normal.
    [[nodiscard]] bool covers(Double3 point) const;
    /// The unit normal on the side of the shape's centre, or the front's if the centre is within
    /// `tolerance` of the plane.
    [[nodiscard]] Double3 normal_to_centre(double tolerance) const
    {
        return dot(normal, corners[0]) <= tolerance ? normal : -normal;
    }

    std::array<Double3, 3> corners;
    /// The unit normal of the side from which the corners run counter-clockwise.
    Double3 normal;
};

struct ClosestPoints {
    Double3 on_face;
    /// From there to the nearest point of the segment.
    Double3 offset;
};

/// The closest points of a triangle and the segment from `middle - half_axis` to `middle +
/// half_axis`, which may be a point.
[[nodiscard]] ClosestPoints closest_points(const ExactTriangle& triangle, Double3 middle,
                                           Double3 half_axis = {});

/// The same for the triangle's three edges.
[[nodiscard]] ClosestPoints closest_on_outline(const ExactTriangle& triangle, Double3 middle,
                                               Double3 half_axis = {});

/// How a shape presses into a triangle.
struct Penetration {
    /// The unit direction of the shortest move that parts them, and its length.
    Double3 normal;
    double depth = 0;
    /// Whether the shape's core reaches the triangle. If so, `point` is not yet known; see
    /// contact_point().
    bool is_deep = false;
    /// The point of contact on the triangle.
    Double3 point;
};

/// Returns nothing if they do not touch.
[[nodiscard]] std::optional<Penetration> penetration(const ConvexShape& shape,
                                                     const ExactTriangle& triangle);

/// A straight move of the shape.
struct Motion {
    /// A unit vector, or zero if `length` is.
    Double3 direction;
    double length = 0;
};

/// Where a moving shape first meets a triangle.
struct Impact {
    double travel = 0;
    /// How deep the shape is in the triangle there. It is 0 unless `travel` is.
    double depth = 0;
    /// A unit vector from the triangle into the shape. It means nothing if the shape cuts the
    /// triangle from the start.
    Double3 normal;
    /// The travel by which impacts are ordered. For a box or a hull, it is that at which it gets
    /// deeper than its tolerance, since a face that it only grazes at first has no true normal.
    double order = travel;
};

/// Returns nothing if they do not meet within `limit` metres, or if the shape neither cuts the
/// triangle, nor gets deeper than both its tolerance and its start.
[[nodiscard]] std::optional<Impact> cast(const ConvexShape& shape, const ExactTriangle& triangle,
                                         const Motion& motion, double limit);

/// Scratch space for clipping a polygon.
using ClipScratch = std::array<std::vector<Double3>, 2>;

/// Returns a point of the triangle that the shape touches once it has moved by `shift`. For a box
/// or a hull, it is the middle of all such points. If the two do not touch, it is the point that is
/// nearest to the shape's centre or axis.
[[nodiscard]] Double3 contact_point(const ConvexShape& shape, const ExactTriangle& triangle,
                                    Double3 shift, ClipScratch& scratch);

} // namespace atrium::generic
