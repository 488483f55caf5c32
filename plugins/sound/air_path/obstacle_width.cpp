#include "obstacle_width.hpp"

#include <algorithm>
#include <numbers>
#include <span>
#include <tuple>
#include <vector>

#include <sound/diffraction.hpp>

#include "section_plane.hpp"

// Tells a post from the corner of a house, which look alike from a bend.
//
// The world is cut by the plane through the bend that is perpendicular to its edge. The obstacle's
// outline is grown from the cuts beside the bend, by adding each cut that touches it. Its width
// is its diameter. The answer does not depend on the route's direction, so it stays right as the
// ends move, and is the same for the reversed route.
//
// Sound passes the other side only if there is room. So the width is scaled up as the distance to
// the next obstacle falls below half of it, and a door leaf is as wide as the wall that it shuts.

namespace atrium::sound::air {
namespace {

/// Metres round the bend in which the world is cut first. That is enough for a bar, and for a wall
/// whose faces are large. Only other obstacles need a wider cut, which costs far more in clutter.
constexpr double first_radius = 0.12;
/// Among more cuts than this, an obstacle counts as wide. It bounds the cost in fine meshes.
constexpr std::size_t max_cuts = 256;
/// So many comparisons of two cuts' boxes cost as much as one ray.
constexpr std::size_t comparisons_per_ray = 40;

double squared_distance_to(const Cut& cut, const Flat& point)
{
    const Flat way = cut[1] - cut[0];
    const double share = way.dot(point - cut[0]) / std::max(way.squaredNorm(), 1e-30);
    return (cut[0] + way * std::clamp(share, 0.0, 1.0) - point).squaredNorm();
}

double squared_distance_between(const Cut& a, const Cut& b)
{
    const auto straddles = [](const Cut& line, const Cut& other) {
        const Flat normal(line[0].y() - line[1].y(), line[1].x() - line[0].x());
        return normal.dot(other[0] - line[0]) * normal.dot(other[1] - line[0]) < 0;
    };
    return straddles(a, b) && straddles(b, a)
               ? 0
               : std::min({squared_distance_to(a, b[0]), squared_distance_to(a, b[1]),
                           squared_distance_to(b, a[0]), squared_distance_to(b, a[1])});
}

struct BoxedCut {
    Cut cut;
    Eigen::AlignedBox2d bounds;
};

/// The cuts that come within `radius` of a plane's origin.
std::vector<BoxedCut> cuts_near(Obstacles& obstacles, const Ignored& ignored,
                                const SectionPlane& plane, double radius)
{
    // This triangle holds the circle.
    const auto corner = [&](double across, double up) -> Vec3 {
        return plane.point_at(Flat(across, up) * radius).cast<float>();
    };
    std::vector<BoxedCut> cuts;
    cuts.reserve(32);
    std::uint64_t visited = 0;
    const auto note = [&](const Corners& corners) {
        ++visited;
        const auto cut = plane.cut(corners);
        if (cut && squared_distance_to(*cut, Flat::Zero()) <= radius * radius) {
            cuts.push_back({*cut, Eigen::AlignedBox2d((*cut)[0]).extend((*cut)[1])});
        }
    };
    obstacles.visit_near(
        {corner(-std::numbers::sqrt3, -1), corner(std::numbers::sqrt3, -1), corner(0, 2)}, 0,
        ignored, note);
    obstacles.add_work(15 + visited);
    // Some structures visit a triangle several times, which must not change the answer.
    if (cuts.size() > max_cuts) {
        const auto ends = [](const BoxedCut& each) {
            return std::tie(each.cut[0].x(), each.cut[0].y(), each.cut[1].x(), each.cut[1].y());
        };
        std::ranges::sort(cuts, {}, ends);
        cuts.erase(std::ranges::unique(cuts, {}, ends).begin(), cuts.end());
    }
    return cuts;
}

struct CrossSection {
    double diameter = 0;
    /// From the bend to its farthest point.
    double reach = 0;
    /// To the nearest cut that is not part of it, but no more than half the diameter.
    double room = 0;
};

/// Measures the cuts that are joined to the bend's edge. It stops once they are as wide as a
/// barrier.
CrossSection cross_section_among(Obstacles& obstacles, std::vector<BoxedCut> cuts, double touching)
{
    // The extents are taken in eight directions, which gives the diameter to 2%.
    using Extents = Eigen::Array<double, 8, 1>;
    static const Extents angles = Extents::LinSpaced(0, 7) * std::numbers::pi / 8;
    static const Extents cosines = angles.cos();
    static const Extents sines = angles.sin();
    Extents least = Extents::Constant(infinity);
    Extents most = -least;

    // Cuts before `loose` are joined. A bend may have slid past the end of its edge, and then
    // there are none.
    auto loose = std::partition(cuts.begin(), cuts.end(), [&](const BoxedCut& each) {
        return squared_distance_to(each.cut, Flat::Zero()) <= 4 * touching * touching;
    });
    CrossSection found;
    for (auto next = cuts.begin(); next != loose; ++next) {
        for (const Flat& end : next->cut) {
            const Extents extents = cosines * end.x() + sines * end.y();
            least = least.min(extents);
            most = most.max(extents);
            found.reach = std::max(found.reach, end.norm());
        }
        found.diameter = (most - least).maxCoeff();
        if (found.diameter >= barrier_width) {
            return found;
        }
        obstacles.add_work(1 + 2 * (cuts.end() - loose) / comparisons_per_ray);
        loose = std::partition(loose, cuts.end(), [&](const BoxedCut& each) {
            return each.bounds.squaredExteriorDistance(next->bounds) <= touching * touching &&
                   squared_distance_between(each.cut, next->cut) <= touching * touching;
        });
    }
    double squared_room = found.diameter * found.diameter / 4;
    for (const BoxedCut& own : std::span(cuts.begin(), loose)) {
        for (const BoxedCut& other : std::span(loose, cuts.end())) {
            if (own.bounds.squaredExteriorDistance(other.bounds) < squared_room) {
                squared_room = std::min(squared_room, squared_distance_between(own.cut, other.cut));
            }
        }
    }
    found.room = std::sqrt(squared_room);
    return found;
}

float width_at(Obstacles& obstacles, const Ignored& ignored, const Bend& bend)
{
    const Point along = precise(bend.edge).normalized();
    const Point x = along.unitOrthogonal();
    const SectionPlane plane(precise(bend.point), x, along.cross(x));
    for (double radius = first_radius;;) {
        std::vector<BoxedCut> cuts = cuts_near(obstacles, ignored, plane, radius);
        if (cuts.size() > max_cuts) {
            return infinity;
        }
        const auto [diameter, reach, room] =
            cross_section_among(obstacles, std::move(cuts), toolkit::clearance(bend.point));
        if (diameter == 0 || diameter >= barrier_width) {
            return infinity;
        }
        if (reach + room <= radius) {
            return static_cast<float>(diameter * diameter / (2 * room));
        }
        radius = std::max(2 * radius, reach + diameter / 2);
    }
}

} // namespace

bool measure_widths(Obstacles& obstacles, const Ignored& ignored, Route& route)
{
    constexpr std::uint64_t work_per_call = 1500;
    const std::uint64_t deadline = obstacles.work() + work_per_call;
    for (Bend& bend : route.bends) {
        if (bend.width == 0 && !bend.edge.isZero()) {
            if (obstacles.work() >= deadline) {
                return false;
            }
            bend.width = width_at(obstacles, ignored, bend);
        }
    }
    return true;
}

} // namespace atrium::sound::air
