#include "frustum.hpp"

#include <numbers>

#include <atrium/detail/require.hpp>
#include <atrium/toolkit/search.hpp>

#include "solid_faces.hpp"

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

/// Conservatively tests a box against the frustum's planes. The planes are moved into the box's own
/// space once, by the transform `linear * point + shift` from there to the camera.
class BoxFilter {
public:
    BoxFilter(const std::array<toolkit::HalfSpace, 5>& sides, const Eigen::Matrix3d& linear,
              const toolkit::Point& shift)
    {
        std::ranges::transform(sides, sides_.begin(), [&](const toolkit::HalfSpace& side) {
            return toolkit::HalfSpace(linear.transpose() * side.normal(),
                                      side.signedDistance(shift));
        });
    }

    bool operator()(const Box& box) const
    {
        const Eigen::AlignedBox3d exact = box.cast<double>();
        return std::ranges::all_of(sides_, [&](const toolkit::HalfSpace& side) {
            return side.signedDistance(exact.center()) +
                       side.normal().cwiseAbs().dot(exact.sizes()) / 2 >=
                   0;
        });
    }

private:
    std::array<toolkit::HalfSpace, 5> sides_;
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
    from_camera_ << right * half_height * view.aspect, right.cross(ahead) * half_height, ahead;
    to_camera_ = from_camera_.inverse();

    // No two valid points are farther apart than this, so it stands in for an infinite depth.
    const double depth = std::min(view.depth, 4 * max_coordinate);
    sides_ = {{{Eigen::Vector3d(1, 0, 1), 0.0},
               {Eigen::Vector3d(-1, 0, 1), 0.0},
               {Eigen::Vector3d(0, 1, 1), 0.0},
               {Eigen::Vector3d(0, -1, 1), 0.0},
               {Eigen::Vector3d(0, 0, -1), depth}}};
    bounds_.extend(view.position);
    for (const double x : {-1, 1}) {
        for (const double y : {-1, 1}) {
            const toolkit::Point corner = eye_ + direction_of({x, y, 1}) * depth;
            bounds_.extend(
                corner.cwiseMax(-max_coordinate).cwiseMin(max_coordinate).cast<float>().eval());
        }
    }
}

toolkit::Outline Frustum::clipped(toolkit::Outline outline) const
{
    for (const toolkit::HalfSpace& side : sides_) {
        outline = toolkit::clipped(outline, side);
    }
    return outline;
}

void Frustum::find_objects(const Traversal& geometry, std::vector<const Object*>& found) const
{
    const BoxFilter filter(sides_, to_camera_, to_camera(toolkit::Point::Zero()));
    const FunctionRef<bool(const Box&)> wanted = filter;
    Probe probe = Probe::around(bounds_);
    probe.wanted = &wanted;
    toolkit::find_objects(geometry, probe, found);
}

bool Frustum::contains_a_face_of(const Traversal& geometry, const Object& object) const
{
    const BoxFilter filter(sides_, to_camera_ * object.linear.cast<double>(),
                           to_camera(object.position.cast<double>()));
    if (!filter(toolkit::padded(object.mesh.bounds()))) {
        return false;
    }
    const FunctionRef<bool(const Box&)> wanted = filter;
    Probe probe = Probe::around(object.mesh.bounds());
    probe.wanted = &wanted;
    const auto stop_if_within = [&](const toolkit::TriangleRef& /*which*/,
                                    const toolkit::PreciseTriangle& face) {
        return clipped({to_camera(face[0]), to_camera(face[1]), to_camera(face[2])}).empty()
                   ? Visit::more
                   : Visit::stop;
    };
    return visit_solid_faces(geometry, object, probe, stop_if_within) == Visit::stop;
}

} // namespace atrium::generic
