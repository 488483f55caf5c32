#include <sound/diffraction.hpp>

#include <algorithm>

// Maekawa's curve is for a barrier that goes on for ever. A wave passes a post on both sides, and
// closes behind it if the post is narrower than the first Fresnel zone. That zone's radius is the
// root of λab / (a + b), where a and b are the distances to the ends, and at least the wavelength.
//
// So each bend on a narrow obstacle answers for a part of the detour, and that part is scaled by
// x² / (1 + x²), where x is the width over that radius. The part is bounded by what the route would
// gain if the obstacle were not there. A rail on top of a wall thus cannot excuse the wall, though
// all of the route's turn is on the rail.

namespace atrium::sound {

Spectrum diffracted_energy(const Route& route)
{
    const float distance = (route.source - route.listener).norm();
    const Spectrum wavelength = speed_of_sound / to_spectrum(band_hertz);
    float answerable = 0;
    Spectrum spared = Spectrum::Zero();
    const auto is_narrow = [&](std::size_t point) {
        const float width = point <= route.bends.size() ? route.bends[point - 1].width : 0;
        return width > 0 && width < barrier_width;
    };
    // Without the narrow obstacles, the route would run straight between these two of its points.
    std::size_t last_wide = 0;
    std::size_t next_wide = 0;
    for (std::size_t i = 1; i <= route.bends.size(); ++i) {
        const Bend& bend = route.bends[i - 1];
        if (!is_narrow(i)) {
            last_wide = i;
        } else {
            for (next_wide = std::max(next_wide, i); is_narrow(next_wide); ++next_wide) {
            }
            // Moving a bend inward shortens the route by this many metres for each metre.
            const float gain = ((bend.point - route.point(i - 1)).normalized() -
                                (route.point(i + 1) - bend.point).normalized())
                                   .norm();
            const float pushed_aside = (route.point(next_wide) - route.point(last_wide))
                                           .normalized()
                                           .cross(bend.point - route.point(last_wide))
                                           .norm();
            // The effect fades out toward barrier_width, so that there is no step there.
            const float fade = std::min(1.0F, 2 * (1 - bend.width / barrier_width));
            const float part = gain * fade * std::min(bend.width, pushed_aside) / 2;
            answerable += part;
            const float before = (bend.point - route.listener).norm();
            const float after = (route.source - bend.point).norm();
            const Spectrum zone_squared =
                wavelength * wavelength.max(before * after / (before + after));
            spared += part / (1 + bend.width * bend.width / zone_squared);
        }
    }
    if (answerable == 0) {
        return diffracted_energy(route.length, distance);
    }
    const float detour = std::max(0.0F, route.length - distance);
    const Spectrum left = (detour - spared * std::min(1.0F, detour / answerable)).max(0);
    return (distance / (distance + left)).square() / (1 + left / half_energy_detour());
}

} // namespace atrium::sound
