// Proximity: the k nearest objects to a point, each with its nearest surface point.
//
// It is a branch-and-bound search on two levels. Objects come roughly the nearest first, and each
// one's faces are searched within the k-th best distance so far. A structure that cannot offer its
// objects or faces in that order is searched with ever larger boxes instead. Results are sorted by
// distance and then by age, and the order of the search never changes them. It runs on the thread
// that holds the handle.

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/proximity.hpp>
#include <atrium/toolkit/search.hpp>

#include "generic_queries.hpp"
#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

/// A traversal visits a stationary box in no useful order, so the searches for objects and for
/// faces both start small and multiply their reach by this. That costs a constant factor more than
/// knowing the distance. A larger value takes fewer rounds, but overshoots further in the last.
constexpr float growth_factor = 4;

/// In metres. The reach grows by multiplication, so it must not start from zero.
constexpr float min_initial_reach = 1e-3F;

/// In metres. No two valid points are farther apart than this.
constexpr float max_distance = 4 * max_coordinate;

/// No face of the object is nearer to the point than this.
float distance_lower_bound(const Object& object, const Vec3& point)
{
    const Box bounds = toolkit::grown(toolkit::padded_bounds(object),
                                      toolkit::padded_half_size(point, Vec3::Zero()));
    return bounds.exteriorDistance(point);
}

/// Keeps the nearest of the faces that it is offered, among those within `reach` metres of `from`.
/// Ties go to the lower triangle.
struct NearestFace {
    /// Returns whether this face is the nearest so far.
    ATRIUM_FLATTEN bool offer(const toolkit::TriangleRef& which,
                              const toolkit::PreciseTriangle& triangle)
    {
        const Eigen::Vector3d shares = toolkit::nearest_weights(triangle, from);
        const toolkit::Point on_face = toolkit::point_at(triangle, shares);
        const auto distance = static_cast<float>((on_face - from).norm());
        const bool is_nearest =
            distance < reach ||
            (distance == reach && (face.object == nullptr || which.rank() < face.rank()));
        if (is_nearest) {
            face = which;
            reach = distance;
            point = toolkit::rounded(on_face);
            u = static_cast<float>(shares[1]);
            v = static_cast<float>(shares[2]);
        }
        return is_nearest;
    }

    ATRIUM_FLATTEN void describe(Hit& hit) const
    {
        toolkit::describe_face(face, toolkit::area_normal(face.mesh->corners(face.triangle)),
                               face.object->material_of(*face.mesh, face.triangle), hit);
        hit.distance = reach;
        hit.point = point;
        hit.u = u;
        hit.v = v;
    }

    toolkit::Point from;
    float reach;
    toolkit::TriangleRef face{};
    /// The nearest point of that face, and its barycentric coordinates.
    Vec3 point = Vec3::Zero();
    float u = 0;
    float v = 0;
};

/// Uses Traversal::visit_nearest. Returns false if the structure does not offer it.
ATRIUM_FLATTEN bool search_nearest_first(const Traversal& geometry, const Object& object,
                                         NearestFace& nearest)
{
    const float stretch = (1 + toolkit::size_margin) / object.scale.cwiseAbs().minCoeff();
    // This allows for the rounding error of moving a vertex to world space in double precision.
    const float rounding = 1e-14F * object.position.cwiseAbs().maxCoeff();
    float radius = (nearest.reach + rounding) * stretch;
    const auto offer = [&](const auto& which, const auto& triangle) {
        nearest.offer(which, triangle);
        radius = (nearest.reach + rounding) * stretch;
        return Visit::more;
    };
    const toolkit::Point offset =
        toolkit::difference(nearest.from, toolkit::precise(object.position));
    const Vec3 local =
        toolkit::rounded(object.only_moved ? offset : toolkit::InverseLinear(object) * offset);
    return geometry.visit_nearest(object, local, radius, solid_faces_to(object, offer)).has_value();
}

/// The fallback for any structure: it searches ever larger boxes until one holds a face.
void search_growing_boxes(const Traversal& geometry, const Object& object, const Vec3& point,
                          NearestFace& nearest)
{
    const float gap = distance_lower_bound(object, point);
    const float size = object.bounds.diagonal().norm();
    const Box bounds = toolkit::padded_bounds(object);
    const float radius =
        std::min(nearest.reach, 2 * ((point - bounds.center()).norm() + bounds.diagonal().norm()));
    const auto search_box = [&] {
        return toolkit::local_probe(object,
                                    {.origin = point, .half_size = Vec3::Constant(nearest.reach)});
    };
    // Start with about the size of one triangle, supposing that they cover the bounds evenly.
    float margin = size / std::sqrt(static_cast<float>(object.mesh.triangle_count()));
    do {
        nearest.reach = margin > 0 ? std::min(gap + margin, radius) : radius;
        margin *= growth_factor;
        Probe probe = search_box();
        visit_solid_faces(geometry, object, probe, [&](const auto& which, const auto& triangle) {
            if (nearest.offer(which, triangle)) {
                probe.half_size = search_box().half_size;
            }
            return Visit::more;
        });
    } while (nearest.face.object == nullptr && nearest.reach < radius);
}

/// Its `face` has no object if none is within the radius.
NearestFace search_faces(const Traversal& geometry, const Object& object, const Vec3& point,
                         float radius)
{
    NearestFace nearest{toolkit::precise(point), radius};
    if (!search_nearest_first(geometry, object, nearest)) {
        search_growing_boxes(geometry, object, point, nearest);
    }
    return nearest;
}

class GenericProximity final : public Proximity::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), candidates_, nearest_, found_);
    }

    std::span<const Hit> around(const NearSearch& search) override
    {
        const bool valid = is_in_range(search.point) && search.radius >= 0;
        if (!valid || search.count == 0) {
            return {};
        }
        nearest_.clear();
        radius_ = std::min(search.radius, max_distance);
        const auto offer_each = [&](const Object& object) {
            offer(search, object);
            return Visit::more;
        };
        if (!geometry_->visit_nearest_objects(search.point, radius_, offer_each)) {
            offer_in_growing_boxes(search);
        }
        found_.clear();
        for (const NearestFace& each : nearest_) {
            each.describe(found_.emplace_back());
        }
        return found_;
    }

private:
    /// Keeps an object if it is among the nearest so far. Each may be offered only once.
    void offer(const NearSearch& search, const Object& object)
    {
        if (!toolkit::sees(search.layers, search.ignore, object)) {
            return;
        }
        const NearestFace nearest = search_faces(*geometry_, object, search.point, radius_);
        if (nearest.face.object == nullptr) {
            return;
        }
        const auto rank = [](const NearestFace& each) {
            return std::pair(each.reach, each.face.object->order);
        };
        nearest_.insert(std::ranges::upper_bound(nearest_, rank(nearest), {}, rank), nearest);
        if (nearest_.size() > search.count) {
            nearest_.pop_back();
        }
        if (nearest_.size() == search.count) {
            radius_ = nearest_.back().reach;
        }
    }

    /// The fallback for any structure. Each round offers the objects that no earlier round has, in
    /// the order of their lower bounds.
    void offer_in_growing_boxes(const NearSearch& search)
    {
        candidates_.clear();
        float reach = search.count >= geometry_->frame().object_count() ? radius_ : initial_reach_;
        for (float searched = -1; searched < radius_; reach *= growth_factor) {
            searched = std::min(reach, radius_);
            std::ranges::sort(candidates_);
            const auto earlier = static_cast<std::ptrdiff_t>(candidates_.size());
            const auto collect = [&](const Object& object) {
                const std::pair candidate(distance_lower_bound(object, search.point), &object);
                if (candidate.first <= searched &&
                    !std::binary_search(candidates_.begin(), candidates_.begin() + earlier,
                                        candidate)) {
                    candidates_.push_back(candidate);
                }
                return Visit::more;
            };
            geometry_->visit_objects(
                {.origin = search.point, .half_size = Vec3::Constant(searched)}, collect);
            std::sort(candidates_.begin() + earlier, candidates_.end());
            candidates_.erase(std::unique(candidates_.begin() + earlier, candidates_.end()),
                              candidates_.end());
            for (const auto& [lower_bound, object] : std::span(candidates_).subspan(earlier)) {
                if (lower_bound <= radius_) {
                    offer(search, *object);
                }
            }
        }
        if (nearest_.size() == search.count) {
            initial_reach_ = std::max(radius_, min_initial_reach);
        }
    }

    const Traversal* geometry_ = nullptr;
    ScratchTrimmer trimmer_;
    /// In metres. The next search by boxes starts with the reach that the last one needed.
    float initial_reach_ = 1;
    /// In metres. An object that is farther cannot be in the answer.
    float radius_ = 0;
    std::vector<std::pair<float, const Object*>> candidates_;
    /// The best objects so far, in order.
    std::vector<NearestFace> nearest_;
    std::vector<Hit> found_;
};

} // namespace

QueryPrototype proximity()
{
    return prototype<GenericProximity>();
}

} // namespace atrium::generic
