#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "free_space.hpp"

namespace atrium::sound::air {

/// The sum of a route's legs, in double precision.
[[nodiscard]] double length_of(const Route& route);

/// Returns how many metres each bend should move along its edge, within its slack, to make the
/// route shortest. It ignores obstacles. It is defined in bend_optimizer.cpp.
[[nodiscard]] std::vector<double> optimal_offsets(const Route& route);

/// Pulls routes tight round the real edges. See string_pulling.cpp.
class StringPuller {
public:
    StringPuller(const FreeSpace& space, const Ignored& ignored) : space_(space), ignored_(ignored)
    {
    }

    /// Does one round of pulling and sliding, which never jumps over an obstacle, and sets the
    /// route's length. Returns the metres gained.
    double shorten(Route& route);
    /// Moves a route to new ends, keeping the edges that it already lies on. Returns false if it is
    /// blocked.
    [[nodiscard]] bool follow(Route& route, const Vec3& listener, const Vec3& source);

private:
    /// Where a triangle's edge crosses the plane of a bend. `x` and `y` are in that plane's axes.
    struct EdgeCrossing {
        double x;
        double y;
        Point point;
        Point edge_start;
        Point edge_end;
        /// Orders the crossings from one side to the other, as seen from the bend.
        double bearing = 0;
    };
    enum class Which : bool { loose_bends, all_bends };

    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to) const
    {
        const auto is_an_end = [&](const Vec3& point) {
            return std::ranges::find(ends_, point) != ends_.end();
        };
        return space_.is_free(from, to, ignored_, {is_an_end(from), is_an_end(to)});
    }
    /// Drops each bend whose neighbours see each other, and wraps the others round what lies
    /// between those neighbours.
    void pull(Route& route, Which which);
    /// Returns the bends that replace the middle one of three points, or nothing if no free
    /// replacement was found.
    [[nodiscard]] std::optional<std::vector<Bend>> wrap(const std::array<Vec3, 3>& points);
    /// Sets `hull_` to the convex hull of the edges that cross the triangle of these points. `x`
    /// runs along the triangle's base, and `y` toward its apex.
    void find_hull(const std::array<Vec3, 3>& points, const Point& x, const Point& y);
    /// Puts a bend on the crossing's edge, and finds how far it can slide each way.
    void measure_slack(Bend& bend, const EdgeCrossing& crossing) const;
    /// Slides the bends along their edges. Returns false if an obstacle kept them where they were.
    bool optimize_bends(Route& route);

    const FreeSpace& space_;
    Ignored ignored_;
    /// The ends of the route in hand, where they are and where they were.
    std::array<Vec3, 4> ends_{};
    std::vector<EdgeCrossing> crossings_;
    std::vector<EdgeCrossing> hull_;
};

} // namespace atrium::sound::air
