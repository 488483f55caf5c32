#include "pointer.hpp"

#include <atrium/toolkit/bounds.hpp>

namespace atrium::view {
namespace {

constexpr float pick_pixels = 3;

/// As the plan finds it: through the backs of faces, and from above all if there is none below.
std::optional<Hit> floor_in_plan(ViewerQueries& queries, Ray ray)
{
    Box world;
    queries.rays.frame().for_each_object(
        [&](const Object& object) { world.extend(object.bounds); });
    for (const float height : {ray.origin.y(), world.max().y() + 1}) {
        ray.origin.y() = height;
        for (const Hit& hit : queries.rays.all(ray)) {
            if (hit.normal.y() > 0) {
                return hit;
            }
        }
    }
    return {};
}

} // namespace

std::optional<Hit> Pointer::hit(ViewerQueries& queries) const
{
    const Ray ray = lens.ray(pixel);
    if (!lens.is_plan()) {
        return queries.rays.closest(ray);
    }
    std::optional<Hit> cut;
    float deepest = 0;
    for (const Contact& contact :
         queries.collision.contacts({ray.origin, pick_pixels * lens.pixel_metres(0)})) {
        const Object& object = *queries.collision.frame().find(contact.object);
        if (contact.depth >= deepest && object.role != Role::terrain &&
            !object.mesh.faces_inward()) {
            deepest = contact.depth;
            cut = {.object = contact.object,
                   .point = contact.point,
                   .normal = contact.normal,
                   .material = contact.material};
        }
    }
    return cut ? cut : floor_in_plan(queries, ray);
}

std::optional<Vec3> Pointer::floor(ViewerQueries& queries) const
{
    const Ray ray = lens.ray(pixel);
    std::optional<Hit> found =
        lens.is_plan() ? floor_in_plan(queries, ray) : queries.rays.closest(ray);
    if (found && !lens.is_plan()) {
        const Vec3 out =
            found->normal.dot(ray.direction) < 0 ? found->normal : Vec3(-found->normal);
        if (out.y() < 0.5F) {
            found = queries.rays.closest(found->point + out * 10 * toolkit::clearance(found->point),
                                         -Vec3::UnitY());
        }
    }
    // In an empty world, the first wall stands at y = 0.
    return found ? found->point : at_height(0);
}

std::optional<Vec3> Pointer::at_height(float y) const
{
    const Ray ray = lens.ray(pixel);
    const float depth = (y - ray.origin.y()) / ray.direction.y();
    const bool meets_clearly = depth > 0 && ray.direction.norm() < 60 * std::abs(ray.direction.y());
    if (!lens.is_plan() && !meets_clearly) {
        return {};
    }
    return ray.origin + ray.direction * depth;
}

} // namespace atrium::view
