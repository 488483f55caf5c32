#include "obstacle_width.hpp"

#include <algorithm>
#include <numbers>

#include <sound/diffraction.hpp>

#include "section_plane.hpp"

// Tells a post from the corner of a house, which look alike from a bend.
//
// The world is cut by the plane through the bend that is perpendicular to its edge. The obstacle's
// outline is grown from the cut nearest to the bend, by adding each cut that touches it. Its width
// is its diameter. The answer does not depend on the route's direction, so it stays right as the
// ends move, and is the same for the reversed route.
//
// Sound passes the other side only if there is room. So the width is scaled up as the distance to
// the next obstacle falls below half of it, and a door leaf is as wide as the wall that it shuts.

namespace atrium::sound::air {
namespace {

/// The most cuts in an outline. It bounds the cost on a scanned surface, which then counts as wide.
constexpr std::size_t max_outline_cuts = 128;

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

/// A cut that is not yet part of the outline.
struct LooseCut {
    Cut cut;
    /// To the outline, or at first to the bend.
    double squared_distance;
};

float width_at(Obstacles& obstacles, const Ignored& ignored, const Bend& bend)
{
    const Point along = precise(bend.edge).normalized();
    const Point x = along.unitOrthogonal();
    const SectionPlane plane(precise(bend.point), x, along.cross(x));
    // This triangle holds the circle of radius barrier_width.
    const auto corner = [&](double across, double up) -> Vec3 {
        return plane.point_at(Flat(across, up) * barrier_width).cast<float>();
    };
    std::vector<LooseCut> loose;
    obstacles.visit_near(
        {corner(-std::numbers::sqrt3, -1), corner(std::numbers::sqrt3, -1), corner(0, 2)}, 0,
        ignored, [&](const Corners& corners) {
            if (const auto cut = plane.cut(corners)) {
                loose.push_back({*cut, squared_distance_to(*cut, Flat::Zero())});
            }
        });
    // The structure decides how often a triangle is visited, and must not change the work.
    obstacles.add_work(40);

    const double touching = toolkit::clearance(bend.point);
    std::vector<Flat> outline;
    double diameter = 0;
    double room = infinity;
    while (!loose.empty()) {
        const auto nearest = std::ranges::min_element(loose, {}, &LooseCut::squared_distance);
        const double distance = std::sqrt(nearest->squared_distance);
        // A bend may have slid past the end of its edge, and then nothing is near.
        if (distance > (outline.empty() ? 4 * touching : touching)) {
            room = distance;
            break;
        }
        const Cut cut = nearest->cut;
        outline.insert(outline.end(), cut.begin(), cut.end());
        for (const Flat& point : outline) {
            diameter = std::max({diameter, (point - cut[0]).norm(), (point - cut[1]).norm()});
        }
        if (diameter >= barrier_width || outline.size() > 2 * max_outline_cuts) {
            return infinity;
        }
        std::erase_if(loose, [&](const LooseCut& each) { return each.cut == cut; });
        for (LooseCut& each : loose) {
            each.squared_distance =
                std::min(each.squared_distance, squared_distance_between(each.cut, cut));
        }
    }
    return diameter > 0 ? static_cast<float>(diameter * std::max(1.0, diameter / (2 * room)))
                        : infinity;
}

} // namespace

void measure_widths(Obstacles& obstacles, const Ignored& ignored, Route& route)
{
    for (Bend& bend : route.bends) {
        if (bend.width == 0 && !bend.edge.isZero()) {
            bend.width = width_at(obstacles, ignored, bend);
        }
    }
}

} // namespace atrium::sound::air
