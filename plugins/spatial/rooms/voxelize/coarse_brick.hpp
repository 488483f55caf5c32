#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "large_air.hpp"
#include "links.hpp"

namespace atrium::rooms {

/// Voxelizes the bricks that hold only plain walls and large air. It owns scratch space, so it
/// belongs to one thread.
class CoarseBrickBuilder {
public:
    CoarseBrickBuilder(const Traversal& geometry, const Lattice& lattice, double cap)
        : geometry_(geometry), lattice_(lattice), large_(lattice, cap)
    {
    }

    /// Fills in all of `brick` but its crossings if it can be coarse, and otherwise sets only
    /// `examined`. `faces` are those within its reach.
    [[nodiscard]] bool build(const Cell& key, std::span<const LatticeFace> faces, Brick& brick);

    /// For the last brick, the cut links that stand for the others. They last until the next call.
    [[nodiscard]] std::span<const LinkCut> cuts() const { return cuts_; }

    /// In cells: how far beyond a brick's reach a face can decide whether it is coarse.
    [[nodiscard]] static Point range(const LargeAir& large);

private:
    /// Where a line enters or leaves a wall. Depths count from the brick's first cell.
    struct Hit {
        double depth;
        const LatticeFace* face;
    };
    /// What one line of cells meets in one wall.
    struct Line {
        Hit first{infinity, nullptr};
        Hit last{-infinity, nullptr};
        /// The sum of a hash of each face's material.
        std::uint32_t materials = 0;
        /// How many more solids it enters than it leaves: before each of the cells that are within
        /// half a brick of this one, and after them all.
        std::array<std::int8_t, 2 * brick_side + 1> entries{};
    };
    /// A face, and the range of depths that it has within the window.
    struct FaceSpan {
        double low;
        double high;
        const LatticeFace* face;
    };

    /// Whether a face within reach runs along the axis for more than a step, with air in front of
    /// it. That rules most bricks out cheaply, and keeps them from depending on distant faces.
    [[nodiscard]] bool has_bare_side(std::span<const LatticeFace> faces, int axis);
    [[nodiscard]] bool build_along(int axis, Brick& brick);
    [[nodiscard]] bool find_spans(const Extent& tube);
    void rasterize(const LatticeFace& face);
    /// Whether `lines_` show one wall with no hollow, door or window in it.
    [[nodiscard]] bool is_plain(bool closed) const;
    /// Whether one side of that wall has no step of over a few cells, and nothing that stands out
    /// beyond `limit`.
    [[nodiscard]] bool is_even(Hit Line::*side, double limit) const;
    /// Copies the wall from `lines_` to `walls_`.
    void keep_wall();
    /// Returns where a layer begins and ends on one of the brick's 256 lines. Layer 0 lies before
    /// the first wall.
    [[nodiscard]] std::pair<int, int> depths_of(int layer, int line) const;
    /// Whether a layer has cells, and they are air. Returns nothing if only some of them are.
    [[nodiscard]] std::optional<bool> holds_air(int layer);
    /// Labels the layers between the walls. Fails if one of them is partly matter.
    [[nodiscard]] bool fill(Brick& brick);
    /// Whether two lines meet some wall in different cells.
    [[nodiscard]] bool differ(int one, int other) const;
    void find_cut_exits(CoarseCells& coarse) const;

    /// Numbers the window's lines. The brick's own have columns and rows from 0 to 15.
    [[nodiscard]] int line_at(int column, int row) const
    {
        return (row + margin_[1]) * width_[0] + column + margin_[0];
    }
    /// Returns the number of walls before a cell of a line, or -1 if it is inside one.
    [[nodiscard]] int layer_at(int line, int depth) const;

    const Traversal& geometry_;
    const Lattice& lattice_;
    LargeAir large_;
    FaceFinder faces_;
    toolkit::MatterFinder matter_;

    Cell key_;
    int axis_ = 0;
    /// The window's margin and size in lines, along the two other axes.
    std::array<int, 2> margin_{};
    std::array<int, 2> width_{};
    std::vector<FaceSpan> spans_;
    std::vector<Line> lines_;
    /// For each wall and then each line, the first cell behind its first face and its last.
    std::vector<std::array<int, 2>> walls_;
    std::vector<LinkCut> cuts_;
    PerCell<Label> labels_{};
};

} // namespace atrium::rooms
