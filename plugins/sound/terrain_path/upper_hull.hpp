#pragma once

#include <span>
#include <vector>

namespace atrium::sound::terrain {

/// The upper convex hull of points in a vertical plane, built one point at a time. Its corners are
/// always in strictly increasing order of `along`, and the first and last stay at the two ends.
class UpperHull {
public:
    struct Point {
        /// Horizontal metres from the first end.
        double along;
        double y;
    };

    /// Starts again as a straight line. `last.along` must be positive.
    void reset(double first_y, const Point& last) { points_ = {{0, first_y}, last}; }

    /// The hull's height. Beyond an end, it is the height of that end.
    [[nodiscard]] double height(double along) const;
    /// Adds a point, which must not lie beyond either end. Returns whether it lay above the hull.
    bool raise(const Point& point);

    /// Drops the corners whose removal lowers the hull by less than `tolerance` metres. This is the
    /// Douglas-Peucker algorithm.
    void simplify(double tolerance);

    [[nodiscard]] std::span<const Point> points() const { return points_; }

private:
    std::vector<Point> points_;
};

} // namespace atrium::sound::terrain
