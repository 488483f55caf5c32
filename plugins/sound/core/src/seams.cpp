#include <sound/seams.hpp>

#include <algorithm>
#include <vector>

#include <atrium/toolkit/bounds.hpp>

// Tells a line that passes through the air from one that only slips through a hairline.
//
// The line is moved aside by a little more than rounding can open, first one way and then the
// opposite way. If both copies are blocked at the same place, there is no room there. Two
// perpendicular pairs are tried, since one may lie along the seam.

namespace atrium::sound {
namespace {

// These two lengths are in multiples of how far the line is moved.

/// Faces this near each other along the line are at the same place. It allows for a line that meets
/// them at a glancing angle of two degrees.
constexpr float seam_length = 30;
/// An end may rest in a corner, and a bend lies close to its edge, so this much of each end is left
/// out.
constexpr float seam_end_margin = 7;

/// The first and the last of these hits that are within `reach` of a distance.
std::optional<std::array<Hit, 2>> hits_around(std::span<const Hit> hits, float distance,
                                              float reach)
{
    const auto first = std::ranges::lower_bound(hits, distance - reach, {}, &Hit::distance);
    const auto end = std::ranges::upper_bound(hits, distance + reach, {}, &Hit::distance);
    return first < end ? std::optional(std::array{*first, end[-1]}) : std::nullopt;
}

} // namespace

std::optional<Seam> find_seam(RayShooting& rays, const Ray& ray, float reach,
                              FunctionRef<bool(const Hit&)> blocks)
{
    const float unit =
        reach * std::max(toolkit::clearance(ray.origin),
                         toolkit::clearance(ray.origin + ray.direction * ray.max_distance));
    const auto moved = [&](const Vec3& side) {
        Ray copy = ray;
        copy.origin += (ray.direction * seam_end_margin + side) * unit;
        copy.max_distance -= 2 * seam_end_margin * unit;
        return copy;
    };
    const auto hits_beside = [&](const Vec3& side) {
        std::vector<Hit> hits;
        if (const Ray copy = moved(side); copy.max_distance > 0 && rays.any(copy)) {
            std::ranges::copy_if(rays.all(copy), std::back_inserter(hits), blocks);
        }
        return hits;
    };
    const auto seam_across = [&](const Vec3& side) -> std::optional<Seam> {
        const std::vector<Hit> left = hits_beside(side);
        const std::vector<Hit> right = left.empty() ? left : hits_beside(-side);
        for (const Hit& hit : right) {
            if (const auto opposite = hits_around(left, hit.distance, seam_length * unit)) {
                return Seam{{*opposite, *hits_around(right, hit.distance, seam_length * unit)}};
            }
        }
        return std::nullopt;
    };
    // The pair that lies more squarely across the seam cuts deeper, and finds the true faces.
    const auto depth = [](const std::optional<Seam>& seam) {
        const auto of = [](const std::array<Hit, 2>& hits) {
            return hits[1].distance - hits[0].distance;
        };
        return seam ? std::min(of(seam->sides[0]), of(seam->sides[1])) : -1;
    };
    const Vec3 across = ray.direction.unitOrthogonal();
    return std::ranges::max({seam_across(across), seam_across(ray.direction.cross(across))}, {},
                            depth);
}

} // namespace atrium::sound
