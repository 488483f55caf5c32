#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/proximity.hpp>
#include <atrium/toolkit/search.hpp>

#include "generic_queries.hpp"
#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

// A traversal has no order for a search that stands still, so both levels look in a small box first
// and widen it by this much, which costs a constant factor more than knowing the distance.
constexpr float widening = 4;

/// Nothing is farther from a valid point.
constexpr float farthest = 4 * max_coordinate;

/// No more than the distance to any of its faces.
float least_distance(const Object& object, const Vec3& point)
{
    const Box bounds = toolkit::grown(toolkit::padded_bounds(object),
                                      toolkit::padded_half_size(point, Vec3::Zero()));
    return bounds.exteriorDistance(point);
}

class GenericProximity final : public Proximity::Interface {
public:
    void attach(const QueryInputs& inputs) { geometry_ = inputs.structure; }

    std::span<const Hit> around(const NearSearch& search) override
    {
        found_.clear();
        const bool valid = is_in_range(search.point) && search.radius >= 0;
        if (!valid || search.count == 0) {
            return {};
        }
        const float radius = std::min(search.radius, farthest);
        const bool wants_all = search.count >= geometry_->frame().object_count();
        for (float reach = wants_all ? radius : std::min(usual_reach_, radius);;
             reach = std::min(reach * widening, radius)) {
            gather(search, reach);
            if (found_.size() == search.count) {
                usual_reach_ = std::max(found_.back().distance, 1e-3F);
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
                candidates_.emplace_back(least_distance(*object, search.point), object);
            }
        }
        std::ranges::sort(candidates_);
        const auto rank = [&](const Hit& hit) {
            return std::pair(hit.distance, geometry_->frame().find(hit.object)->order);
        };
        for (const auto& [at_least, object] : candidates_) {
            if (at_least > reach) {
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
    /// What the last search needed, which is where the next one starts. It changes no answer.
    float usual_reach_ = 1;
    std::vector<const Object*> objects_;
    std::vector<std::pair<float, const Object*>> candidates_;
    std::vector<Hit> found_;
};

/// Keeps the nearest of the faces that it is offered, if any is within its reach.
struct NearestFace {
    /// Whether that is the nearest so far.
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

/// False if the structure has no such shortcut.
bool search_outward(const Traversal& geometry, const Object& object, NearestFace& nearest)
{
    const float stretch = (1 + toolkit::size_margin) / object.scale.cwiseAbs().minCoeff();
    // What placing a corner in the world may cost, in double precision.
    const float rounding = 1e-14F * object.position.cwiseAbs().maxCoeff();
    float radius = (nearest.reach + rounding) * stretch;
    const auto offer = [&](const auto& which, const auto& triangle) {
        nearest.offer(which, triangle);
        radius = (nearest.reach + rounding) * stretch;
        return Visit::more;
    };
    const Vec3 local = toolkit::rounded(
        toolkit::times(object.inverse_linear, nearest.from - toolkit::precise(object.position)));
    return geometry.visit_nearest(object, local, radius, solid_faces_to(object, offer)).has_value();
}

void search_boxes(const Traversal& geometry, const Object& object, const Vec3& point,
                  NearestFace& nearest)
{
    const float gap = least_distance(object, point);
    const float size = object.bounds.diagonal().norm();
    const Box bounds = toolkit::padded_bounds(object);
    const float radius =
        std::min(nearest.reach, 2 * ((point - bounds.center()).norm() + bounds.diagonal().norm()));
    const auto search_box = [&] {
        return toolkit::local_probe(object,
                                    {.origin = point, .half_size = Vec3::Constant(nearest.reach)});
    };
    // About the size of a triangle, if they cover the bounds evenly.
    float beyond = size / std::sqrt(static_cast<float>(object.mesh.triangle_count()));
    do {
        nearest.reach = beyond > 0 ? std::min(gap + beyond, radius) : radius;
        beyond *= widening;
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
    if (!search_outward(geometry, object, nearest)) {
        search_boxes(geometry, object, point, nearest);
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
