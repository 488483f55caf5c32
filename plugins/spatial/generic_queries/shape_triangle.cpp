// The exact tests of a shape against one triangle, in double precision. Every structure's answers
// come from these alone.
//
// A sphere or a capsule is a segment with a radius, so all follows from the closest points of that
// segment and the triangle. Their distance is convex along a straight move, so Newton's method
// finds the first touch without ever passing it (conservative advancement).
//
// A box or a hull, and a segment that pierces the triangle, take the separating axis test. The axes
// are the triangle's normal, the normals of the shape's faces, and the cross products of their
// edges. Those are all the face normals of the Minkowski difference, so the test is exact, for the
// time of impact as for the depth.
//
// A moving shape hits a triangle only if it gets deeper into it than its tolerance, and than it
// started. The travel that is reported is still that to the first touch.

#include "shape_triangle.hpp"

#include <atrium/detail/platform.hpp>

namespace atrium::generic {
namespace {

/// In tolerances: how far past its end a move is followed to see whether it sinks in. So a sweep
/// that ends just touching a face hits it, if it comes in at more than about 1 degree.
constexpr double look_ahead = 64;

/// Newton's method doubles its digits with each step, and still halves the error when the shape
/// grazes the triangle, so this many steps reach the precision of a double.
constexpr int max_steps = 64;

/// How deep a shape may sink without hitting, given how deep it starts.
double allowed_depth(const ConvexShape& shape, double start)
{
    return shape.cuts(start) ? shape.tolerance : std::max(shape.tolerance, start * (1 + 1e-6));
}

double clamped(double value, double low, double high)
{
    return std::min(std::max(value, low), high);
}

/// The point of a segment that is nearest to a plane that it does not cross, relative to its
/// middle. `rise` is the height of the end at `half_axis` over the middle.
Double3 lowest_point(Double3 half_axis, double rise)
{
    const bool is_level = std::abs(rise) <= 1e-9 * magnitude(half_axis);
    return is_level ? Double3{} : (rise > 0 ? -half_axis : half_axis);
}

/// Calls `keep_on(axis, core, face)` with each unit axis that might separate the two, and with the
/// intervals that the shape's core and the triangle cover along it, until that returns false. The
/// triangle's normal comes first.
template <class Visitor>
bool for_each_axis(const ConvexShape& shape, const ExactTriangle& triangle, const Visitor& keep_on)
{
    const auto& corners = triangle.corners;
    const auto offer = [&](Double3 axis) {
        return keep_on(axis, shape.core_along(axis), projected(corners, axis));
    };
    if (!offer(triangle.normal)) {
        return false;
    }
    for (const auto& [normal, covered] : shape.core.slabs) {
        if (!keep_on(normal, covered, projected(corners, normal))) {
            return false;
        }
    }
    for (std::size_t i = 0; i < 3; ++i) {
        const Double3 side = corners[(i + 1) % 3] - corners[i];
        for (const Polytope::Edge& edge : shape.core.edges) {
            if (!edge.is_silhouette(side)) {
                continue;
            }
            // Edges that are parallel to within rounding give no axis.
            const Double3 axis = cross(side, edge.direction);
            const double squared = dot(axis, axis);
            if (squared > 1e-24 * dot(side, side) * dot(edge.direction, edge.direction) &&
                !offer(1 / std::sqrt(squared) * axis)) {
                return false;
            }
        }
    }
    return true;
}

ATRIUM_NOINLINE ATRIUM_FLATTEN std::optional<Penetration>
deep_penetration(const ConvexShape& shape, const ExactTriangle& triangle)
{
    const Double3 facing = triangle.normal_to_centre(shape.tolerance);
    Penetration least{facing, shape.depth_at(triangle.corners[0], facing), true, {}};
    // The face's own normal wins unless another axis is clearly better.
    double to_beat = least.depth - shape.tolerance;
    const bool touch =
        for_each_axis(shape, triangle, [&](Double3 axis, Interval core, Interval face) {
            const double forward = face.high - core.low;
            const double backward = core.high - face.low;
            const double depth = shape.radius + std::min(forward, backward);
            if (depth < to_beat) {
                least.normal = forward <= backward ? axis : -axis;
                least.depth = to_beat = depth;
            }
            return depth >= 0;
        });
    return touch ? std::optional(least) : std::nullopt;
}

/// Moves a round shape on from `travel` until its axis is within `radius` of the triangle.
ATRIUM_NOINLINE ATRIUM_FLATTEN std::optional<Impact> advance(const ConvexShape& shape,
                                                             const ExactTriangle& triangle,
                                                             Double3 direction, double radius,
                                                             double travel, double limit)
{
    const double precision = 1e-2 * shape.tolerance;
    for (int step = 0; travel <= limit; ++step) {
        const Double3 offset =
            closest_points(triangle, travel * direction, shape.half_axes[0]).offset;
        const double gap = length(offset);
        const Double3 normal =
            gap > 0 ? 1 / gap * offset : triangle.normal_to_centre(shape.tolerance);
        if (gap <= radius || step == max_steps) {
            return Impact{travel, travel > 0 ? 0 : shape.radius - gap, normal};
        }
        const double closing = -dot(normal, direction);
        if (closing <= 0) {
            break;
        }
        // The distance curves no more than that to a point does, which bounds the next step.
        const double step_length = (gap - radius) / closing;
        travel += step_length;
        if (step_length * step_length <= 2 * radius * precision * closing && travel <= limit) {
            return Impact{travel, 0, normal};
        }
    }
    return {};
}

std::optional<Impact> cast_round(const ConvexShape& shape, const ExactTriangle& triangle,
                                 const Motion& motion, double limit)
{
    const Double3 direction = motion.direction;
    const double end = motion.length + look_ahead * shape.tolerance;
    const Double3 up = triangle.normal_to_centre(0);
    const double rise = dot(up, shape.half_axes[0]);
    const double clearance = -dot(up, triangle.corners[0]) - std::abs(rise) - shape.radius;
    const double descent = -dot(up, direction);
    if (clearance - std::max(descent, 0.0) * end > -shape.tolerance) {
        return {};
    }
    // The first step is to the triangle's plane, and most moves end there.
    const double to_plane = clearance > 0 ? clearance / descent : 0;
    const bool meets_face =
        clearance > 0 && to_plane <= limit &&
        triangle.covers(to_plane * direction + lowest_point(shape.half_axes[0], rise));
    const auto touch = meets_face
                           ? Impact{to_plane, 0, up}
                           : advance(shape, triangle, direction, shape.radius, to_plane, limit);
    if (!touch) {
        return {};
    }
    // The shape sinks at least as deep as it would into the point of contact alone.
    const double inner = shape.radius - allowed_depth(shape, touch->depth);
    const double gap = shape.radius - touch->depth;
    const double toward = -gap * dot(touch->normal, direction);
    const double further = clamped(toward, 0, end - touch->travel);
    return gap * gap + further * (further - 2 * toward) < inner * inner ||
                   advance(shape, triangle, direction, inner, touch->travel, end)
               ? touch
               : std::nullopt;
}

/// Clips the move to the times at which the two overlap along every axis by more than `allowed`.
/// The normal comes from those times, so that a box that rests on a floor does not catch on the
/// edges of its triangles.
std::optional<Impact> cast_polytope(const ConvexShape& shape, const ExactTriangle& triangle,
                                    const Motion& motion, double limit, double allowed)
{
    const Double3 up = triangle.normal_to_centre(shape.tolerance);
    Impact impact{0, infinity, up};
    double& sinks = impact.order;
    double leaves = motion.length + look_ahead * shape.tolerance;
    const auto clip_to = [&](Double3 axis, Interval core, Interval face) {
        const double speed = dot(axis, motion.direction);
        const double forward = face.high - core.low;
        const double backward = core.high - face.low;
        const double ahead = speed >= 0 ? backward : forward;
        const double behind = speed >= 0 ? forward : backward;
        impact.depth = std::min(impact.depth, std::min(ahead, behind));
        // A rim must be passed by more than a face, so a floor is hit before the faces buried in
        // it.
        const double overlap = allowed * (1.5 - std::abs(dot(axis, up)) / 2);
        if (speed == 0) {
            return std::min(ahead, behind) >= overlap;
        }
        const double pace = 1 / std::abs(speed);
        impact.travel = std::max(impact.travel, -ahead * pace);
        leaves = std::min(leaves, (behind - overlap) * pace);
        if (const double time = (overlap - ahead) * pace; time > sinks) {
            sinks = time;
            impact.normal = speed > 0 ? -axis : axis;
        }
        return sinks <= leaves && impact.travel <= limit;
    };
    if (!for_each_axis(shape, triangle, clip_to)) {
        return {};
    }
    impact.depth = std::max(impact.depth, 0.0);
    if (const double deeper = allowed_depth(shape, impact.depth); deeper > allowed) {
        return cast_polytope(shape, triangle, motion, limit, deeper);
    }
    // A corner that comes down on an edge has barely passed the plane, and takes the face's normal.
    if (dot(up, impact.normal) > 0.1 && dot(up, motion.direction) < 0 &&
        shape.depth_at(triangle.corners[0] - sinks * motion.direction, up) < 4 * allowed) {
        impact.normal = up;
    }
    return impact;
}

/// Keeps the part of `scratch[0]` where `dot(normal, point)` is at most `offset`, by
/// Sutherland-Hodgman clipping.
void clip(ClipScratch& scratch, Double3 normal, double offset)
{
    auto& [outline, inside] = scratch;
    if (projected(outline, normal).high <= offset) {
        return;
    }
    inside.clear();
    Double3 from = outline.back();
    double start = offset - dot(normal, from);
    for (const Double3& to : outline) {
        const double end = offset - dot(normal, to);
        if ((start < 0) != (end < 0)) {
            inside.push_back(from + start / (start - end) * (to - from));
        }
        if (end >= 0) {
            inside.push_back(to);
        }
        from = to;
        start = end;
    }
    outline.swap(inside);
}

} // namespace

ATRIUM_FLATTEN bool ExactTriangle::covers(Double3 point) const
{
    const Double3 a = corners[0] - point;
    const Double3 b = corners[1] - point;
    const Double3 c = corners[2] - point;
    return std::min(std::min(dot(normal, cross(a, b - a)), dot(normal, cross(b, c - b))),
                    dot(normal, cross(c, a - c))) >= 0;
}

ATRIUM_FLATTEN ClosestPoints closest_on_outline(const ExactTriangle& triangle, Double3 middle,
                                                Double3 half_axis)
{
    const double axis_squared = dot(half_axis, half_axis);
    const double per_axis = axis_squared > 0 ? 1 / axis_squared : 0;
    ClosestPoints closest;
    double least = infinity;
    ATRIUM_UNROLL(3)
    for (std::size_t i = 0; i < 3; ++i) {
        const Double3 edge = triangle.corners[(i + 1) % 3] - triangle.corners[i];
        const Double3 to_middle = middle - triangle.corners[i];
        const double edge_squared = dot(edge, edge);
        const double both = dot(edge, half_axis);
        const double edge_share = dot(edge, to_middle);
        const double axis_share = dot(half_axis, to_middle);
        // The closest points of the two lines, which are then clamped to each segment in turn.
        const double skew = edge_squared * axis_squared - both * both;
        const double on_line = skew > 1e-14 * edge_squared * axis_squared
                                   ? (both * edge_share - edge_squared * axis_share) / skew
                                   : 0;
        const double along_edge =
            clamped((edge_share + both * clamped(on_line, -1, 1)) / edge_squared, 0, 1);
        const double along_axis = clamped((both * along_edge - axis_share) * per_axis, -1, 1);
        const Double3 offset = to_middle + along_axis * half_axis - along_edge * edge;
        if (const double squared = dot(offset, offset); squared < least) {
            least = squared;
            closest = {triangle.corners[i] + along_edge * edge, offset};
        }
    }
    return closest;
}

ATRIUM_FLATTEN ClosestPoints closest_points(const ExactTriangle& triangle, Double3 middle,
                                            Double3 half_axis)
{
    // Unless the segment's nearest point to the plane is over the triangle, the closest point of
    // the triangle is on its outline.
    const Double3 normal = triangle.normal;
    const double height = dot(normal, middle - triangle.corners[0]);
    const double rise = dot(normal, half_axis);
    const bool crosses = std::abs(height) < std::abs(rise);
    const Double3 nearest = middle + (crosses ? -height / rise * half_axis
                                              : lowest_point(half_axis, height < 0 ? -rise : rise));
    if (!triangle.covers(nearest)) {
        return closest_on_outline(triangle, middle, half_axis);
    }
    const Double3 offset = (crosses ? 0 : dot(normal, nearest - triangle.corners[0])) * normal;
    return {nearest - offset, offset};
}

ATRIUM_FLATTEN std::optional<Penetration> penetration(const ConvexShape& shape,
                                                      const ExactTriangle& triangle)
{
    if (shape.is_round()) {
        const auto [point, offset] = closest_points(triangle, {}, shape.half_axes[0]);
        const double gap = length(offset);
        if (gap > shape.radius) {
            return {};
        }
        if (gap > shape.tolerance) {
            return Penetration{1 / gap * offset, shape.radius - gap, false, point};
        }
    }
    return deep_penetration(shape, triangle);
}

ATRIUM_FLATTEN std::optional<Impact> cast(const ConvexShape& shape, const ExactTriangle& triangle,
                                          const Motion& motion, double limit)
{
    return shape.is_round() ? cast_round(shape, triangle, motion, limit)
                            : cast_polytope(shape, triangle, motion, limit, shape.tolerance);
}

Double3 contact_point(const ConvexShape& shape, const ExactTriangle& triangle, Double3 shift,
                      ClipScratch& scratch)
{
    if (shape.is_round()) {
        return closest_points(triangle, shift, shape.half_axes[0]).on_face;
    }
    std::vector<Double3>& outline = scratch[0];
    outline.assign(triangle.corners.begin(), triangle.corners.end());
    // The shape is grown a little, since it only just touches.
    const double slack = shape.tolerance / 4;
    for (const auto& [normal, covered] : shape.core.slabs) {
        clip(scratch, normal, dot(normal, shift) + covered.high + slack);
        clip(scratch, -normal, slack - dot(normal, shift) - covered.low);
    }
    if (outline.empty()) {
        return closest_points(triangle, shift).on_face;
    }
    Double3 sum;
    for (const Double3& corner : outline) {
        sum = sum + corner;
    }
    return 1.0 / static_cast<double>(outline.size()) * sum;
}

} // namespace atrium::generic
