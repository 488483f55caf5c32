// Collision's shape queries: sphere and capsule sweeps, their contacts, and box overlaps.
//
// The structure supplies the candidate triangles in the shape's bounding box, and each is tested
// exactly, in double precision. A capsule is a segment with a radius, so a contact comes from the
// closest points of that segment and a triangle. A shape that touches no face may still be buried,
// which a point-in-matter test finds. Ties go to the older object and then to the lower triangle,
// so all structures agree. It runs on the thread that holds the handle.

#include <algorithm>
#include <tuple>

#include <atrium/toolkit/search.hpp>

#include "generic_queries.hpp"
#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

/// The shape of a Capsule or a Sweep, in double precision. A sphere has no axis.
struct PreciseCapsule {
    PreciseCapsule(const Vec3& center, const Vec3& axis, float size)
        : centre(center.cast<double>()), half_axis(axis.cast<double>()), radius(size),
          half_size(axis.cwiseAbs().array() + size),
          valid(center.allFinite() && half_size.allFinite() && size >= 0)
    {
    }

    /// In metres. A smaller gap is rounding error, so no normal can be taken from it. It scales
    /// with the shape's coordinates, and the added millimetre keeps it above zero at the origin.
    [[nodiscard]] double gap_tolerance() const
    {
        return 1e-10 * (1e-3 + centre.norm() + half_axis.norm());
    }

    /// Returns how far the shape must move along `normal` to be clear of `point`.
    [[nodiscard]] double depth_at(const toolkit::Point& point, const Eigen::Vector3d& normal) const
    {
        return radius + normal.dot(point - centre) + std::abs(normal.dot(half_axis));
    }

    toolkit::Point centre;
    Eigen::Vector3d half_axis;
    double radius;
    Vec3 half_size;
    bool valid;
};

bool is_solid(const Object& object)
{
    return object.solid && object.mesh.closed();
}

/// The closest points of a face and a capsule's axis, with the contact normal and depth there.
struct ClosestApproach {
    ClosestApproach(const toolkit::TriangleRef& face, const toolkit::PreciseTriangle& triangle,
                    const PreciseCapsule& shape)
        : which(face)
    {
        std::tie(on_axis, gap) = toolkit::nearest_on_axis(triangle, shape.centre, shape.half_axis);
        on_face = toolkit::point_at(triangle, toolkit::nearest_weights(triangle, on_axis));
        const Object& object = *which.object;
        outward = (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]).normalized() *
                  (object.mirrored() ? -1 : 1);
        if (gap >= shape.gap_tolerance()) {
            set_normal((on_axis - on_face).normalized(), shape);
            return;
        }
        // The axis pierces the face. A solid pushes the shape out through its front, and a sheet
        // pushes it the shorter way.
        gap = 0;
        set_normal(outward *
                       (is_solid(object) || outward.dot(shape.centre - on_face) >= 0 ? 1 : -1),
                   shape);
    }

    void set_normal(const Eigen::Vector3d& direction, const PreciseCapsule& shape)
    {
        normal = direction;
        depth = shape.depth_at(on_face, normal);
    }

    /// Whether the axis is at or behind the face, so that the shape could leave a solid through it.
    [[nodiscard]] bool is_exit() const { return gap == 0 || outward.dot(on_axis - on_face) < 0; }

    /// Orders candidates: the smallest gap first, then the smallest depth, then the lower triangle.
    [[nodiscard]] auto rank() const
    {
        return std::tuple(static_cast<float>(gap), static_cast<float>(depth), which.rank());
    }

    [[nodiscard]] Hit describe() const
    {
        Hit hit = nearest_on(which, on_axis);
        hit.normal = normal.cast<float>().array() + 0.0F;
        return hit;
    }

    toolkit::TriangleRef which;
    toolkit::Point on_axis;
    toolkit::Point on_face;
    Eigen::Vector3d outward;
    Eigen::Vector3d normal;
    double gap = 0;
    double depth = 0;
};

Contact contact_at(const Hit& hit, const Vec3& normal, double depth)
{
    return {
        hit.object,  hit.user_data, hit.point, normal, std::max(0.0F, static_cast<float>(depth)),
        hit.material};
}

std::optional<Contact> contact_with(const Traversal& geometry, const Object& object,
                                    const PreciseCapsule& shape, toolkit::MatterFinder& matter)
{
    const Vec3 centre = shape.centre.cast<float>();
    std::optional<ClosestApproach> nearest;
    std::optional<ClosestApproach> shortest_exit;
    const auto keep_better = [](std::optional<ClosestApproach>& best,
                                const ClosestApproach& other) {
        if (!best || other.rank() < best->rank()) {
            best = other;
        }
    };
    const auto consider = [&](const toolkit::TriangleRef& which, const auto& triangle) {
        ClosestApproach approach(which, triangle, shape);
        if (approach.gap > shape.radius) {
            return Visit::more;
        }
        keep_better(nearest, approach);
        if (is_solid(object) && approach.is_exit()) {
            approach.gap = 0;
            approach.set_normal(approach.outward, shape);
            keep_better(shortest_exit, approach);
        }
        return Visit::more;
    };
    visit_solid_faces(
        geometry, object,
        toolkit::local_probe(object, {.origin = centre, .half_size = shape.half_size}), consider);
    const bool pierced = nearest && nearest->gap == 0;
    if (pierced && shortest_exit) {
        nearest = shortest_exit;
    }
    if (!pierced && matter.contains(geometry, object, centre)) {
        if (const auto exit_face = nearest_face(geometry, object, centre, infinity)) {
            const toolkit::Point point = exit_face->point.cast<double>();
            const Eigen::Vector3d normal = point == shape.centre
                                               ? exit_face->normal.cast<double>().eval()
                                               : (point - shape.centre).normalized();
            return contact_at(*exit_face, normal.cast<float>(), shape.depth_at(point, normal));
        }
    }
    if (!nearest) {
        return {};
    }
    const Hit hit = nearest->describe();
    return contact_at(hit, hit.normal, nearest->depth);
}

/// Returns a point of the box that is within the bounds of the object's mesh, or else the box's
/// centre. Matter may end at those bounds without a surface, so testing the centre is not enough.
Vec3 point_within_bounds(const OrientedBox& box, const Eigen::Matrix3d& axes, const Object& object)
{
    if (object.mesh.bounds().contains(object.to_local(box.center))) {
        return box.center;
    }
    const auto to_local = [&](const toolkit::Point& corner) -> toolkit::Point {
        return object.inverse_linear() *
               (axes * corner + box.center.cast<double>() - object.position.cast<double>());
    };
    for (const toolkit::Outline& side : box_faces({-box.half_size, box.half_size}, to_local)) {
        for (const std::size_t corner : {1, 3}) {
            if (const auto point =
                    toolkit::point_in_box({side[0], side[corner], side[2]}, object.mesh.bounds())) {
                return object.to_world(point->cast<float>());
            }
        }
    }
    return box.center;
}

} // namespace

Hit sweep_shape(const Traversal& geometry, const Sweep& sweep)
{
    PreciseCapsule shape(sweep.from, sweep.half_axis, sweep.radius);
    if (!shape.valid || !sweep.to.allFinite()) {
        return {};
    }
    const Eigen::Vector3d displacement = sweep.to.cast<double>() - shape.centre;
    const Eigen::Vector3d direction = displacement.normalized();
    // A shape of no size could slip between adjacent triangles, so give it a tiny radius.
    const double radius = std::max(shape.radius, shape.gap_tolerance() / 4);

    Probe probe{sweep.from, direction.cast<float>(), static_cast<float>(displacement.norm()),
                shape.half_size};
    toolkit::TriangleRef first;
    double first_travel = 0;
    geometry.visit_objects(probe, [&](const Object& object) {
        if (!(toolkit::sees(sweep.layers, {}, object) && !sweep.ignore.contains((object).id))) {
            return Visit::more;
        }
        Probe local = toolkit::local_probe(object, probe);
        const auto test = [&](const toolkit::TriangleRef& which, const auto& triangle) {
            const auto travel =
                toolkit::sweep_capsule(triangle, shape.centre, shape.half_axis, direction, radius);
            const float distance = travel ? static_cast<float>(*travel) : infinity;
            if (distance < probe.limit ||
                (distance == probe.limit &&
                 (first.object == nullptr || which.rank() < first.rank()))) {
                first = which;
                first_travel = travel.value_or(0);
                local.limit = probe.limit = distance;
            }
            return Visit::more;
        };
        return visit_solid_faces(geometry, object, local, test);
    });
    if (first.object == nullptr) {
        return {};
    }
    shape.centre += first_travel * direction;
    Hit hit = ClosestApproach(
                  first, toolkit::world_triangle(*first.object, *first.mesh, first.triangle), shape)
                  .describe();
    hit.distance = probe.limit;
    return hit;
}

void find_contacts(const Traversal& geometry, const Capsule& capsule, toolkit::MatterFinder& matter,
                   std::vector<const Object*>& near, std::vector<Contact>& found)
{
    found.clear();
    const PreciseCapsule shape(capsule.center, capsule.half_axis, capsule.radius);
    if (!shape.valid) {
        return;
    }
    toolkit::find_objects(geometry, {.origin = capsule.center, .half_size = shape.half_size}, near);
    for (const Object* object : near) {
        if ((toolkit::sees(capsule.layers, {}, *object) &&
             !capsule.ignore.contains((*object).id))) {
            if (const auto contact = contact_with(geometry, *object, shape, matter)) {
                found.push_back(*contact);
            }
        }
    }
}

void find_overlaps(const Traversal& geometry, const OrientedBox& box, toolkit::MatterFinder& matter,
                   std::vector<const Object*>& near, std::vector<ObjectId>& found)
{
    found.clear();
    const Eigen::Matrix3d axes = box.rotation.cast<double>().normalized().toRotationMatrix();
    const Probe probe{.origin = box.center,
                      .half_size = axes.cwiseAbs().cast<float>() * box.half_size};
    if (!probe.origin.allFinite() || !probe.half_size.allFinite() || box.half_size.minCoeff() < 0) {
        return;
    }
    const auto stop_if_touching = [&](const toolkit::TriangleRef& /*which*/,
                                      toolkit::PreciseTriangle face) {
        for (toolkit::Point& corner : face) {
            corner = axes.transpose() * (corner - box.center.cast<double>());
        }
        return toolkit::triangle_touches_box(face, Box(-box.half_size, box.half_size))
                   ? Visit::stop
                   : Visit::more;
    };
    toolkit::find_objects(geometry, probe, near);
    for (const Object* object : near) {
        if ((toolkit::sees(box.layers, {}, *object) && !box.ignore.contains((*object).id)) &&
            (visit_solid_faces(geometry, *object, toolkit::local_probe(*object, probe),
                               stop_if_touching) == Visit::stop ||
             matter.contains(geometry, *object, point_within_bounds(box, axes, *object)))) {
            found.push_back(object->id);
        }
    }
}

} // namespace atrium::generic
