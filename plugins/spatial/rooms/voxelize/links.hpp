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
    /// The nearest that is not of `air`, or else the nearest.
    const LatticeFace* face;

    [[nodiscard]] bool meets_front() const
    {
        return (face->normal[direction / 2] < 0) == (direction % 2 == 1);
    }
};

/// The links between the centres of one brick's cells, and from them to its neighbours' cells.
/// Blocking links, and not cells, lets a sheet seal at any angle and take up no space.
class Links {
public:
    explicit Links(const Lattice& lattice) : lattice_(lattice) {}

    /// Starts afresh on a brick. `faces` must last as long as cuts() is used.
    void cut(const Cell& brick, std::span<const LatticeFace> faces);

    [[nodiscard]] std::span<const LinkCut> cuts() const { return cuts_; }
    /// How far the nearest cut is from a cell's centre; 1 if it has none.
    [[nodiscard]] float distance_to_cut(int cell) const { return distance_to_cut_[cell]; }

    /// Those within the brick that are not cut.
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

    /// Labels the linked groups of cells, and returns how many there are.
    Label label(PerCell<Label>& labels) const;

private:
    /// A face across the link that ends at position `link % 17` along line `link / 17`.
    struct LinkHit {
        int link;
        std::uint32_t face;
        double along;
    };

    void intersect(const Cell& origin, const LatticeFace& face, std::uint32_t index, int axis);
    void cut_link(std::span<const LinkHit> hits, std::span<const LatticeFace> faces, int axis);

    const Lattice& lattice_;
    std::vector<LinkHit> hits_;
    std::vector<LinkCut> cuts_;
    RowLinks inner_{};
    PerCell<float> distance_to_cut_{};
};

} // namespace atrium::rooms
