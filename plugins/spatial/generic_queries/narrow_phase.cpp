// The narrow phase of collision detection, for arbitrary triangle meshes.
//
// Two objects collide if their surfaces touch, or if one lies in the other's matter. Surfaces are
// tested triangle against triangle: by the structure's tree-against-tree traversal if it has one,
// and otherwise by looking up each triangle of the simpler mesh in the other's tree. If no
// triangles touch, no connected component of one mesh crosses the other's surface, so one
// point-in-mesh test for each component decides the rest.
//
// The answer never depends on the order in which a structure visits triangles. It runs on the
// thread that holds the handle.

#include "narrow_phase.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/search.hpp>

#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

/// A ratio of triangle counts. Up to it, testing a point of every component of the inner mesh costs
/// less than first searching for the components that are near the outer one.
constexpr std::size_t comparable_detail = 8;

/// The gap, in metres, within which surfaces count as touching. It is the rounding error of single
/// precision where the objects meet. Each object's padded bounds allow for it.
float contact_tolerance(const Object& a, const Object& b)
{
    const auto reach = [](const Object& object) {
        return toolkit::magnitudes(object.bounds).maxCoeff();
    };
    return std::min(reach(a), reach(b)) * std::numeric_limits<float>::epsilon();
}

/// Whether all of `inner`'s bounds lie within those of `outer`'s mesh.
bool within_bounds(const Object& inner, const Object& outer)
{
    const Probe local = toolkit::local_probe(outer, Probe::around(inner.bounds));
    return outer.mesh.bounds().contains(
        Box(local.origin - local.half_size, local.origin + local.half_size));
}

/// Looks up each triangle of `few` that is in the overlap in the tree of `many`. Returns `stop` if
/// two triangles touch.
Visit look_up_each(const Traversal& geometry, const Object& few, const Object& many,
                   const Box& overlap, float tolerance)
{
    const auto look_up = [&](const toolkit::TriangleRef& /*which*/,
                             const toolkit::PreciseTriangle& triangle) {
        const Box bounds = toolkit::bounds_of(
            {triangle[0].cast<float>(), triangle[1].cast<float>(), triangle[2].cast<float>()});
        const Box near =
            toolkit::grown(bounds, Vec3::Constant(2 * tolerance)).intersection(overlap);
        if (near.isEmpty()) {
            return Visit::more;
        }
        return visit_solid_faces(
            geometry, many, toolkit::local_probe(many, Probe::around(near)),
            [&](const toolkit::TriangleRef& /*which*/, const toolkit::PreciseTriangle& other) {
                return toolkit::triangles_touch(triangle, other, tolerance) ? Visit::stop
                                                                            : Visit::more;
            });
    };
    return visit_solid_faces(geometry, few, toolkit::local_probe(few, Probe::around(overlap)),
                             look_up);
}

bool surfaces_touch(const Traversal& geometry, const Object& few, const Object& many,
                    const Box& overlap)
{
    const float tolerance = contact_tolerance(few, many);
    const auto few_parts = few.mesh.parts();
    const auto many_parts = many.mesh.parts();
    const auto test = [&](std::uint32_t part, std::uint32_t triangle, std::uint32_t other_part,
                          std::uint32_t other_triangle) {
        const MeshPart& one = *few_parts[part];
        const MeshPart& other = *many_parts[other_part];
        return toolkit::triangles_touch(toolkit::world_triangle(few, one, triangle),
                                        toolkit::world_triangle(many, other, other_triangle),
                                        tolerance) &&
                       is_solid_face(few, one, triangle) &&
                       is_solid_face(many, other, other_triangle)
                   ? Visit::stop
                   : Visit::more;
    };
    const auto state = geometry.visit_triangle_pairs(few, many, 2 * tolerance, test);
    return (state ? *state : look_up_each(geometry, few, many, overlap, tolerance)) == Visit::stop;
}

} // namespace

ATRIUM_FLATTEN bool bounds_touch(const Object& a, const Object& b)
{
    const float gap =
        (a.bounds.min() - b.bounds.max()).cwiseMax(b.bounds.min() - a.bounds.max()).maxCoeff();
    return gap <= 0 || gap <= 2 * contact_tolerance(a, b);
}

bool NarrowPhase::touch(const Traversal& geometry, const Object& a, const Object& b)
{
    ATRIUM_ASSERT(a.order < b.order);
    if (a.bounds.isEmpty() || b.bounds.isEmpty() || !bounds_touch(a, b)) {
        return false;
    }
    const Box overlap = toolkit::padded_bounds(a).intersection(toolkit::padded_bounds(b));
    const bool a_is_simpler = a.mesh.triangle_count() <= b.mesh.triangle_count();
    return surfaces_touch(geometry, a_is_simpler ? a : b, a_is_simpler ? b : a, overlap) ||
           lies_in(geometry, a, b, overlap) || lies_in(geometry, b, a, overlap);
}

/// For objects whose surfaces do not touch, so that one point speaks for each component of `inner`.
bool NarrowPhase::lies_in(const Traversal& geometry, const Object& inner, const Object& outer,
                          const Box& overlap)
{
    if (!outer.solid) {
        return false;
    }
    if (inner.material != air_material) {
        const bool is_simple =
            inner.mesh.triangle_count() <= comparable_detail * outer.mesh.triangle_count();
        if ((is_simple && is_sealed(outer)) || within_bounds(inner, outer)) {
            return a_component_lies_in(geometry, inner, outer);
        }
    }
    sample_within_bounds(geometry, inner, outer, overlap);
    return std::ranges::any_of(samples_, [&](const auto& sample) {
        return matter_.contains(geometry, outer, sample.second.point);
    });
}

bool NarrowPhase::is_sealed(const Object& object)
{
    return object.mesh.closed() && !object.mesh.faces_inward() && object.material != air_material &&
           std::ranges::none_of(object.mesh.parts(), [&](const auto& part) {
               return !part->materials.empty() && components_.of(part).has_air;
           });
}

bool NarrowPhase::a_component_lies_in(const Traversal& geometry, const Object& inner,
                                      const Object& outer)
{
    const Box outer_bounds = toolkit::padded(outer.mesh.bounds());
    return std::ranges::any_of(inner.mesh.parts(), [&](const auto& part) {
        return std::ranges::any_of(
            components_.of(part).first_triangles, [&](std::uint32_t component) {
                const Vec3 point = inner.to_world(part->corners(component)[0]);
                return outer_bounds.contains(outer.to_local(point)) &&
                       matter_.contains(geometry, outer, point);
            });
    });
}

/// Matter may end at a mesh's bounds without a surface, so a component can reach into it from
/// outside, and must be sampled within those bounds. The sample is on the lowest-numbered triangle
/// there, whatever the order of the traversal.
void NarrowPhase::sample_within_bounds(const Traversal& geometry, const Object& inner,
                                       const Object& outer, const Box& overlap)
{
    samples_.clear();
    const Box& outer_bounds = outer.mesh.bounds();
    const auto sample = [&](const toolkit::TriangleRef& which, toolkit::PreciseTriangle triangle) {
        for (toolkit::Point& corner : triangle) {
            corner = outer.inverse_linear() * (corner - outer.position.cast<double>());
        }
        if (!toolkit::triangle_touches_box(triangle, outer_bounds)) {
            return Visit::more;
        }
        const std::pair component(
            which.part, components_.of(inner.mesh.parts()[which.part]).of_triangle[which.triangle]);
        if (const auto known = samples_.find(component);
            known != samples_.end() && known->second.triangle <= which.triangle) {
            return Visit::more;
        }
        if (const auto point = toolkit::point_in_box(triangle, outer_bounds)) {
            samples_[component] = {which.triangle, outer.to_world(point->cast<float>())};
        }
        return Visit::more;
    };
    visit_solid_faces(geometry, inner, toolkit::local_probe(inner, Probe::around(overlap)), sample);
}

} // namespace atrium::generic
