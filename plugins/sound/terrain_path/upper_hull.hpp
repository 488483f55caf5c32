#pragma once

#include <span>
#include <vector>

namespace atrium::terrain {

/// The upper convex hull of points in a vertical plane, between two ends.
class Skyline {
public:
    struct Point {
        /// Level metres from the first end.
        double along;
        double y;
    };

    /// Begins as a straight line. `last.along` must be above 0.
    void reset(double first_y, const Point& last) { points_ = {{0, first_y}, last}; }

    /// Beyond its ends, it is as high as they are.
    [[nodiscard]] double height(double along) const;
    /// Returns whether the point lay above it. It must lie between the ends, or at one.
    bool raise(const Point& point);

    /// Drops the corners without which it would sink by less than this.
    void simplify(double tolerance);

    [[nodiscard]] std::span<const Point> points() const { return points_; }

private:
    std::vector<Point> points_;
};

} // namespace atrium::terrain
