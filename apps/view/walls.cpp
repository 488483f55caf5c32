#include "walls.hpp"

#include <numbers>

#include "editable_scene.hpp"

namespace atrium::view {
namespace {

/// Above the floor, where walls are looked for.
constexpr float waist = 1.2F;
constexpr float end_reach = 0.4F;
/// It goes this far into what it meets, so that rounding leaves no gap.
constexpr float overlap = 0.002F;

/// Props are no reason to stop short.
std::optional<float> distance_to_wall(RayShooting& rays, const Vec3& from, const Vec3& way,
                                      float most)
{
    for (const Hit& hit : rays.all({from, way, most})) {
        if (rays.frame().find(hit.object)->role != Role::prop) {
            return hit.distance;
        }
    }
    return {};
}

Slab standing(RayShooting& rays, const Vec3& from, const Vec3& to, const SlabKind& kind)
{
    std::optional<float> height;
    for (const float share : {0.1F, 0.5F, 0.9F}) {
        const Vec3 foot = from + share * (to - from) + Vec3(0, waist, 0);
        height =
            std::max(height, distance_to_wall(rays, foot, Vec3::UnitY(), kind.most_height - waist));
    }
    return {from, to, height ? *height + waist + overlap : kind.height, kind.thickness};
}

Vec3 level_way(float degrees)
{
    return rotation_from_degrees({0, degrees, 0}) * Vec3::UnitX();
}

} // namespace

Box Slab::box() const
{
    return {Vec3(0, -overlap, -thickness / 2), Vec3((to - from).norm(), height, thickness / 2)};
}

float Slab::degrees() const
{
    return std::atan2(from.z() - to.z(), to.x() - from.x()) * 180 / std::numbers::pi_v<float>;
}

Value Slab::keys() const
{
    return Value::map(
        {{"box", Value::map({{"min", rounded(box().min())}, {"max", rounded(box().max())}})},
         {"position", rounded(from)},
         {"rotation", rounded(Vec3(0, degrees(), 0))}});
}

Slab slab_between(RayShooting& rays, const Vec3& from, const Vec3& to, const SlabKind& kind)
{
    const float degrees = Slab{from, to, 0, 0}.degrees();
    const float square = 90 * std::round(degrees / 90);
    const Vec3 way = level_way(std::abs(degrees - square) < 5 ? square : degrees);
    const float length = way.dot(to - from);
    // From a little within, since an end may have been put inside the wall.
    const float inset = std::min(end_reach, length / 2);
    const auto end_toward = [&](const Vec3& end, const Vec3& outward) -> Vec3 {
        const Vec3 within = end - inset * outward;
        const auto gap =
            distance_to_wall(rays, within + Vec3(0, waist, 0), outward, inset + end_reach);
        return within + outward * (gap ? *gap + overlap : inset);
    };
    return standing(rays, end_toward(from, -way), end_toward(from + way * length, way), kind);
}

Slab slab_across(RayShooting& rays, const Vec3& point, const Vec3& side, const SlabKind& kind)
{
    Vec3 from = point - side * kind.length / 2;
    Vec3 to = point + side * kind.length / 2;
    float narrowest = kind.most_length;
    for (int degrees = 0; degrees < 180; degrees += 5) {
        const Vec3 way = level_way(static_cast<float>(degrees));
        const auto ahead = distance_to_wall(rays, point + Vec3(0, waist, 0), way, narrowest);
        const auto behind = distance_to_wall(rays, point + Vec3(0, waist, 0), -way, narrowest);
        const float gap = ahead.value_or(infinity) + behind.value_or(infinity);
        if (gap > kind.length / 2 && gap < narrowest) {
            narrowest = gap;
            from = point - way * (*behind + overlap);
            to = point + way * (*ahead + overlap);
        }
    }
    return standing(rays, from, to, kind);
}

} // namespace atrium::view
