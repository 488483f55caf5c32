#pragma once

#include "voxelize/faces.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// Finds the nearest cell of air that a point can see. It owns scratch space, so it belongs to one
/// thread.
class Sight {
public:
    /// How the point is joined to a cell, from worst to best.
    enum class Way : std::uint8_t {
        /// It is hidden.
        none,
        /// It is in sight, but second rate.
        poor,
        through_air_object,
        clear,
    };
    struct Sighting {
        Cell cell;
        Way way;
    };

    /// The best of those up to `reach` cells away along each axis, and of those the nearest.
    /// Nothing if all are matter.
    [[nodiscard]] std::optional<Sighting> nearest_air(const Rooms& rooms, const Point& from,
                                                      int reach,
                                                      FunctionRef<bool(const Cell&)> is_poor);

private:
    struct Candidate {
        double squared_distance;
        Cell cell;
    };

    /// Lists the cells of air within `radius`, nearest first; for 0, the nearest cell if it is air.
    void gather(const Rooms& rooms, const Point& point, int radius);
    [[nodiscard]] Way way_between(const Rooms& rooms, const Point& from, const Point& to);

    /// The faces that have hidden a cell from this point, and so are likely to hide the next.
    std::vector<Face> blockers_;
    std::vector<Candidate> candidates_;
};

} // namespace atrium::rooms
