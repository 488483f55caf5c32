#include "enclosure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace atrium::audio {

float enclosure(RayShooting& rays, const Endpoint& place)
{
    constexpr std::size_t ray_count = 32;
    constexpr int flights = 3;
    const float gap = std::max(1e-3F, 1e-6F * place.position.cwiseAbs().maxCoeff());

    std::array<Ray, ray_count> flying;
    for (std::size_t i = 0; i < ray_count; ++i) {
        const auto index = static_cast<float>(i);
        const float y = 1 - (2 * index + 1) / ray_count;
        const float radius = std::sqrt(1 - y * y);
        const float angle = 2 * std::numbers::pi_v<float> * std::numbers::phi_v<float> * index;
        flying[i] = {.origin = place.position,
                     .direction = {radius * std::cos(angle), y, radius * std::sin(angle)},
                     .ignore = place.object};
    }

    std::array<Hit, ray_count> hits;
    std::size_t left = ray_count;
    for (int flight = 0; flight < flights; ++flight) {
        const std::size_t count = std::exchange(left, 0);
        rays.closest(std::span(flying).first(count), std::span(hits).first(count));
        for (std::size_t i = 0; i < count; ++i) {
            if (const Hit& hit = hits[i]) {
                const Vec3 direction =
                    flying[i].direction - 2 * flying[i].direction.dot(hit.normal) * hit.normal;
                const float side = std::copysign(gap, direction.dot(hit.normal));
                flying[left++] = {.origin = hit.point + side * hit.normal,
                                  .direction = direction,
                                  .ignore = place.object};
            }
        }
    }
    return static_cast<float>(left) / ray_count;
}

} // namespace atrium::audio
