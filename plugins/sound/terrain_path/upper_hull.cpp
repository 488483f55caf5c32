#include "upper_hull.hpp"

#include <algorithm>
#include <functional>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::terrain {
namespace {

using Corner = UpperHull::Point;

double height_between(const Corner& a, const Corner& b, double along)
{
    return a.y + (b.y - a.y) * (along - a.along) / (b.along - a.along);
}

double rise_over(const Corner& a, const Corner& b, const Corner& corner)
{
    return corner.y - height_between(a, b, corner.along);
}

/// Copies the significant corners after the first to `kept`, and returns the end of the copy.
Corner* keep_significant(std::span<const Corner> corners, double tolerance, Corner* kept)
{
    const auto rise = [&](const Corner& each) {
        return rise_over(corners.front(), corners.back(), each);
    };
    const auto top = std::ranges::max_element(corners, {}, rise);
    if (rise(*top) <= tolerance) {
        *kept = corners.back();
        return kept + 1;
    }
    return keep_significant({top, corners.end()}, tolerance,
                            keep_significant({corners.begin(), top + 1}, tolerance, kept));
}

} // namespace

double UpperHull::height(double along) const
{
    const auto next = std::ranges::upper_bound(points_, along, {}, &Point::along);
    if (next == points_.begin() || next == points_.end()) {
        return next == points_.begin() ? points_.front().y : points_.back().y;
    }
    return height_between(next[-1], *next, along);
}

bool UpperHull::raise(const Point& point)
{
    if (point.y <= height(point.along)) {
        return false;
    }
    auto place = std::ranges::lower_bound(points_, point.along, {}, &Point::along);
    ATRIUM_ASSERT(point.along >= 0 && place != points_.end());
    if (place->along == point.along) {
        *place = point;
    } else {
        place = points_.insert(place, point);
    }
    // Remove the corners on each side that the new one has put under the hull.
    auto after = place + 1;
    while (points_.end() - after > 1 && rise_over(point, after[1], *after) <= 0) {
        ++after;
    }
    place = points_.erase(place + 1, after) - 1;
    auto first = place;
    while (first - points_.begin() > 1 && rise_over(first[-2], point, first[-1]) <= 0) {
        --first;
    }
    points_.erase(first, place);
    return true;
}

void UpperHull::simplify(double tolerance)
{
    ATRIUM_ASSERT(std::ranges::adjacent_find(points_, std::greater_equal(), &Point::along) ==
                  points_.end());
    points_.resize(keep_significant(points_, tolerance, points_.data() + 1) - points_.data());
}

} // namespace atrium::sound::terrain
