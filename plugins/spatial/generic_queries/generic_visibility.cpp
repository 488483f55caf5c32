// Visibility: frustum culling, and optionally conservative occlusion culling.
//
// An object is proved hidden by polygon subtraction in screen space. Start with the rectangle that
// its bounds cover. Shoot a ray through the middle of a polygon that is still uncovered, subtract
// the face that the ray hits, and repeat until nothing is left. There are no pixels, so no slit is
// too thin to see through, and no seam between faces shows.
//
// The uncovered polygons are always convex, and together include every point at which the object
// could be seen. In any doubt, the object is listed. It runs on the thread that holds the handle.

#include <algorithm>

#include <atrium/toolkit/internal/trace_through.hpp>

#include "frustum.hpp"
#include "generic_queries.hpp"
#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

/// Tests objects for occlusion in one view. The constructor's arguments must outlive it.
class OcclusionTest {
public:
    OcclusionTest(const Traversal& geometry, const Frustum& frustum, const VisibilitySearch& search)
        : trace_{&geometry}, frustum_(frustum), search_(search)
    {
    }

    /// Returns true only if the object is certainly hidden.
    [[nodiscard]] bool hides(const Object& object)
    {
        const Box bounds = toolkit::padded(object.mesh.bounds());
        if (bounds.contains(object.to_local(search_.view.position))) {
            return false;
        }
        const auto to_camera = [&](const toolkit::Point& corner) {
            return frustum_.to_camera(object.linear.cast<double>() * corner +
                                      object.position.cast<double>());
        };
        corners_.clear();
        for (const toolkit::Outline& side : box_faces(bounds, to_camera)) {
            std::ranges::copy(frustum_.clipped(side), std::back_inserter(corners_));
        }
        Eigen::AlignedBox2d rectangle;
        depth_ = infinity;
        for (const toolkit::Point& corner : corners_) {
            depth_ = std::min(depth_, corner.z());
            rectangle.extend(corner.hnormalized().eval());
        }
        if (corners_.empty() || depth_ <= 0) {
            return false;
        }
        rectangle.clamp({Eigen::Vector2d(-1, -1), Eigen::Vector2d(1, 1)});
        const Eigen::Vector2d low = rectangle.min();
        const Eigen::Vector2d high = rectangle.max();
        uncovered_.assign(1, {{low.x(), low.y(), 1},
                              {high.x(), low.y(), 1},
                              {high.x(), high.y(), 1},
                              {low.x(), high.y(), 1}});

        for (int rays = 0; !uncovered_.empty(); ++rays) {
            toolkit::Outline polygon = std::move(uncovered_.back());
            uncovered_.pop_back();
            if (rays == max_rays || !subtract_occluder(std::move(polygon))) {
                return false;
            }
        }
        return true;
    }

private:
    /// The most rays for one object. It bounds the time spent behind a finely tessellated wall.
    static constexpr int max_rays = 512;
    /// On the plane at depth 1. It is well above the rounding error of clipping in double
    /// precision, and far below the resolution of single-precision vertices.
    static constexpr double seam_width = 1e-11;

    /// Whether a polygon is more than the sliver that rounding leaves between adjacent faces.
    static bool is_wider_than_a_seam(const toolkit::Outline& outline)
    {
        double double_area = 0;
        double perimeter = 0;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const toolkit::Point& next = outline[(i + 1) % outline.size()];
            double_area += (outline[i] - outline[0]).cross(next - outline[0]).z();
            perimeter += (next - outline[i]).norm();
        }
        return double_area > seam_width * perimeter;
    }

    /// Subtracts the face in front of the polygon's middle, and queues the rest. Returns false if
    /// there is no such face, or it hides nothing.
    [[nodiscard]] bool subtract_occluder(toolkit::Outline polygon)
    {
        const Eigen::Vector3d direction = frustum_.direction_of(toolkit::middle_of(polygon));
        const Ray ray{search_.view.position, direction.cast<float>(), infinity, search_.occluders,
                      search_.ignore};
        toolkit::ClosestContact closest(ray.max_distance);
        trace_(ray, toolkit::WorldRay(ray), closest);
        if (!closest.found) {
            return false;
        }
        const toolkit::TriangleRef& which = closest.best.which;
        toolkit::PreciseTriangle face =
            toolkit::world_triangle(*which.object, *which.mesh, which.triangle);
        for (toolkit::Point& corner : face) {
            corner = frustum_.to_camera(corner);
        }
        Eigen::Vector3d normal = (face[1] - face[0]).cross(face[2] - face[0]);
        if (normal.dot(face[0]) < 0) {
            std::swap(face[1], face[2]);
            normal = -normal;
        }
        if (normal.dot(face[0]) <= 0) {
            return false;
        }
        // The face hides what lies within its three edges. If the object is not wholly behind its
        // plane, only the part of the face that is nearer than the object's nearest corner counts.
        const double offset = normal.dot(face[0]);
        const bool all_behind = std::ranges::all_of(
            corners_, [&](const toolkit::Point& corner) { return normal.dot(corner) > offset; });
        const std::array limits{toolkit::HalfSpace(face[0].cross(face[1]), 0.0),
                                toolkit::HalfSpace(face[1].cross(face[2]), 0.0),
                                toolkit::HalfSpace(face[2].cross(face[0]), 0.0),
                                toolkit::HalfSpace(normal * depth_, -offset)};
        for (const toolkit::HalfSpace& hidden : std::span(limits).first(all_behind ? 3 : 4)) {
            if (auto rest = toolkit::clipped(polygon, {-hidden.normal(), -hidden.offset()});
                is_wider_than_a_seam(rest)) {
                uncovered_.push_back(std::move(rest));
            }
            polygon = toolkit::clipped(polygon, hidden);
        }
        return is_wider_than_a_seam(polygon);
    }

    toolkit::TraceThrough trace_;
    const Frustum& frustum_;
    const VisibilitySearch& search_;
    /// The camera-space corners of the part of the object's bounds that is in view, and the depth
    /// of the nearest of them.
    toolkit::Outline corners_;
    double depth_ = 0;
    /// The polygons that nothing hides yet. They lie on the plane at depth 1, and wind
    /// counter-clockwise.
    std::vector<toolkit::Outline> uncovered_;
};

class GenericVisibility final : public Visibility::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), candidates_, visible_);
    }

    std::span<const ObjectId> visible(const VisibilitySearch& search) override
    {
        const Frustum frustum(search.view);
        frustum.find_objects(*geometry_, candidates_);
        OcclusionTest occlusion(*geometry_, frustum, search);
        visible_.clear();
        for (const Object* object : candidates_) {
            if (toolkit::sees(search.layers, search.ignore, *object) &&
                frustum.contains_a_face_of(*geometry_, *object) &&
                !(search.occlusion && occlusion.hides(*object))) {
                visible_.push_back(object->id);
            }
        }
        return visible_;
    }

private:
    const Traversal* geometry_ = nullptr;
    ScratchTrimmer trimmer_;
    std::vector<const Object*> candidates_;
    std::vector<ObjectId> visible_;
};

} // namespace

QueryPrototype visibility()
{
    return prototype<GenericVisibility>();
}

} // namespace atrium::generic
