#pragma once

#include "rooms.hpp"
#include "voxelize/nearby_faces.hpp"

namespace atrium::rooms {

/// Finds the nearest cell of air that a point can see, by testing segments to the cells around it,
/// nearest first, in a cube that doubles in size. Lookups and wall probes use it to get from an
/// exact point onto the lattice. It owns scratch space, so it belongs to one thread.
class VisibleCellSearch {
public:
    /// What lies between the point and a cell, from worst to best.
    enum class Sightline : std::uint8_t {
        /// A face hides the cell.
        blocked,
        /// The cell is visible, but the caller would prefer any other visible cell.
        last_resort,
        through_air_object,
        clear,
    };
    struct FoundCell {
        Cell cell;
        Sightline sightline;
    };

    /// Of the cells of air up to `reach` cells away along each axis, returns the one with the best
    /// sightline, and of those the nearest. Returns nothing if all are in matter. `nearby` only
    /// makes it quicker.
    [[nodiscard]] std::optional<FoundCell>
    nearest_air(const Rooms& rooms, const Point& from, int reach,
                FunctionRef<bool(const Cell&)> is_last_resort, const NearbyFaces* nearby = nullptr);

private:
    struct Candidate {
        double squared_distance;
        Cell cell;
    };

    /// Lists the cells of air within `radius`, nearest first. A radius of 0 means the nearest cell
    /// alone.
    void gather(const Rooms& rooms, const Point& point, int radius);
    [[nodiscard]] Sightline sightline_between(const Rooms& rooms, const Point& from,
                                              const Point& to, const NearbyFaces* nearby);

    /// The faces that have hidden a cell from this point, and so are likely to hide the next.
    std::vector<LatticeFace> blockers_;
    std::vector<Candidate> candidates_;
};

} // namespace atrium::rooms
