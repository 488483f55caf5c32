#pragma once

#include "free_space.hpp"

namespace atrium::air {

/// Pulls routes taut. Every change keeps a route free and makes it shorter.
class Tightener {
public:
    Tightener(const Medium& medium, const Ignored& ignored) : medium_(medium), ignored_(ignored) {}

    /// Until it is as short as it can get without jumping over anything, or `is_enough` after a
    /// round that gained so many metres. Sets its length.
    void tighten(Route& route, FunctionRef<bool(double gain)> is_enough);
    /// Moves its ends, and trusts the edges that it has. False if it is blocked.
    [[nodiscard]] bool follow(Route& route, const Vec3& listener, const Vec3& source);

private:
    /// Where an edge passes through a plane, in that plane's own axes too.
    struct Piercing {
        double x;
        double y;
        Point point;
        Point edge_start;
        Point edge_end;
        /// Grows from one side of a triangle to the other, as seen from its apex.
        double bearing = 0;
    };
    enum class Which : bool { loose_bends, all_bends };

    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to) const
    {
        return medium_.is_free(from, to, ignored_);
    }
    /// Drops each bend whose neighbours see each other, and wraps the others round what is between.
    void pull(Route& route, Which which);
    /// The bends that take the place of the middle one of three points; nothing if that fails.
    [[nodiscard]] std::optional<std::vector<Bend>> wrap(const std::array<Vec3, 3>& points);
    void find_hull(const std::array<Vec3, 3>& points, const Point& x, const Point& y);
    void measure_slack(Bend& bend, const Piercing& piercing) const;
    /// False if something was in the way, and the bends stayed.
    bool slide(Route& route);

    const Medium& medium_;
    Ignored ignored_;
    std::vector<Piercing> piercings_;
    std::vector<Piercing> hull_;
};

} // namespace atrium::air
