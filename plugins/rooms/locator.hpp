#pragma once

#include <atrium/toolkit/matter.hpp>

#include "faces.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// Finds the region at a point, exactly: that of the nearest cell of air that the point can see.
/// It owns scratch space, so it belongs to one thread.
class Locator {
public:
    /// How the point is joined to the cell that gave its region, from worst to best.
    enum class Way : std::uint8_t {
        /// The point is in matter, or in a crack that has no cell in sight.
        none,
        /// Only a pocket is in sight. A sharp corner of a room can hold one, cut off on the lattice
        /// alone, so any room in sight is better.
        pocket,
        through_air_object,
        clear,
    };
    struct Answer {
        RegionId region;
        Way way;
    };

    [[nodiscard]] Answer locate(const Rooms& rooms, const Vec3& point);

private:
    struct Candidate {
        double squared_distance;
        Cell cell;
        RegionId region;
    };

    [[nodiscard]] Answer search_cells(const Rooms& rooms, const Point& from);
    /// Lists, nearest first, the cells of air up to `radius` cells from a point along each axis.
    void gather(const Rooms& rooms, const Point& point, int radius);
    [[nodiscard]] Way way_between(const Rooms& rooms, const Point& from, const Point& to);

    toolkit::MatterFinder matter_;
    /// The faces that have hidden a cell from this point, and so are likely to hide the next.
    std::vector<Face> blockers_;
    std::vector<Candidate> candidates_;
};

} // namespace atrium::rooms
