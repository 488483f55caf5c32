#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "aperture_shape.hpp"
#include "rooms.hpp"
#include "visible_cell_search.hpp"

namespace atrium::rooms {

/// A gap that is too narrow for the cells to show, and the region that it leads to.
struct Slit {
    RegionId to;
    ApertureShape shape;
    /// The ends of its middle line.
    Point first;
    Point last;
};

/// Finds the slits in the walls of one room. It owns scratch space, so it belongs to one thread.
class SlitFinder {
public:
    explicit SlitFinder(const Rooms& rooms) : rooms_(rooms) {}

    /// Adds the gaps in and around a closed aperture, through which air leads from one of its
    /// regions to the other, unless they have been found already. A slit is no longer than the
    /// aperture that shows it, so a door should be searched before its wall.
    void search(const BorderPatch& patch, const ApertureShape& shape);

    [[nodiscard]] const std::vector<Slit>& slits() const { return slits_; }
    /// The boxes in which geometry has been looked at, and the bounds of all such cells.
    [[nodiscard]] const std::vector<Extent>& faces_read() const { return faces_read_; }
    [[nodiscard]] const Extent& cells_read() const { return cells_read_; }

private:
    /// A place in the plane of a Section.
    using Place = Eigen::Vector2d;

    /// A plane that cuts through a wall. Its x runs along the wall, its y into the wall, and its z
    /// along the slits that it shows.
    struct Section {
        Point origin;
        Eigen::Matrix3d axes;
        /// The wall's bounds in x and z.
        Eigen::AlignedBox2d wall;

        [[nodiscard]] Point to_lattice(const Place& place) const
        {
            return origin + axes.leftCols<2>() * place;
        }
    };
    /// Where a face meets the section.
    struct Edge {
        Place from;
        Place to;
        Eigen::AlignedBox2d bounds;
        const LatticeFace* face;
    };
    /// The shortest way from one edge to another.
    struct Gap {
        Place middle;
        /// A unit vector that leads through the gap.
        Place way;
        double width;
        std::array<const LatticeFace*, 2> sides;
    };

    void search_section(const BorderPatch& patch);
    /// Sets `edges_` to the cut through the faces near the wall.
    void cut_faces();
    /// Returns the gaps that no third edge narrows, the narrowest first.
    [[nodiscard]] std::vector<Gap> find_gaps();
    [[nodiscard]] bool is_clear(const Place& from, const Place& to) const;
    /// Whether a straight line leads from a gap to behind the wall's surface.
    [[nodiscard]] bool leads_into_the_wall(const Gap& gap) const;
    /// Returns the region that a straight line from a place leads into, roughly along `way`, or
    /// no_region if there is no such line.
    [[nodiscard]] RegionId region_toward(const Place& place, const Place& way);
    /// Follows a gap both ways out of the section. `way` leads through it to the region `to`.
    [[nodiscard]] Slit slit_of(const Gap& gap, const Place& way, RegionId to);

    const Rooms& rooms_;
    /// These hold the faces in the section, and those along a slit.
    FaceFinder faces_;
    FaceFinder faces_along_;
    toolkit::MatterFinder matter_;
    VisibleCellSearch cell_search_;
    Section section_;
    std::vector<Edge> edges_;
    std::vector<const Edge*> near_edges_;
    std::vector<Slit> slits_;
    std::vector<Extent> faces_read_;
    Extent cells_read_;
};

} // namespace atrium::rooms
