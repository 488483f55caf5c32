#pragma once

#include "air_moments.hpp"
#include "basins.hpp"
#include "chambers.hpp"

namespace atrium::rooms {

/// The part of one basin that lies in one brick.
struct BasinFragment {
    BasinId basin;
    /// Its greatest clearance, and a cell that has it.
    std::uint8_t peak = 0;
    Point peak_cell = Point::Zero();
    AirMoments moments{};
};

/// Where two of a brick's fragments touch; `from` and `to` are their indices. A link between two
/// bricks is counted in both. Every other link is therefore counted twice too, and the sums are
/// twice the true values.
struct BasinContact {
    std::uint16_t from;
    std::uint16_t to;
    /// Whether these links are cut by an `air` object, which forces a border between rooms.
    bool forced;
    /// Two measures of the greatest clearance that one can keep while crossing. `neck` is the
    /// saddle of the field, from cell to cell. `ridge` is interpolated between cells, and errs high
    /// beside a thin wall, whose very edge has no crossing.
    std::uint8_t neck = 0;
    std::uint8_t ridge = 0;
    std::int32_t links = 0;
    /// The sum of the links' directions. Its length is the opening's projected area.
    Eigen::Vector3i opening = Eigen::Vector3i::Zero();
    /// See VectorArea.
    double moment = 0;
    /// The height of the highest level links, and the sums of the directions of that row of links
    /// and of the row under it. In a plan, all the links are level, and at one height.
    float top = -infinity;
    Eigen::Vector3i top_row = Eigen::Vector3i::Zero();
    Eigen::Vector3i second_row = Eigen::Vector3i::Zero();
};

/// All that merging needs to know about a brick's basins, without its cells.
struct BasinSummary {
    /// First come the fragments of the brick's labels, in order. Then come those of the basins that
    /// only touch the brick, which have no cells. The gap above the brick, if any, is among them
    /// and has all of its cells.
    std::vector<BasinFragment> fragments;
    std::vector<BasinContact> contacts;
    /// The index of the gap's fragment, if there is a gap above the brick.
    std::size_t gap_fragment = 0;
    /// It is empty in a plan.
    Chambers chambers;
};

/// Computes the BasinSummary of a brick. It owns scratch space, so it belongs to one thread.
class BasinSummarizer {
public:
    BasinSummarizer(const BrickMap& map, const Lattice& lattice) : map_(map), lattice_(lattice) {}

    [[nodiscard]] BasinSummary find(const BrickEntry& entry);

private:
    /// What a link adds to the members of BasinContact that have the same names.
    struct Passage {
        bool forced;
        std::uint8_t neck;
        int ridge;
        /// The y of its cell.
        std::int64_t height;
        /// The cell that it leads from, in the brick. Only its place along the link counts.
        int cell;
    };
    /// Some links in one direction, and those of them that are at the greatest height.
    struct LinkCount {
        int all = 0;
        int at_top = 0;
        std::int64_t top = 0;

        void add(std::int64_t height)
        {
            if (all++ == 0 || height > top) {
                at_top = 0;
                top = height;
            }
            at_top += height == top ? 1 : 0;
        }
    };

    void sum_cells(const BrickEntry& entry);
    /// The same for a coarse brick.
    void sum_layers(const BrickEntry& entry);
    void sum_crossings(const Brick& brick);
    void add_gap(const BrickEntry& entry);
    void find_inner_contacts(int direction);
    void find_side_contacts(const BrickEntry& entry, int direction);
    void find_layer_contacts(const BrickEntry& entry, int direction);
    /// Adds links between two volumes of large air, each of them `weight` times.
    void add_large_contact(Label from, const BasinId& basin, int direction, const LinkCount& links,
                           int weight);
    /// Adds the link from `cell` to its contact `count` times, unless a wall cuts it. `to` is a
    /// fragment's index plus one, or no_air.
    void add_contact(int cell, int direction, Label to, int count);
    void record_contact(Label from, Label to, int direction, int count, const Passage& passage);
    /// Returns the index plus one of a basin's fragment, which is added if it is new.
    [[nodiscard]] Label label_of(const BasinId& basin);

    const BrickMap& map_;
    const Lattice& lattice_;
    BasinSummary summary_;
    /// The brick's first cell.
    Cell origin_ = Cell::Zero();
    PaddedField field_;
    PerCell<Label> labels_{};
    /// For each cell, a bit for each direction that a wall blocks.
    PerCell<std::uint8_t> walls_{};
    /// For each label, the indices of the contacts in which it is the lower label.
    std::vector<std::vector<std::uint32_t>> contacts_of_;
    /// The basins that touch within the brick.
    toolkit::DisjointSets joined_{0};
};

} // namespace atrium::rooms
