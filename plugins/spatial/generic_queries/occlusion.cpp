// Occlusion culling.
//
// Each object in view is projected to a footprint on the screen. Those that can occlude are drawn
// into a depth buffer (depth_buffer-inl.hpp), roughly from front to back, and each object's
// oriented box is then tested against that. In any doubt, the object is listed.
//
// A mesh occludes only within a range, beyond which its triangles would be too small on the screen
// to pay for their drawing. Those of its triangles that are far larger than the rest occlude beyond
// it too. These choices depend on the mesh and the view alone. A structure serves only to skip
// triangles that would change nothing, so every structure gives the same list.

#include "occlusion.hpp"

#include <atrium/toolkit/search.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "occlusion.cpp"
#include <hwy/foreach_target.h>

#include "depth_buffer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::generic::HWY_NAMESPACE {
namespace {

using Candidate = OcclusionCuller::Candidate;

/// In pixels, how large a mesh's typical triangle must appear. A mesh that fills much of the screen
/// hides much, and is worth more triangles than a prop.
constexpr double least_pixels_in_a_prop = 4;
constexpr double least_pixels_in_a_wall = 1.5;
/// In pixels. An object whose footprint has a side this long counts as a wall.
constexpr int wall_pixels = 96;
/// In pixels. An object whose footprint has no side this long is not searched for large faces.
constexpr int large_face_pixels = 16;
/// A mesh of up to this many triangles is drawn whole, which is faster than a search of its tree.
constexpr std::size_t few_triangles = 64;
/// How many objects ahead one is prefetched.
constexpr std::size_t object_lookahead = 8;

/// Takes an object's mesh to camera space.
class Placement {
public:
    HWY_INLINE Placement(const Frustum& frustum, const Object& object)
        : shift_(
              toolkit::times(frustum.to_camera(),
                             toolkit::difference(toolkit::precise(object.position), frustum.eye())))
    {
        const Box& bounds = object.mesh.bounds();
        Eigen::Vector3d reach = shift_.cwiseAbs();
        ATRIUM_UNROLL(3)
        for (int axis = 0; axis < 3; ++axis) {
            const Eigen::Vector3d column =
                toolkit::times(frustum.to_camera(), {object.linear(0, axis), object.linear(1, axis),
                                                     object.linear(2, axis)});
            const double magnitude = std::max(-bounds.min()[axis], bounds.max()[axis]);
            ATRIUM_UNROLL(3)
            for (int row = 0; row < 3; ++row) {
                linear_(row, axis) = column[row];
                reach[row] += std::abs(column[row]) * magnitude;
            }
        }
        depth_slack_ = static_cast<float>(reach.z()) * toolkit::size_margin;
        side_slack_ = static_cast<float>(std::max(reach.x(), reach.y())) * toolkit::size_margin +
                      2 * depth_slack_;
    }

    [[nodiscard]] HWY_INLINE Eigen::Vector3d operator()(const Vec3& point) const
    {
        const Eigen::Vector3d turned = toolkit::times(linear_, toolkit::precise(point));
        return {turned.x() + shift_.x(), turned.y() + shift_.y(), turned.z() + shift_.z()};
    }

    /// Projects a box in the mesh's space, one corner to a lane.
    [[nodiscard]] HWY_INLINE Footprint project(const Box& box, const DepthBuffer& buffer) const
    {
        // So narrow a view could overflow a float.
        if (!(side_slack_ < 1e30F)) {
            return buffer.footprint(Float4{-1, -1, 1, 1}, infinity, 0);
        }
        static constexpr std::array<wide::Row, 3> is_high{
            {{0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}}};
        const auto corners = [&](int axis) ATRIUM_HWY_LAMBDA {
            return where_less(0, Float8::load(is_high[axis].data()), box.max()[axis],
                              box.min()[axis]);
        };
        const Vec3x8 local{corners(0), corners(1), corners(2)};
        const auto in_camera = [&](int row) ATRIUM_HWY_LAMBDA {
            return dot(local,
                       {static_cast<float>(linear_(row, 0)), static_cast<float>(linear_(row, 1)),
                        static_cast<float>(linear_(row, 2))}) +
                   static_cast<float>(shift_[row]);
        };
        const Vec3x8 seen{in_camera(0), in_camera(1), in_camera(2)};
        const float nearest = least_lane(seen.z) - depth_slack_;
        const float farthest = depth_slack_ - least_lane(0 - seen.z);
        if (!(nearest > 0)) {
            return farthest < 0 ? Footprint{0, 0, -1, -1, 0, 0}
                                : buffer.footprint(sides_round_eye(seen), infinity, 1 / farthest);
        }
        const Float8 scale = 1 / seen.z;
        const auto least = [&](Float8 side) ATRIUM_HWY_LAMBDA {
            return least_lane((side - side_slack_) * scale);
        };
        return buffer.footprint(
            Float4{least(seen.x), least(seen.y), -least(0 - seen.x), -least(0 - seen.y)},
            1 / nearest, 1 / farthest);
    }

private:
    [[nodiscard]] HWY_INLINE Float4 sides_round_eye(const Vec3x8& seen) const
    {
        const std::array rows{seen.x.row(), seen.y.row(), seen.z.row()};
        std::array<Eigen::Vector3d, wide::width> corners;
        for (std::size_t i = 0; i < corners.size(); ++i) {
            corners[i] = {rows[0][i], rows[1][i], rows[2][i]};
        }
        return sides_of(hull_on_screen(corners, side_slack_));
    }

    Eigen::Matrix3d linear_;
    Eigen::Vector3d shift_;
    /// These cover the rounding of a corner in single precision. The second also covers how far an
    /// error in depth moves its image.
    float depth_slack_;
    float side_slack_;
};

/// Returns nothing if the eye is in the object's box, so that nothing can hide it.
HWY_NOINLINE std::optional<FrontPlanes> front_planes(const Frustum& frustum, const Object& object)
{
    const Eigen::Matrix3d inverse = object.inverse_linear();
    const Eigen::Vector3d eye = toolkit::times(
        inverse, toolkit::difference(frustum.eye(), toolkit::precise(object.position)));
    const Box bounds = toolkit::padded(object.mesh.bounds());
    std::optional<FrontPlanes> front;
    for (int axis = 0; axis < 3; ++axis) {
        const double gap =
            std::clamp<double>(eye[axis], bounds.min()[axis], bounds.max()[axis]) - eye[axis];
        if (gap == 0) {
            continue;
        }
        const Vec3 plane = toolkit::rounded(toolkit::times(
            frustum.from_camera().transpose(),
            {inverse(axis, 0) / gap, inverse(axis, 1) / gap, inverse(axis, 2) / gap}));
        front = front.value_or(FrontPlanes());
        front->a[axis] = plane.x();
        front->b[axis] = plane.y();
        front->c[axis] = plane.z() + plane.cwiseAbs().sum() * toolkit::size_margin;
    }
    return front;
}

/// Draws one object's triangles.
class MeshDrawer {
public:
    HWY_INLINE MeshDrawer(DepthBuffer& buffer, const Frustum& frustum, const Object& object)
        : buffer_(buffer), frustum_(frustum), object_(object), place_(frustum, object)
    {
        // From outside, the front faces of a closed mesh hide all that its back faces do.
        if (object.mesh.closed() && !object.bounds.contains(toolkit::rounded(frustum.eye()))) {
            side_ = object.mirrored() == object.mesh.faces_inward() ? 1 : -1;
        }
    }

    /// Draws the large faces of the parts that reach beyond a nearness. `least_size` is the size
    /// that a face must have at a depth of one metre.
    HWY_INLINE void draw_large(LargeFaces& large_faces, float nearness, double least_size)
    {
        least_nearness_ = 0;
        const float scale = object_.scale.cwiseAbs().maxCoeff();
        for (const auto& part : object_.mesh.parts()) {
            const Footprint area = place_.project(part->bounds, buffer_);
            if (area.farthest >= nearness || !buffer_.may_show(area)) {
                continue;
            }
            for (const auto [size, triangle] : large_faces.of(part)) {
                if (size * scale * std::min(area.nearest, nearness) < least_size) {
                    break;
                }
                draw(*part, triangle);
            }
        }
    }

    /// Draws all that is nearer than `least_nearness`.
    HWY_INLINE void draw_near(const Traversal& geometry, float least_nearness)
    {
        least_nearness_ = least_nearness;
        const auto parts = object_.mesh.parts();
        if (object_.mesh.triangle_count() <= few_triangles) {
            for (const auto& part : parts) {
                for (std::uint32_t triangle = 0; triangle < part->triangles.size(); ++triangle) {
                    draw(*part, triangle);
                }
            }
            return;
        }
        const auto may_show = [&](const Box& box) HWY_ATTR {
            const Footprint area = place_.project(box, buffer_);
            return area.nearest >= least_nearness_ && buffer_.may_show(area);
        };
        const FunctionRef<bool(const Box&)> wanted = may_show;
        Probe probe = front_to_back();
        probe.wanted = &wanted;
        geometry.visit_triangles(object_, probe,
                                 [&](std::uint32_t part, std::span<const std::uint32_t> triangles)
                                     HWY_ATTR {
                                         for (const std::uint32_t triangle : triangles) {
                                             draw(*parts[part], triangle);
                                         }
                                         return Visit::more;
                                     });
    }

private:
    /// A plane that sweeps through the mesh, along the axis that is closest to the view's.
    [[nodiscard]] HWY_INLINE Probe front_to_back() const
    {
        const Vec3 ahead = toolkit::rounded(toolkit::times(
            object_.rotation.toRotationMatrix().transpose(), frustum_.from_camera().col(2)));
        Eigen::Index axis = 0;
        ahead.cwiseAbs().maxCoeff(&axis);
        Probe probe = Probe::around(toolkit::padded(object_.mesh.bounds()));
        probe.direction[axis] = ahead[axis] * object_.scale[axis] < 0 ? -1 : 1;
        probe.origin[axis] -= probe.direction[axis] * probe.half_size[axis];
        probe.limit = 2 * std::exchange(probe.half_size[axis], 0);
        return probe;
    }

    HWY_NOINLINE HWY_FLATTEN void draw(const MeshPart& part, std::uint32_t triangle)
    {
        if (object_.material_of(part, triangle) != air_material) {
            const Triangle& corners = part.triangles[triangle];
            buffer_.draw({place_(part.vertices[corners[0]]), place_(part.vertices[corners[1]]),
                          place_(part.vertices[corners[2]])},
                         least_nearness_, side_);
        }
    }

    DepthBuffer& buffer_;
    const Frustum& frustum_;
    const Object& object_;
    Placement place_;
    float least_nearness_ = 0;
    int side_ = 0;
};

class OcclusionPass {
public:
    HWY_INLINE OcclusionPass(const Traversal& geometry, const Frustum& frustum,
                             const VisibilitySearch& search, OcclusionCuller::Scratch& scratch)
        : geometry_(geometry), frustum_(frustum), search_(search), scratch_(scratch),
          buffer_(scratch.depth, search.view.aspect),
          pixel_size_(std::sqrt(buffer_.pixel_area() * frustum.from_camera().col(0).norm() *
                                frustum.from_camera().col(1).norm()))
    {
    }

    HWY_NOINLINE HWY_FLATTEN void project(std::span<const ObjectId> in_view)
    {
        scratch_.objects.clear();
        for (const ObjectId id : in_view) {
            scratch_.objects.push_back(geometry_.frame().find(id));
        }
        scratch_.occludees.clear();
        scratch_.occluders.clear();
        for (std::size_t i = 0; i < in_view.size(); ++i) {
            platform::prefetch_whole(
                *scratch_.objects[std::min(i + object_lookahead, in_view.size() - 1)]);
            const Object& object = *scratch_.objects[i];
            const Candidate candidate{
                &object, Placement(frustum_, object).project(object.mesh.bounds(), buffer_)};
            if (candidate.footprint.is_empty()) {
                continue;
            }
            if ((object.layers & search_.layers) != 0) {
                scratch_.occludees.push_back(candidate);
                if (candidate.footprint.nearest < infinity || front_planes(frustum_, object)) {
                    buffer_.expect(candidate.footprint);
                }
            }
            if ((object.layers & search_.occluders) != 0 &&
                (candidate.footprint.longest_side() >= large_face_pixels ||
                 candidate.footprint.nearest >= least_nearness(candidate))) {
                scratch_.occluders.push_back(candidate);
            }
        }
    }

    HWY_NOINLINE void draw_occluders()
    {
        std::ranges::sort(scratch_.occluders, std::greater(),
                          [](const Candidate& each) { return each.footprint.nearest; });
        for (const Candidate& occluder : scratch_.occluders) {
            if (!buffer_.may_show(occluder.footprint)) {
                continue;
            }
            MeshDrawer drawer(buffer_, frustum_, *occluder.object);
            const float least = least_nearness(occluder);
            drawer.draw_large(scratch_.large_faces, least, least_pixels_in_a_prop * pixel_size_);
            if (occluder.footprint.nearest >= least) {
                drawer.draw_near(geometry_, least);
            }
        }
    }

    HWY_NOINLINE void list_visible()
    {
        scratch_.visible.clear();
        for (const Candidate& occludee : scratch_.occludees) {
            if (!is_hidden(occludee) &&
                (search_.bounds_only || buffer_.is_within(occludee.footprint, search_.view.depth) ||
                 frustum_.contains_a_face_of(geometry_, *occludee.object))) {
                scratch_.visible.push_back(occludee.object->id);
            }
        }
    }

private:
    /// One over the range within which an object occludes.
    [[nodiscard]] HWY_INLINE float least_nearness(const Candidate& occluder) const
    {
        // The triangles are supposed to cover about half of the box's surface, evenly.
        const Object& object = *occluder.object;
        const Vec3 size = object.mesh.bounds().sizes().cwiseProduct(object.scale.cwiseAbs());
        const double triangle_size = std::sqrt(2 * toolkit::half_area({Vec3::Zero(), size}) /
                                               static_cast<float>(object.mesh.triangle_count()));
        const bool is_wall = occluder.footprint.longest_side() >= wall_pixels;
        return static_cast<float>((is_wall ? least_pixels_in_a_wall : least_pixels_in_a_prop) *
                                  pixel_size_ / triangle_size);
    }

    [[nodiscard]] HWY_INLINE bool is_hidden(const Candidate& occludee)
    {
        // The nearest corner of a small box stands for all of it. A larger one may lie at a slant.
        const Footprint& area = occludee.footprint;
        if (area.nearest * small_depth_ratio < area.farthest) {
            return buffer_.hides(area, FrontPlanes());
        }
        const std::optional<FrontPlanes> front = front_planes(frustum_, *occludee.object);
        return front && buffer_.hides(area, *front);
    }

    /// A box is small if the depth of its nearest corner is at least this share of its farthest's.
    static constexpr float small_depth_ratio = 0.9F;

    const Traversal& geometry_;
    const Frustum& frustum_;
    const VisibilitySearch& search_;
    OcclusionCuller::Scratch& scratch_;
    DepthBuffer buffer_;
    /// In metres, at a depth of one metre.
    double pixel_size_;
};

void cull_hidden(const Traversal& geometry, const Frustum& frustum, const VisibilitySearch& search,
                 std::span<const ObjectId> in_view, OcclusionCuller::Scratch& scratch)
{
    OcclusionPass pass(geometry, frustum, search, scratch);
    pass.project(in_view);
    pass.draw_occluders();
    pass.list_visible();
}

} // namespace
} // namespace atrium::generic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::generic {

HWY_EXPORT(cull_hidden);

std::span<const ObjectId> OcclusionCuller::find(const Traversal& geometry, const Frustum& frustum,
                                                const VisibilitySearch& search,
                                                std::span<const ObjectId> in_view)
{
    HWY_DYNAMIC_DISPATCH(cull_hidden)(geometry, frustum, search, in_view, scratch_);
    return scratch_.visible;
}

} // namespace atrium::generic
#endif
