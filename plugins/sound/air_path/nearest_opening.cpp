#include "nearest_opening.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

namespace atrium::sound::air {
namespace {

/// Openings are sought at this many points of a spiral. Each lies farther out than the last by this
/// factor, from 5 mm to 0.4 m, which suits a wire mesh as well as a portcullis.
constexpr int spiral_points = 48;
constexpr double spiral_start = 0.005;
constexpr double spiral_growth = 1.1;
/// Metres. A smaller gain is not worth pulling another route tight for.
constexpr float least_shortening = 0.001F;

/// Tries to replace the bends among a grating's bars, round the leg that crosses it.
std::optional<Route> hop(const FreeSpace& space, const Ignored& ignored, const Route& route,
                         std::size_t leg, const Gap& gap)
{
    Point normal = gap.along.cross(gap.across).normalized();
    const auto height = [&](std::size_t i) {
        return normal.dot(precise(route.point(i)) - gap.start);
    };
    normal *= height(leg) < height(leg + 1) ? 1 : -1;
    // Cross-bars may lie before or behind the others, so there is room for a layer on each side.
    const double depth = 3 * gap.half_depth;
    std::size_t before = leg;
    std::size_t after = leg + 1;
    while (before > 0 && std::abs(height(before)) < depth) {
        --before;
    }
    while (after <= route.bends.size() && std::abs(height(after)) < depth) {
        ++after;
    }
    if (after == before + 1 || height(before) >= 0 || height(after) <= 0) {
        return std::nullopt;
    }
    const Vec3& from = route.point(before);
    const Vec3& to = route.point(after);
    const Point way = precise(to) - precise(from);
    const Point aim = precise(from) + way * (height(before) / (height(before) - height(after)));

    Route hopped = route;
    hopped.bends.erase(hopped.bends.begin() + static_cast<std::ptrdiff_t>(before),
                       hopped.bends.begin() + static_cast<std::ptrdiff_t>(after - 1));
    hopped.bends.insert(hopped.bends.begin() + static_cast<std::ptrdiff_t>(before), 2, Bend{});
    Vec3& front = hopped.bends[before].point;
    Vec3& back = hopped.bends[before + 1].point;
    for (int i = 0; i < spiral_points; ++i) {
        const double angle = 2 * std::numbers::pi * std::numbers::phi * i;
        const Point centre = aim + (gap.along.normalized() * std::cos(angle) +
                                    gap.across.normalized() * std::sin(angle)) *
                                       spiral_start * std::pow(spiral_growth, i);
        front = back = centre.cast<float>();
        hopped.measure_length();
        if (hopped.length > route.length - least_shortening) {
            continue;
        }
        front = (centre - normal * depth).cast<float>();
        back = (centre + normal * depth).cast<float>();
        if (space.is_free(front, back, ignored) && space.is_free(from, front, ignored) &&
            space.is_free(back, to, ignored)) {
            hopped.measure_length();
            return hopped;
        }
    }
    return std::nullopt;
}

} // namespace

void add_nearest_opening(const FreeSpace& space, const Ignored& ignored, const Route& route,
                         std::vector<Route>& candidates)
{
    if (route.openness == 1 || route.bends.empty()) {
        return;
    }
    for (std::size_t leg = 0; leg <= route.bends.size(); ++leg) {
        const Vec3& from = route.point(leg);
        const Vec3& to = route.point(leg + 1);
        std::optional<Gap> grating;
        space.graph().visit_gaps(from, to, open_width, 0, [&](const Gap& gap) {
            if (gap.half_depth > 0 && gap.crossing(precise(from), precise(to))) {
                grating = gap;
            }
        });
        if (auto hopped = grating ? hop(space, ignored, route, leg, *grating) : std::nullopt) {
            candidates.push_back(std::move(*hopped));
            return;
        }
    }
}

} // namespace atrium::sound::air
