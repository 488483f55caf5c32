#include "frustum.hpp"

#include <numbers>

#include <atrium/detail/require.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>
#include <atrium/toolkit/search.hpp>

namespace atrium::generic {
namespace {

/// Below this sine of the angle between `facing` and `up`, their cross product is mostly rounding
/// error, and they count as parallel.
constexpr double min_sine_to_up = 1e-6;

void check_view(const View& view)
{
    require_in_range(view.position, "a view's position");
    require(view.facing.allFinite() && !view.facing.isZero(0),
            "a view's facing must be finite, and not zero");
    require(view.up.allFinite() && !view.up.isZero(0), "a view's up must be finite, and not zero");
    require(view.fov > 0 && view.fov < 180, "a view's fov must be above 0 and below 180 degrees");
    require(view.aspect > 0 && view.aspect < infinity,
            "a view's aspect must be finite and above 0");
    require(view.depth >= 0, "a view's depth must not be negative");
}

/// A convex polygon in camera space. Each of a frustum's planes adds at most one corner to a
/// triangle. The rest of the room is for corners that rounding adds.
struct ClippedFace {
    std::array<toolkit::Point, 24> corners;
    std::size_t count = 0;

    void add(const toolkit::Point& corner)
    {
        corners[count] = corner;
        count = std::min(count + 1, corners.size() - 1);
    }
};

} // namespace

Frustum::Frustum(const View& view) : eye_(view.position.cast<double>())
{
    check_view(view);
    const Eigen::Vector3d ahead = view.facing.cast<double>().normalized();
    Eigen::Vector3d right;
    for (const Vec3& up : {view.up, Vec3(0, 0, -1), Vec3(0, 1, 0)}) {
        right = ahead.cross(up.cast<double>().normalized());
        if (right.norm() > min_sine_to_up) {
            break;
        }
    }
    right.normalize();
    const double half_height = std::tan(view.fov * std::numbers::pi / 360);
    const double half_width = half_height * view.aspect;
    const Eigen::Vector3d upward = right.cross(ahead);
    from_camera_ << right * half_width, upward * half_height, ahead;
    to_camera_ << right.transpose() / half_width, upward.transpose() / half_height,
        ahead.transpose();
    // No two valid points are farther apart than this, so it stands in for an infinite depth.
    depth_ = std::min(view.depth, 4 * max_coordinate);

    const double across = 1 / std::sqrt(1 + half_width * half_width);
    const double along = 1 / std::sqrt(1 + half_height * half_height);
    const std::array<Eigen::Vector3d, plane_count> normals{
        (ahead * half_width + right) * across, (ahead * half_width - right) * across,
        (ahead * half_height + upward) * along, (ahead * half_height - upward) * along, -ahead};
    for (std::size_t lane = 0; lane < wide::width; ++lane) {
        const std::size_t plane = std::min(lane, plane_count - 1);
        for (int axis = 0; axis < 3; ++axis) {
            planes_.normals[axis][lane] = static_cast<float>(normals[plane][axis]);
        }
        planes_.offsets[lane] = plane == plane_count - 1 ? depth_ : 0;
    }
}

bool Frustum::touches(const toolkit::PreciseTriangle& face) const
{
    // This is Sutherland-Hodgman clipping, to each plane in turn.
    std::array<ClippedFace, 2> stages;
    for (const toolkit::Point& corner : face) {
        stages[0].add(toolkit::times(to_camera_, toolkit::difference(corner, eye_)));
    }
    for (std::size_t plane = 0; plane < plane_count; ++plane) {
        const auto height = [&](const toolkit::Point& point) {
            return plane == plane_count - 1 ? depth_ - point.z()
                                            : point.z() + (plane % 2 == 0 ? 1 : -1) *
                                                              (plane < 2 ? point.x() : point.y());
        };
        const ClippedFace& whole = stages[plane % 2];
        ClippedFace& inside = stages[1 - plane % 2];
        inside.count = 0;
        for (std::size_t i = 0, last = whole.count - 1; i < whole.count; last = i++) {
            const toolkit::Point& from = whole.corners[last];
            const double start = height(from);
            const double end = height(whole.corners[i]);
            if (start * end < 0) {
                inside.add(from + (whole.corners[i] - from) * (start / (start - end)));
            }
            if (end >= 0) {
                inside.add(whole.corners[i]);
            }
        }
    }
    return stages[plane_count % 2].count > 0;
}

void Frustum::find_objects(const Traversal& geometry, std::vector<const Object*>& found) const
{
    Box bounds(toolkit::rounded(eye_));
    for (const double x : {-1, 1}) {
        for (const double y : {-1, 1}) {
            const toolkit::Point corner = eye_ + from_camera_ * toolkit::Point(x, y, 1) * depth_;
            bounds.extend(
                toolkit::rounded(corner.cwiseMax(-max_coordinate).cwiseMin(max_coordinate)));
        }
    }
    const auto in_view = [&](const Box& box) { return may_touch(box); };
    const FunctionRef<bool(const Box&)> wanted = in_view;
    Probe probe = Probe::around(bounds);
    probe.wanted = &wanted;
    toolkit::find_objects(geometry, probe, found);
}

} // namespace atrium::generic
