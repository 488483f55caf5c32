#include <algorithm>

#include "frustum.hpp"
#include "generic_queries.hpp"
#include "solid_faces.hpp"
#include <atrium/toolkit/internal/trace_through.hpp>

namespace atrium::generic {
namespace {

/// Proves an object hidden by cutting the faces in front of it out of its rectangle on the screen,
/// until nothing is left. A ray through the middle of each remnant finds the next face. There are
/// no pixels, so no slit is too thin, and no seam between faces shows.
class OcclusionTest {
public:
    OcclusionTest(const Traversal& geometry, const Frustum& frustum, const VisibilitySearch& search)
        : trace_{&geometry}, frustum_(frustum), search_(search)
    {
    }

    /// False if it is in doubt.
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
        for (const toolkit::Outline& side : sides_of(bounds, to_camera)) {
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
        remnants_.assign(1, {{low.x(), low.y(), 1},
                             {high.x(), low.y(), 1},
                             {high.x(), high.y(), 1},
                             {low.x(), high.y(), 1}});

        for (int rays = 0; !remnants_.empty(); ++rays) {
            toolkit::Outline remnant = std::move(remnants_.back());
            remnants_.pop_back();
            if (rays == most_rays || !cut_out_a_face(std::move(remnant))) {
                return false;
            }
        }
        return true;
    }

private:
    /// For one object. It bounds the time spent behind a finely divided wall.
    static constexpr int most_rays = 512;

    /// Whether it is more than the rounding error along a seam.
    static bool has_width(const toolkit::Outline& outline)
    {
        double double_area = 0;
        double perimeter = 0;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const toolkit::Point& next = outline[(i + 1) % outline.size()];
            double_area += (outline[i] - outline[0]).cross(next - outline[0]).z();
            perimeter += (next - outline[i]).norm();
        }
        return double_area > 1e-11 * perimeter;
    }

    /// False if nothing stands in front of the remnant's middle.
    [[nodiscard]] bool cut_out_a_face(toolkit::Outline remnant)
    {
        const Eigen::Vector3d direction = frustum_.direction_of(toolkit::middle_of(remnant));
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
        // It hides what lies within its three edges: all of that if the object is wholly behind its
        // plane, and else the part where it is nearer than the object's nearest corner.
        const double offset = normal.dot(face[0]);
        const bool all_behind = std::ranges::all_of(
            corners_, [&](const toolkit::Point& corner) { return normal.dot(corner) > offset; });
        const std::array limits{toolkit::HalfSpace(face[0].cross(face[1]), 0.0),
                                toolkit::HalfSpace(face[1].cross(face[2]), 0.0),
                                toolkit::HalfSpace(face[2].cross(face[0]), 0.0),
                                toolkit::HalfSpace(normal * depth_, -offset)};
        for (const toolkit::HalfSpace& hidden : std::span(limits).first(all_behind ? 3 : 4)) {
            if (auto rest = toolkit::clipped(remnant, {-hidden.normal(), -hidden.offset()});
                has_width(rest)) {
                remnants_.push_back(std::move(rest));
            }
            remnant = toolkit::clipped(remnant, hidden);
        }
        return has_width(remnant);
    }

    toolkit::TraceThrough trace_;
    const Frustum& frustum_;
    const VisibilitySearch& search_;
    /// Of the part of the object's bounds that is in view, and the depth of the nearest.
    toolkit::Outline corners_;
    double depth_ = 0;
    /// On the plane at depth 1, counter-clockwise.
    std::vector<toolkit::Outline> remnants_;
};

class GenericVisibility final : public Visibility::Interface {
public:
    void attach(const QueryInputs& inputs) { geometry_ = inputs.structure; }

    std::span<const ObjectId> visible(const VisibilitySearch& search) override
    {
        const Frustum frustum(search.view);
        frustum.find_objects(*geometry_, candidates_);
        OcclusionTest occlusion(*geometry_, frustum, search);
        visible_.clear();
        for (const Object* object : candidates_) {
            if (toolkit::sees(search.layers, search.ignore, *object) &&
                frustum.holds_a_face_of(*geometry_, *object) &&
                !(search.occlusion && occlusion.hides(*object))) {
                visible_.push_back(object->id);
            }
        }
        return visible_;
    }

private:
    const Traversal* geometry_ = nullptr;
    std::vector<const Object*> candidates_;
    std::vector<ObjectId> visible_;
};

} // namespace

QueryPrototype visibility()
{
    return prototype<GenericVisibility>();
}

} // namespace atrium::generic
