#pragma once

#include <atrium/toolkit/triangle_geometry.hpp>
#include <atrium/traversal.hpp>
#include <atrium/visibility.hpp>

namespace atrium::generic {

/// The pyramid of a View, for frustum culling. In camera space the eye is the origin, z points
/// ahead, and the sides are the planes where |x| or |y| equals z.
class Frustum {
public:
    /// Throws an Error that names the field if the view is not valid.
    explicit Frustum(const View& view);

    [[nodiscard]] toolkit::Point to_camera(const toolkit::Point& world) const
    {
        return to_camera_ * (world - eye_);
    }
    /// Returns the world-space direction from the eye to a point in camera space.
    [[nodiscard]] Eigen::Vector3d direction_of(const toolkit::Point& in_camera) const
    {
        return from_camera_ * in_camera;
    }

    /// Clips a polygon in camera space to the frustum.
    [[nodiscard]] toolkit::Outline clipped(toolkit::Outline outline) const;

    /// Replaces `found` with the objects whose bounds may touch the frustum, the oldest first.
    void find_objects(const Traversal& geometry, std::vector<const Object*>& found) const;
    /// Whether any part of a solid face of the object is inside. This test is exact.
    [[nodiscard]] bool contains_a_face_of(const Traversal& geometry, const Object& object) const;

private:
    toolkit::Point eye_;
    Eigen::Matrix3d to_camera_;
    Eigen::Matrix3d from_camera_;
    /// The four sides and the far plane, in camera space. There is no near plane.
    std::array<toolkit::HalfSpace, 5> sides_;
    Box bounds_;
};

} // namespace atrium::generic
