#include "free_space.hpp"

#include <algorithm>

namespace atrium::air {
namespace {

/// A gap counts for less within this distance of an end, so that stepping through it is smooth.
constexpr double fade_length = 0.5;

} // namespace

const std::vector<Waypoint::Link>& Medium::links_of(Waypoint& waypoint) const
{
    if (!shuts_cracks_) {
        return cells_.links_of(waypoint);
    }
    if (!waypoint.links[1]) {
        std::vector<Waypoint::Link> links = cells_.links_of(waypoint);
        std::erase_if(links, [&](const auto& link) {
            return crosses_a_crack(waypoint.position, link.to->position);
        });
        waypoint.links[1] = std::move(links);
    }
    return *waypoint.links[1];
}

void Medium::visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                        FunctionRef<void(const Corners&)> visit) const
{
    space_.visit_near(triangle, ignored, visit);
    if (shuts_cracks_) {
        cells_.visit_gates(
            triangle[0], triangle[2], crack_width, crack_width,
            [&](const Gate& gate) { std::ranges::for_each(gate.triangles(), visit); });
    }
}

float Medium::openness_of(const Route& route) const
{
    double openness = 1;
    double travelled = 0;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Point from = precise(route.point(i));
        const Point to = precise(route.point(i + 1));
        const double length = (to - from).norm();
        // Only a narrower gate can make a difference.
        const auto width = static_cast<float>(openness * open_width);
        cells_.visit_gates(route.point(i), route.point(i + 1), width, 0, [&](const Gate& gate) {
            if (const auto share = gate.crossing(from, to)) {
                const double place = travelled + *share * length;
                const double fade =
                    std::clamp(std::min(place, route.length - place) / fade_length, 0.0, 1.0);
                // In decibels, which is how it is heard.
                openness = std::min(openness, std::pow(gate.width() / open_width, fade));
            }
        });
        travelled += length;
    }
    return static_cast<float>(openness);
}

bool Medium::crosses_a_crack(const Vec3& from, const Vec3& to) const
{
    bool crosses = false;
    cells_.visit_gates(from, to, crack_width, 0, [&](const Gate& gate) {
        crosses = crosses || gate.crossing(precise(from), precise(to));
    });
    return crosses;
}

} // namespace atrium::air
