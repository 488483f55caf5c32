#include "free_space.hpp"

#include <algorithm>

namespace atrium::sound::air {
namespace {

/// Metres. A gap counts for less within this distance of either end, so that the level does not
/// jump as the listener steps through it.
constexpr double fade_length = 0.5;

} // namespace

const std::vector<Waypoint::Link>& FreeSpace::links_of(Waypoint& waypoint) const
{
    if (!blocks_cracks_) {
        return graph_.links_of(waypoint);
    }
    if (!waypoint.links[1]) {
        std::vector<Waypoint::Link> links = graph_.links_of(waypoint);
        std::erase_if(links, [&](const auto& link) {
            return crosses_a_crack(waypoint.position, link.to->position);
        });
        waypoint.links[1] = std::move(links);
    }
    return *waypoint.links[1];
}

void FreeSpace::visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                           FunctionRef<void(const Corners&)> visit) const
{
    obstacles_.visit_near(triangle, ignored, visit);
    if (blocks_cracks_) {
        graph_.visit_gaps(triangle[0], triangle[2], crack_width, crack_width,
                          [&](const Gap& gap) { std::ranges::for_each(gap.triangles(), visit); });
    }
}

float FreeSpace::openness_of(const Route& route) const
{
    double openness = 1;
    double travelled = 0;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Point from = precise(route.point(i));
        const Point to = precise(route.point(i + 1));
        const double length = (to - from).norm();
        // Only a gap that is narrower than the narrowest so far can make a difference.
        const auto width = static_cast<float>(openness * open_width);
        graph_.visit_gaps(route.point(i), route.point(i + 1), width, 0, [&](const Gap& gap) {
            if (const auto share = gap.crossing(from, to)) {
                const double place = travelled + *share * length;
                const double fade =
                    std::clamp(std::min(place, route.length - place) / fade_length, 0.0, 1.0);
                // The power makes the fade linear in decibels, which is how it is heard.
                openness = std::min(openness, std::pow(gap.width() / open_width, fade));
            }
        });
        travelled += length;
    }
    return static_cast<float>(openness);
}

bool FreeSpace::crosses_a_crack(const Vec3& from, const Vec3& to) const
{
    bool crosses = false;
    graph_.visit_gaps(from, to, crack_width, 0, [&](const Gap& gap) {
        crosses = crosses || gap.crossing(precise(from), precise(to));
    });
    return crosses;
}

} // namespace atrium::sound::air
