#pragma once

#include <atrium/toolkit/triangle_geometry.hpp>
#include <atrium/traversal.hpp>
#include <atrium/visibility.hpp>

namespace atrium::generic {

/// A View's pyramid. In its camera's space, the eye is the origin, z points ahead, and the sides
/// are where |x| or |y| equals z.
class Frustum {
public:
    /// Throws if the view makes no sense.
    explicit Frustum(const View& view);

    [[nodiscard]] toolkit::Point to_camera(const toolkit::Point& world) const
    {
        return to_camera_ * (world - eye_);
    }
    [[nodiscard]] Eigen::Vector3d direction_of(const toolkit::Point& in_camera) const
    {
        return from_camera_ * in_camera;
    }

    /// The part of a polygon in the camera's space that lies within.
    [[nodiscard]] toolkit::Outline clipped(toolkit::Outline outline) const;

    /// Replaces `found` with the objects whose bounds may touch it, the oldest first.
    void find_objects(const Traversal& geometry, std::vector<const Object*>& found) const;
    [[nodiscard]] bool holds_a_face_of(const Traversal& geometry, const Object& object) const;

private:
    toolkit::Point eye_;
    Eigen::Matrix3d to_camera_;
    Eigen::Matrix3d from_camera_;
    /// In the camera's space.
    std::array<toolkit::HalfSpace, 5> sides_;
    Box bounds_;
};

} // namespace atrium::generic
