// Proximity: the k nearest objects to a point, each with its nearest surface point.
//
// It is a branch-and-bound search inside an expanding box. The objects in the box are sorted by a
// lower bound on their distance, and their faces are searched in that order until the bound exceeds
// the k-th best distance. If there are fewer than k, the box grows and the search repeats. Results
// are sorted by distance and then by age, and the size of the first box never changes them. It runs
// on the thread that holds the handle.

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

class GenericProximity final : public Proximity::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), objects_, candidates_, found_);
    }

    std::span<const Hit> around(const NearSearch& search) override
    {
        found_.clear();
        const bool valid = is_in_range(search.point) && search.radius >= 0;
        if (!valid || search.count == 0) {
            return {};
        }
        const float radius = std::min(search.radius, max_distance);
        const bool wants_all = search.count >= geometry_->frame().object_count();
        for (float reach = wants_all ? radius : std::min(initial_reach_, radius);;
             reach = std::min(reach * growth_factor, radius)) {
            gather(search, reach);
            if (found_.size() == search.count) {
                initial_reach_ = std::max(found_.back().distance, min_initial_reach);
                return found_;
            }
            if (reach == radius) {
                return found_;
            }
        }
    }

private:
    /// Fills `found_` with the nearest objects within `reach`.
    void gather(const NearSearch& search, float reach)
    {
        found_.clear();
        toolkit::find_objects(
            *geometry_, {.origin = search.point, .half_size = Vec3::Constant(reach)}, objects_);
        candidates_.clear();
        for (const Object* object : objects_) {
            if (toolkit::sees(search.layers, search.ignore, *object)) {
                candidates_.emplace_back(distance_lower_bound(*object, search.point), object);
            }
        }
        std::ranges::sort(candidates_);
        const auto rank = [&](const Hit& hit) {
            return std::pair(hit.distance, geometry_->frame().find(hit.object)->order);
        };
        for (const auto& [lower_bound, object] : candidates_) {
            if (lower_bound > reach) {
                break;
            }
            if (const auto hit = nearest_face(*geometry_, *object, search.point, reach)) {
                found_.insert(std::ranges::upper_bound(found_, rank(*hit), {}, rank), *hit);
                if (found_.size() >= search.count) {
                    found_.resize(search.count);
                    reach = found_.back().distance;
                }
            }
        }
    }

    const Traversal* geometry_ = nullptr;
    ScratchTrimmer trimmer_;
    /// In metres. The next search starts with the reach that the last one needed.
    float initial_reach_ = 1;
    std::vector<const Object*> objects_;
    std::vector<std::pair<float, const Object*>> candidates_;
    std::vector<Hit> found_;
};

/// Keeps the nearest of the faces that it is offered, among those within `reach` metres of `from`.
/// Ties go to the lower triangle.
struct NearestFace {
    /// Returns whether this face is the nearest so far.
    ATRIUM_FLATTEN bool offer(const toolkit::TriangleRef& which,
                              const toolkit::PreciseTriangle& triangle)
    {
        const auto distance = static_cast<float>(
            (toolkit::point_at(triangle, toolkit::nearest_weights(triangle, from)) - from).norm());
        const bool is_nearest =
            distance < reach ||
            (distance == reach && (face.object == nullptr || which.rank() < face.rank()));
        if (is_nearest) {
            face = which;
            reach = distance;
        }
        return is_nearest;
    }

    toolkit::Point from;
    float reach;
    toolkit::TriangleRef face{};
};

/// Uses Traversal::visit_nearest. Returns false if the structure does not offer it.
bool search_nearest_first(const Traversal& geometry, const Object& object, NearestFace& nearest)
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
    const Vec3 local = toolkit::rounded(
        toolkit::times(object.inverse_linear(), nearest.from - toolkit::precise(object.position)));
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

} // namespace

std::optional<Hit> nearest_face(const Traversal& geometry, const Object& object, const Vec3& point,
                                float radius)
{
    NearestFace nearest{toolkit::precise(point), radius};
    if (!search_nearest_first(geometry, object, nearest)) {
        search_growing_boxes(geometry, object, point, nearest);
    }
    if (nearest.face.object == nullptr) {
        return {};
    }
    return nearest_on(nearest.face, nearest.from);
}

QueryPrototype proximity()
{
    return prototype<GenericProximity>();
}

} // namespace atrium::generic
