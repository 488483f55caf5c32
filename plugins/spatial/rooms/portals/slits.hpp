#pragma once

#include "aperture_shape.hpp"
#include "rooms.hpp"
#include "visible_cell_search.hpp"

namespace atrium::rooms {

/// Finds the gaps beside doors that are ajar. It owns scratch space, so it belongs to one thread.
class SlitFinder {
public:
    explicit SlitFinder(const Rooms& rooms) : rooms_(rooms) {}

    /// Returns the upright gaps at the sides of a closed aperture, through which air leads from one
    /// of its regions to the other. There are none unless it has the shape of a door.
    [[nodiscard]] std::vector<ApertureShape> beside(const BorderPatch& patch,
                                                    const ApertureShape& shape);

    /// The boxes in which geometry has been looked at, and the bounds of all such cells.
    [[nodiscard]] const std::vector<Extent>& faces_read() const { return faces_read_; }
    [[nodiscard]] const Extent& cells_read() const { return cells_read_; }

private:
    /// Where a face meets a level plane.
    struct Edge {
        Point from;
        Point to;
    };
    /// The shortest way from one edge to another.
    struct Gap {
        Point middle;
        Point across;
        double width;
    };

    /// Sets `edges_` to a level cut through the faces around a point.
    void cut_around(const Point& point);
    /// Returns the gaps near a point that no third edge narrows, the narrowest first.
    [[nodiscard]] std::vector<Gap> gaps_near(const Point& point) const;
    /// Returns the region that a straight way from a point leads into, roughly along `way`, or
    /// no_region if there is no such way.
    [[nodiscard]] RegionId region_toward(const Point& point, const Point& way);
    /// Returns the rectangle of a gap, which runs up and down to a face, or for `half_height`.
    [[nodiscard]] ApertureShape shape_of(const Gap& gap, const Point& normal,
                                         double half_height) const;

    const Rooms& rooms_;
    FaceFinder faces_;
    VisibleCellSearch cell_search_;
    std::vector<Edge> edges_;
    std::vector<Extent> faces_read_;
    Extent cells_read_;
};

} // namespace atrium::rooms
