#pragma once

#include <atrium/toolkit/internal/wide.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>
#include <atrium/traversal.hpp>
#include <atrium/visibility.hpp>

namespace atrium::generic {

/// The pyramid of a View, for frustum culling. In camera space the eye is the origin, z points
/// ahead, and the sides are the planes where |x| or |y| equals z.
class Frustum {
public:
    /// The four sides and the far plane. There is no near plane.
    static constexpr std::size_t plane_count = 5;

    /// One plane to a lane, with the last repeated. A point is inside if, for each of them,
    /// `normal.dot(point - eye) + offset` is not negative. The normals have length 1.
    struct Planes {
        std::array<wide::Row, 3> normals;
        wide::Row offsets;
    };

    /// Throws an Error that names the field if the view is not valid.
    explicit Frustum(const View& view);

    [[nodiscard]] const toolkit::Point& eye() const { return eye_; }
    [[nodiscard]] const Planes& planes() const { return planes_; }
    /// Takes a direction from world space to camera space.
    [[nodiscard]] const Eigen::Matrix3d& to_camera() const { return to_camera_; }
    /// Takes a direction from camera space to world space.
    [[nodiscard]] const Eigen::Matrix3d& from_camera() const { return from_camera_; }

    /// Whether any part of a triangle in world space is inside. This test is exact.
    [[nodiscard]] bool touches(const toolkit::PreciseTriangle& face) const;
    /// Replaces `found` with the objects whose bounds may touch the frustum, the oldest first. It
    /// asks the structure, for a caller that keeps no BoundsTable.
    void find_objects(const Traversal& geometry, std::vector<const Object*>& found) const;

    // These two are in frustum_culling.cpp, with the other wide tests.

    /// Whether a box in world space may be partly inside.
    [[nodiscard]] bool may_touch(const Box& box) const;
    /// Whether any part of a solid face of the object is inside. This test is exact.
    [[nodiscard]] bool contains_a_face_of(const Traversal& geometry, const Object& object) const;

private:
    toolkit::Point eye_;
    Eigen::Matrix3d to_camera_;
    Eigen::Matrix3d from_camera_;
    float depth_;
    Planes planes_;
};

} // namespace atrium::generic
