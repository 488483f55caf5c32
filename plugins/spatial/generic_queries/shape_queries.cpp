// Collision's shape queries: the sweeps, contacts and overlaps of spheres, capsules, boxes and
// hulls.
//
// - convex_shape.cpp gives all four one form, and polytope.cpp finds a hull's faces and edges.
// - shape_search.cpp gets packets of triangles from the structure, and has the wide tests of
//   shape_filter.cpp rule out nearly all of them.
// - shape_triangle.cpp tests the rest exactly.
// - contact_finder.cpp turns the faces that a shape touches into the contacts of whole surfaces.
//
// Only the exact tests decide, and ties go to the older object and then to the lower triangle, so
// all structures agree. It runs on the thread that holds the handle.

#include "shape_queries.hpp"

#include <algorithm>
#include <tuple>

#include "solid_faces.hpp"

namespace atrium::generic {

Hit ShapeQueries::sweep(const Traversal& geometry, const Sweep& sweep)
{
    const Double3 move = Double3::of(sweep.to) - Double3::of(sweep.from);
    const double distance = length(move);
    if (!shape_.set(sweep) || !std::isfinite(distance)) {
        return {};
    }
    const Motion motion{distance > 0 ? 1 / distance * move : move, distance};
    ShapeSearch search(geometry, shape_, filters_, motion);
    std::optional<ShapeFace> first;
    Impact impact;
    bool cuts = false;
    // Of the faces of one object that the shape starts on, the deepest has the truest normal.
    const auto rank = [](const ShapeFace& face, const Impact& met) {
        return std::tuple(static_cast<float>(met.order), face.which.object->order, -met.depth,
                          face.which.part, face.which.triangle);
    };
    const auto test = [&](const ShapeFace& face) {
        // Travels are compared as floats, so whatever rounds to the limit still counts.
        const double limit = search.limit() * (1.0 + std::numeric_limits<float>::epsilon());
        const auto met = cast(shape_, face.triangle, motion, limit);
        cuts = cuts || (met && shape_.cuts(met->depth));
        if (met && static_cast<float>(met->travel) <= search.limit() &&
            (!first || rank(face, *met) < rank(*first, impact))) {
            first = face;
            impact = *met;
            search.lower_limit(std::min(search.limit(), static_cast<float>(met->order)));
        }
        return Visit::more;
    };
    search.visit_objects([&](const Object& object) {
        return search.enter(object) ? search.visit_faces(test) : Visit::more;
    });
    if (!first) {
        return {};
    }
    if (cuts) {
        // The face that it cuts may be a buried one, so the way out comes from the contacts.
        for (const auto& [face, pressed] : finder_.find(geometry, shape_, ContactMode::deepest)) {
            if (face.which.object == first->which.object) {
                return describe(face, pressed.point, pressed.normal);
            }
        }
    }
    const Double3 shift = impact.travel * motion.direction;
    Hit hit;
    if (shape_.is_round()) {
        // The cast's normal is from its last step but one. A shape with no thickness keeps that,
        // since its offset is mostly rounding.
        const auto [point, offset] = closest_points(first->triangle, shift, shape_.half_axes[0]);
        const Double3 normal = normalized(offset);
        hit = describe(*first, point, dot(normal, impact.normal) > 0.9999 ? normal : impact.normal);
    } else {
        hit = describe(*first, contact_point(shape_, first->triangle, shift, clipped_),
                       impact.normal);
    }
    hit.distance = static_cast<float>(impact.travel);
    return hit;
}

Hit ShapeQueries::describe(const ShapeFace& face, Double3 point, Double3 normal) const
{
    const Object& object = *face.which.object;
    const auto& [a, b, c] = face.triangle.corners;
    const Double3 up = face.triangle.normal;
    const double per_area = 1 / dot(up, cross(b - a, c - a));
    const auto weight = [&](Double3 from, Double3 to) {
        return std::clamp(static_cast<float>(dot(up, cross(from, to)) * per_area), 0.0F, 1.0F);
    };
    const float of_b = weight(point - a, c - a);
    const float of_c = weight(b - a, point - a);
    const bool mirrored = object.mirrored();
    return {.object = object.id,
            .user_data = object.user_data,
            .distance = 0,
            .point = (shape_.centre + point).rounded(),
            .normal = normal.rounded(),
            .u = mirrored ? of_c : of_b,
            .v = mirrored ? of_b : of_c,
            .part = face.which.part,
            .triangle = face.which.triangle,
            .material = face.material()};
}

std::span<const Contact> ShapeQueries::contacts(const Traversal& geometry, const Shape& shape,
                                                ContactMode mode)
{
    contacts_.clear();
    if (!shape_.set(shape)) {
        return {};
    }
    for (const auto& [face, pressed] : finder_.find(geometry, shape_, mode)) {
        const Object& object = *face.which.object;
        contacts_.push_back({object.id, object.user_data, (shape_.centre + pressed.point).rounded(),
                             pressed.normal.rounded(),
                             std::max(0.0F, static_cast<float>(pressed.depth)), face.material()});
    }
    return contacts_;
}

std::span<const ObjectId> ShapeQueries::overlaps(const Traversal& geometry, const Shape& shape)
{
    overlaps_.clear();
    if (!shape_.set(shape)) {
        return {};
    }
    ShapeSearch search(geometry, shape_, filters_);
    search.find_objects(objects_);
    for (const Object* object : objects_) {
        if (search.enter(*object) &&
            (holds_a_corner(*object) || touches(search) || lies_in(geometry, *object, search))) {
            overlaps_.push_back(object->id);
        }
    }
    return overlaps_;
}

/// A shortcut for a small object in a large shape, which tries one corner of one face.
bool ShapeQueries::holds_a_corner(const Object& object) const
{
    if ((object.bounds.sizes().array() > 4 * shape_.half_size.array()).any()) {
        return false;
    }
    const MeshPart& part = *object.mesh.parts().front();
    const Vec3& own = part.vertices[part.triangles.front()[0]];
    const Double3 corner = Double3::of(object.to_world(own)) - shape_.centre;
    // It must be inside by more than the rounding of that transform.
    const double margin = toolkit::position_margin * (magnitude(shape_.centre) + magnitude(corner) +
                                                      magnitude(Double3::of(object.position)));
    const bool is_inside =
        shape_.is_round()
            ? length(corner) + margin < shape_.radius
            : std::ranges::all_of(shape_.core.slabs, [&](const Polytope::Slab& slab) {
                  const double along = dot(slab.normal, corner);
                  return along - margin > slab.covered.low && along + margin < slab.covered.high;
              });
    return is_inside && is_solid_face(object, part, 0);
}

bool ShapeQueries::touches(ShapeSearch& search) const
{
    return search.visit_faces([&](const ShapeFace& face) {
        return penetration(shape_, face.triangle) ? Visit::stop : Visit::more;
    }) == Visit::stop;
}

/// For a shape that touches none of the object's faces. Its centre then speaks for all of it,
/// unless it reaches in from outside the mesh's bounds, where matter may end without a surface.
bool ShapeQueries::lies_in(const Traversal& geometry, const Object& object,
                           const ShapeSearch& search)
{
    const Vec3 centre = shape_.centre.rounded();
    if (!object.solid || (object.mesh.closed() && !object.mesh.faces_inward())) {
        return search.bounds_hold_centre() && matter_.contains(geometry, object, centre);
    }
    const Box& bounds = object.mesh.bounds();
    const Vec3 local = object.to_local(centre);
    if (bounds.contains(local)) {
        return matter_.contains(geometry, object, centre);
    }
    // Each side of the bounds is two triangles. They are drawn in a little, so that rounding leaves
    // their points within the bounds.
    const Box inner = toolkit::grown(bounds, -toolkit::padding(bounds));
    for (unsigned half = 0; half < 6 && !inner.isEmpty(); ++half) {
        const unsigned axis = half / 2;
        const bool is_above = local[axis] > inner.max()[axis];
        if (!is_above && local[axis] >= inner.min()[axis]) {
            continue;
        }
        const auto corner = [&](unsigned steps) {
            return inner.corner(static_cast<Box::CornerType>(steps | (is_above ? 1U << axis : 0)));
        };
        const auto side = placed(
            object, {corner(0), corner(1U << (axis + 1 + half % 2) % 3), corner(7 ^ 1U << axis)},
            shape_.centre);
        if (side && penetration(shape_, *side)) {
            const Double3 point = shape_.centre + contact_point(shape_, *side, {}, clipped_);
            return matter_.contains(geometry, object, point.rounded());
        }
    }
    return false;
}

} // namespace atrium::generic
