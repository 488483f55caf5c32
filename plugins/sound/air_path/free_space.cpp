#include "free_space.hpp"

#include <algorithm>

namespace atrium::sound::air {
namespace {

/// Metres. A gap counts for less within this distance of either end, so that the level does not
/// jump as the listener steps through it.
constexpr double fade_length = 0.5;
/// Metres. Under anything higher, such as a sky box, there is room to pass over what is below.
constexpr float highest_roof = 24;
/// Metres along a route. Gratings that are nearer together are the same fence, found twice.
constexpr double fence_spacing = 0.5;

/// The share of the energy that passes one fence after another.
double passed_by_all(std::vector<std::pair<double, double>>& fences)
{
    std::ranges::sort(fences);
    double passed = 1;
    for (auto next = fences.begin(); next != fences.end();) {
        auto [place, least] = *next;
        for (; next != fences.end() && next->first < place + fence_spacing; ++next) {
            least = std::min(least, next->second);
        }
        passed *= least;
    }
    return passed;
}

} // namespace

std::optional<Obstruction> FreeSpace::first_obstruction(const Vec3& from, const Vec3& to,
                                                        const Ignored& ignored) const
{
    std::optional<Obstruction> first;
    Vec3 end = to;
    if (const auto hit = obstacles_.first_hit(from, to, ignored)) {
        end = hit->point;
        first = {obstacles_.corners_of(*hit), (precise(end) - precise(from)).norm()};
    }
    if (!blocks_cracks_ || end == from) {
        return first;
    }
    const Point way = precise(end) - precise(from);
    graph_.visit_gaps(from, end, crack_width, 0, [&](const Gap& gap) {
        const auto share = gap.crossing(precise(from), precise(end));
        if (share && (!first || *share * way.norm() < first->distance)) {
            const Point within = precise(from) + way * *share - gap.start;
            const bool is_upper = within.dot(gap.across) / gap.across.squaredNorm() >
                                  within.dot(gap.along) / gap.along.squaredNorm();
            first = {gap.triangles()[is_upper ? 1 : 0], *share * way.norm()};
        }
    });
    return first;
}

bool FreeSpace::is_covered(const Vec3& point, const Ignored& ignored) const
{
    return !obstacles_.is_free(point, point + highest_roof * Vec3::UnitY(), ignored);
}

const std::vector<Waypoint::Link>* FreeSpace::links_of(Waypoint& waypoint) const
{
    const std::vector<Waypoint::Link>* all = graph_.links_of(waypoint);
    if (!blocks_cracks_ || all == nullptr) {
        return all;
    }
    if (!waypoint.links[1]) {
        std::vector<Waypoint::Link> links;
        for (const Waypoint::Link& link : *all) {
            const auto crosses = crosses_a_crack(waypoint.position, link.to->position);
            if (!crosses) {
                return nullptr;
            }
            if (!*crosses) {
                links.push_back(link);
            }
        }
        waypoint.links[1] = std::move(links);
    }
    return &*waypoint.links[1];
}

void FreeSpace::visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                           FunctionRef<void(const Corners&)> visit) const
{
    obstacles_.visit_near(triangle, 0, ignored, visit);
    if (blocks_cracks_) {
        graph_.visit_gaps(triangle[0], triangle[2], crack_width, crack_width,
                          [&](const Gap& gap) { std::ranges::for_each(gap.triangles(), visit); });
    }
}

bool FreeSpace::measure_openness(Route& route) const
{
    double narrowest = 1;
    // How far along the route each fence is, and what it lets through.
    std::vector<std::pair<double, double>> fences;
    double travelled = 0;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Point from = precise(route.point(i));
        const Point to = precise(route.point(i + 1));
        const double length = (to - from).norm();
        const auto narrow = [&](const Gap& gap) {
            if (const auto share = gap.crossing(from, to)) {
                const double place = travelled + *share * length;
                const double fade =
                    std::clamp(std::min(place, route.length - place) / fade_length, 0.0, 1.0);
                // The power makes the fade linear in decibels, which is how it is heard.
                const double passed = std::pow(gap.width() / open_width, fade);
                narrowest = std::min(narrowest, passed);
                if (gap.half_depth > 0) {
                    fences.emplace_back(place, passed);
                }
            }
        };
        if (!graph_.visit_gaps(route.point(i), route.point(i + 1), open_width, 0, narrow)) {
            return false;
        }
        travelled += length;
    }
    route.narrowest = static_cast<float>(narrowest);
    route.openness = static_cast<float>(std::min(narrowest, passed_by_all(fences)));
    return true;
}

std::optional<bool> FreeSpace::crosses_a_crack(const Vec3& from, const Vec3& to) const
{
    bool crosses = false;
    const bool is_complete = graph_.visit_gaps(from, to, crack_width, 0, [&](const Gap& gap) {
        crosses = crosses || gap.crossing(precise(from), precise(to));
    });
    return crosses || is_complete ? std::optional(crosses) : std::nullopt;
}

} // namespace atrium::sound::air
