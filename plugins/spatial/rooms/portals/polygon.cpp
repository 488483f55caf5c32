#include "polygon.hpp"

#include <algorithm>

#include <atrium/toolkit/triangle_geometry.hpp>

namespace atrium::rooms {
namespace {

double turn(const Point& a, const Point& b)
{
    return a.x() * b.y() - a.y() * b.x();
}

Point flattened(const Point& point)
{
    return {point.x(), point.y(), 0};
}

} // namespace

Eigen::Matrix3d axes_about(const Point& normal, const Lattice& lattice)
{
    const Point up =
        lattice.flat() || std::abs(normal.y()) > 0.99 ? Point::UnitZ() : Point::UnitY();
    Eigen::Matrix3d axes;
    axes.col(0) = up.cross(normal).normalized();
    axes.col(1) = normal.cross(axes.col(0));
    axes.col(2) = normal;
    return axes;
}

Polygon convex_hull(std::vector<Point> points)
{
    std::ranges::sort(points, {}, [](const Point& p) { return std::pair(p.x(), p.y()); });
    Polygon hull;
    for (int half = 0; half < 2 && points.size() > 1; ++half) {
        const std::size_t start = hull.size();
        for (const Point& point : points) {
            while (hull.size() >= start + 2 &&
                   turn(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 0) {
                hull.pop_back();
            }
            hull.push_back(point);
        }
        hull.pop_back();
        std::ranges::reverse(points);
    }
    return hull.empty() ? points : hull;
}

Polygon bounding_rectangle(const Polygon& hull, double margin)
{
    Polygon best;
    double least = infinity;
    const auto consider = [&](const Point& along, double handicap) {
        const Point across(-along.y(), along.x(), 0);
        Eigen::AlignedBox2d box;
        for (const Point& point : hull) {
            box.extend(Eigen::Vector2d(along.dot(point), across.dot(point)));
        }
        const Eigen::Vector2d low = box.min().array() - margin;
        const Eigen::Vector2d high = box.max().array() + margin;
        if (const double area = (high - low).prod() * handicap; area < least) {
            least = area;
            best = {along * low.x() + across * low.y(), along * high.x() + across * low.y(),
                    along * high.x() + across * high.y(), along * low.x() + across * high.y()};
        }
    };
    // The smallest rectangle has a side along an edge of the hull. A turned one must be a tenth
    // smaller than the upright one to win, since cells make any outline ragged.
    consider(Point::UnitX(), 1);
    for (std::size_t i = 0; i < hull.size(); ++i) {
        if (const Point edge = flattened(hull[(i + 1) % hull.size()] - hull[i]); !edge.isZero()) {
            consider(edge.normalized(), 1.1);
        }
    }
    return best;
}

void clip(Polygon& polygon, const Point& normal, double offset)
{
    const toolkit::HalfSpace kept(-normal, offset);
    // Most calls cut nothing off, and then no new polygon need be allocated.
    if (std::ranges::any_of(polygon, [&](const Point& p) { return kept.signedDistance(p) < 0; })) {
        polygon = toolkit::clipped(polygon, kept);
    }
}

double area_of(const Polygon& polygon)
{
    double twice = 0;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        twice += turn(polygon[i], polygon[(i + 1) % polygon.size()]);
    }
    return twice / 2;
}

Point centroid_of(const Polygon& polygon)
{
    Point sum = Point::Zero();
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Point& next = polygon[(i + 1) % polygon.size()];
        sum += turn(polygon[i], next) * flattened(polygon[i] + next);
    }
    return sum / (6 * area_of(polygon));
}

Point nearest_to_axis(const Polygon& polygon)
{
    Point nearest = flattened(polygon.front());
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Point from = flattened(polygon[i]);
        const Point edge = flattened(polygon[(i + 1) % polygon.size()]) - from;
        const double share = -from.dot(edge) / std::max(edge.squaredNorm(), 1e-18);
        const Point point = from + edge * std::clamp(share, 0.0, 1.0);
        if (point.squaredNorm() < nearest.squaredNorm()) {
            nearest = point;
        }
    }
    return nearest;
}

} // namespace atrium::rooms
