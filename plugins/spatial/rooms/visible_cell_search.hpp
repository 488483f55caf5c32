#pragma once

#include "rooms.hpp"
#include "voxelize/faces.hpp"

namespace atrium::rooms {

/// Finds the nearest cell of air that a point can see. It owns scratch space, so it belongs to one
/// thread.
class VisibleCellSearch {
public:
    /// How the point is joined to a cell, from worst to best.
    enum class Sightline : std::uint8_t {
        /// It is hidden.
        blocked,
        /// It is in sight, but second rate.
        last_resort,
        through_air_object,
        clear,
    };
    struct FoundCell {
        Cell cell;
        Sightline sightline;
    };

    /// The best of those up to `reach` cells away along each axis, and of those the nearest.
    /// Nothing if all are matter.
    [[nodiscard]] std::optional<FoundCell>
    nearest_air(const Rooms& rooms, const Point& from, int reach,
                FunctionRef<bool(const Cell&)> is_last_resort);

private:
    struct Candidate {
        double squared_distance;
        Cell cell;
    };

    /// Lists the cells of air within `radius`, nearest first; for 0, the nearest cell if it is air.
    void gather(const Rooms& rooms, const Point& point, int radius);
    [[nodiscard]] Sightline sightline_between(const Rooms& rooms, const Point& from,
                                              const Point& to);

    /// The faces that have hidden a cell from this point, and so are likely to hide the next.
    std::vector<LatticeFace> blockers_;
    std::vector<Candidate> candidates_;
};

} // namespace atrium::rooms
