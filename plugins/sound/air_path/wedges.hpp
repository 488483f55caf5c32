#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "section_plane.hpp"

namespace atrium::sound::air {

/// The part within a cell of an edge that has more than half a turn of empty space around it.
struct Wedge {
    /// Its origin is one end, and its normal runs along the edge. `x` lies across one face, and `y`
    /// points from that face into the empty space.
    SectionPlane plane;
    double length;
    /// The length of the whole edge, in the cell or not.
    double whole_length;
    /// The angle of the empty space, in radians.
    double angle;
};

/// Gives the wedges in a box one at a time, the longest and sharpest first. See wedges.cpp.
class WedgeQueue {
public:
    /// `facets` must outlive it. Its work is charged to `obstacles`.
    WedgeQueue(Obstacles& obstacles, const Box& box, std::span<const Facet> facets);

    [[nodiscard]] std::optional<Wedge> pop();

private:
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    /// The side of a facet from one of its corners to the next.
    struct Side {
        std::uint32_t facet;
        std::uint32_t corner;
        /// The next side with the same two ends.
        std::uint32_t twin;
    };
    struct Candidate {
        float importance;
        /// The first of its sides.
        std::uint32_t side;
        /// The part that lies within the box, from 0 to 1 along that side.
        float enter;
        float exit;

        friend bool operator<(const Candidate& a, const Candidate& b)
        {
            return a.importance != b.importance ? a.importance < b.importance : a.side > b.side;
        }
    };

    /// Fills `sides_`, and returns the first side of each edge.
    std::vector<std::uint32_t> group_sides(const Box& box);
    /// The side's start for 0, its end for 1, and the facet's third corner for 2.
    [[nodiscard]] const Vec3& corner(const Side& side, std::uint32_t offset) const
    {
        return facets_[side.facet].corners[(side.corner + offset) % 3];
    }
    /// From 0 for an edge that is flat or concave, to 1 for one that folds by a right angle or
    /// more.
    [[nodiscard]] float sharpness(const Side& side) const;
    [[nodiscard]] std::optional<Wedge> wedge_of(const Candidate& candidate) const;

    Obstacles& obstacles_;
    std::span<const Facet> facets_;
    std::vector<Side> sides_;
    /// A binary heap.
    std::vector<Candidate> candidates_;
};

} // namespace atrium::sound::air
