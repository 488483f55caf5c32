#pragma once

#include <span>
#include <vector>

#include "brick.hpp"
#include "components.hpp"
#include "faces.hpp"

namespace atrium::rooms {

/// One end of a link that a face crosses.
struct LinkCut {
    int cell;
    int direction;
    /// From the cell's centre, in cells.
    double distance;
    /// The nearest face that is not of `air`, or the nearest of all if every one is.
    const LatticeFace* face;

    [[nodiscard]] bool meets_front() const
    {
        return (face->normal[direction / 2] < 0) == (direction % 2 == 1);
    }
};

/// Finds which links of one brick are cut by faces, including the links that lead to its
/// neighbours. It owns scratch space, so it belongs to one thread.
class Links {
public:
    explicit Links(const Lattice& lattice) : lattice_(lattice) {}

    /// Cuts the links of a brick, and forgets the last brick. `faces` must stay alive for as long
    /// as cuts() is used.
    void cut(const Cell& brick, std::span<const LatticeFace> faces);

    [[nodiscard]] std::span<const LinkCut> cuts() const { return cuts_; }
    /// In cells: how far the nearest cut is from a cell's centre, or 1 if none of its links is cut.
    [[nodiscard]] float distance_to_cut(int cell) const { return distance_to_cut_[cell]; }

    /// The uncut links that have both ends in this brick.
    [[nodiscard]] const RowLinks& inner() const { return inner_; }

    /// Visits the cells of this brick to which `cell` has an uncut link.
    template <class Visitor>
    void for_each_linked(int cell, const Visitor& visit) const
    {
        for (int direction = 0; direction < direction_count; ++direction) {
            const int other = cell + index_step[direction];
            const int lower = std::min(cell, other);
            if (!leaves_brick(cell, direction) &&
                (inner_[direction / 2][lower / brick_side] >> lower % brick_side & 1) != 0) {
                visit(other);
            }
        }
    }

    /// Labels the connected components that the uncut links form, and returns how many there are.
    Label label(PerCell<Label>& labels) const;

private:
    /// One face's intersection with a link. A line of 16 cells has 17 links, so this is the link
    /// that ends at position `link % 17` on line `link / 17`. `along` runs from 0 to 1.
    struct LinkHit {
        int link;
        std::uint32_t face;
        double along;
    };

    void intersect(const Cell& origin, const LatticeFace& face, std::uint32_t index, int axis);
    /// Sorts `hits_` by link, and along each link.
    void sort_hits();
    void cut_link(std::span<const LinkHit> hits, std::span<const LatticeFace> faces, int axis);

    const Lattice& lattice_;
    std::vector<LinkHit> hits_;
    std::vector<LinkHit> unsorted_;
    std::vector<LinkCut> cuts_;
    RowLinks inner_{};
    PerCell<float> distance_to_cut_{};
};

} // namespace atrium::rooms
