// The narrow phase of collision detection, for arbitrary triangle meshes.
//
// Two objects collide if their surfaces touch, or if one lies in the other's matter. Surfaces are
// tested triangle against triangle: by the structure's tree-against-tree traversal if it has one,
// and otherwise by looking up each triangle of the simpler mesh in the other's tree. If no
// triangles touch, no connected component of one mesh crosses the other's surface, so one
// point-in-mesh test for each component decides the rest.
//
// Two small meshes are first compared by their convex hulls (compare_hulls.cpp), which settles all
// but the pairs that are within rounding of touching, or that are not convex and lie close. That
// only ever gives the answer that the triangles would.
//
// The answer never depends on earlier tests, or on the order in which a structure visits triangles.
// It runs on the thread that holds the handle.

#include "narrow_phase.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/search.hpp>

#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

/// A ratio of triangle counts. Up to it, or for any small mesh, testing a point of every component
/// of the inner mesh costs less than first searching for those that are near the outer one.
constexpr std::size_t comparable_detail = 8;

/// Without a hint or cores, hulls of more blocks than this together cost more than they save.
constexpr std::size_t max_unhinted_blocks = 32;

Box overlap_of(const Object& a, const Object& b)
{
    return toolkit::padded_bounds(a).intersection(toolkit::padded_bounds(b));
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
                   float tolerance)
{
    const Box overlap = overlap_of(few, many);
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

bool surfaces_touch(const Traversal& geometry, const Object& few, const Object& many)
{
    const float tolerance = contact_tolerance(Extent::of(few.bounds), Extent::of(many.bounds));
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
    return (state ? *state : look_up_each(geometry, few, many, tolerance)) == Visit::stop;
}

} // namespace

bool NarrowPhase::touch(const Traversal& geometry, const Object& a, const Object& b)
{
    if (a.bounds.isEmpty() || b.bounds.isEmpty() ||
        !extents_touch(Extent::of(a.bounds), Extent::of(b.bounds))) {
        return false;
    }
    const PlacedHull a_hull = hull_of(a);
    const PlacedHull b_hull = hull_of(b);
    HullHint hint;
    const auto blocks = [](const PlacedHull& each) {
        return each.hull != nullptr ? each.hull->blocks.size() : 0;
    };
    const HullVerdict verdict =
        have_cores(a_hull, b_hull) || blocks(a_hull) + blocks(b_hull) <= max_unhinted_blocks
            ? compare(a_hull, b_hull, hint)
            : HullVerdict::unknown;
    return verdict == HullVerdict::unknown ? touch_exactly(geometry, a, b, a_hull, b_hull)
                                           : verdict == HullVerdict::overlapping;
}

bool NarrowPhase::touch(const Traversal& geometry, const NearPair& pair)
{
    const std::array slots{pair.ids[0].slot, pair.ids[1].slot};
    if (pair.index >= records_.size()) {
        records_.resize(pair.index + 1);
    }
    PairRecord& record = records_[pair.index];
    if (record.slots[0] != slots[0] || record.slots[1] != slots[1]) {
        record = {.slots = slots, .hint = {}};
    } else if (record.versions[0] == pair.versions[0] && record.versions[1] == pair.versions[1]) {
        return record.touches;
    }
    if (const std::size_t last = std::max(slots[0], slots[1]); last >= slot_hulls_.size()) {
        slot_hulls_.resize(last + 1);
    }
    const auto object = [&](std::size_t side) -> const Object& {
        return *geometry.frame().find(pair.ids[side]);
    };
    const auto placed = [&](std::size_t side) -> const PlacedHull& {
        SlotHull& known = slot_hulls_[slots[side]];
        if (known.version != pair.versions[side]) {
            known = {hull_of(object(side)), pair.versions[side]};
        }
        return known.placed;
    };
    const PlacedHull& a = placed(0);
    const PlacedHull& b = placed(1);
    const HullVerdict verdict = compare(a, b, record.hint);
    record.touches = verdict == HullVerdict::unknown
                         ? touch_exactly(geometry, object(0), object(1), a, b)
                         : verdict == HullVerdict::overlapping;
    record.versions = pair.versions;
    return record.touches;
}

PlacedHull NarrowPhase::hull_of(const Object& object)
{
    const Mesh& mesh = object.mesh;
    if (!VertexHull::suits(mesh)) {
        return {};
    }
    return {hulls_.of(mesh.parts().front(), [&] { return VertexHull::of(mesh); }), object};
}

HullVerdict NarrowPhase::compare(const PlacedHull& a, const PlacedHull& b, HullHint& hint) const
{
    return a.hull != nullptr && b.hull != nullptr ? compare_hulls_(a, b, hint)
                                                  : HullVerdict::unknown;
}

bool NarrowPhase::touch_exactly(const Traversal& geometry, const Object& a, const Object& b,
                                const PlacedHull& a_hull, const PlacedHull& b_hull)
{
    ATRIUM_ASSERT(a.order < b.order);
    const bool a_is_simpler = a.mesh.triangle_count() <= b.mesh.triangle_count();
    if (surfaces_touch(geometry, a_is_simpler ? a : b, a_is_simpler ? b : a) ||
        lies_in(geometry, a, b) || lies_in(geometry, b, a)) {
        return true;
    }
    // A vertex may lie so close under the other's surface that rounding takes it out. The centre of
    // a core cannot, so this agrees with every overlap that the hulls can prove.
    const auto holds = [&](const Object& outer, const PlacedHull& inner) {
        return matter_.contains(geometry, outer,
                                {inner.centre[0], inner.centre[1], inner.centre[2]});
    };
    return have_cores(a_hull, b_hull) && (holds(a, b_hull) || holds(b, a_hull));
}

const MeshComponents& NarrowPhase::components_of(const std::shared_ptr<const MeshPart>& part)
{
    return components_.of(part, [&] { return find_components(*part); });
}

/// For objects whose surfaces do not touch, so that one point speaks for each component of `inner`.
bool NarrowPhase::lies_in(const Traversal& geometry, const Object& inner, const Object& outer)
{
    if (!outer.solid) {
        return false;
    }
    if (inner.material != air_material) {
        const bool is_simple =
            inner.mesh.triangle_count() <=
            std::max(comparable_detail * outer.mesh.triangle_count(), max_convex_triangles);
        if ((is_simple && is_sealed(outer)) || within_bounds(inner, outer)) {
            return a_component_lies_in(geometry, inner, outer);
        }
    }
    sample_within_bounds(geometry, inner, outer);
    return std::ranges::any_of(samples_, [&](const auto& sample) {
        return matter_.contains(geometry, outer, sample.second.point);
    });
}

bool NarrowPhase::is_sealed(const Object& object)
{
    return object.mesh.closed() && !object.mesh.faces_inward() && object.material != air_material &&
           std::ranges::none_of(object.mesh.parts(), [&](const auto& part) {
               return !part->materials.empty() && components_of(part).has_air;
           });
}

bool NarrowPhase::a_component_lies_in(const Traversal& geometry, const Object& inner,
                                      const Object& outer)
{
    const Box outer_bounds = toolkit::padded(outer.mesh.bounds());
    return std::ranges::any_of(inner.mesh.parts(), [&](const auto& part) {
        return std::ranges::any_of(
            components_of(part).first_triangles, [&](std::uint32_t component) {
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
                                       const Object& outer)
{
    samples_.clear();
    const Box& outer_bounds = outer.mesh.bounds();
    const Eigen::Matrix3d to_outer = outer.inverse_linear();
    const auto parts = inner.mesh.parts();
    const auto sample = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
        const MeshComponents& components = components_of(parts[part]);
        for (const std::uint32_t triangle : triangles) {
            const std::pair component(part, components.of_triangle[triangle]);
            const auto known = samples_.find(component);
            if ((known != samples_.end() && known->second.triangle <= triangle) ||
                !is_solid_face(inner, *parts[part], triangle)) {
                continue;
            }
            auto corners = toolkit::world_triangle(inner, *parts[part], triangle);
            for (toolkit::Point& corner : corners) {
                corner = to_outer * (corner - outer.position.cast<double>());
            }
            if (!toolkit::triangle_touches_box(corners, outer_bounds)) {
                continue;
            }
            if (const auto point = toolkit::point_in_box(corners, outer_bounds)) {
                samples_[component] = {triangle, outer.to_world(point->cast<float>())};
            }
        }
        return Visit::more;
    };
    // A prop on the ground mostly has its first triangles within the ground's bounds.
    if (parts.size() == 1 && inner.mesh.triangle_count() <= max_convex_triangles) {
        const std::vector<std::uint32_t>& firsts = components_of(parts[0]).first_triangles;
        sample(0, firsts);
        if (samples_.size() == firsts.size()) {
            return;
        }
    }
    geometry.visit_triangles(
        inner, toolkit::local_probe(inner, Probe::around(overlap_of(inner, outer))), sample);
}

} // namespace atrium::generic
