#pragma once

#include "air_moments.hpp"
#include "basins.hpp"

namespace atrium::rooms {

/// One brick's share of a basin.
struct BasinFragment {
    BasinId basin;
    /// Its greatest clearance, and a cell that has it.
    std::uint8_t peak = 0;
    Point peak_cell = Point::Zero();
    AirMoments moments{};
};

/// Where two of a brick's pieces touch. A link between two bricks is in both, and one within a
/// brick counts twice, so that each counts twice in all.
struct BasinContact {
    std::uint16_t from;
    std::uint16_t to;
    /// Whether these links are cut by `air`.
    bool forced;
    /// The greatest clearance on the way across: from cell to cell, and along the ridge between
    /// them. The second errs high beside a thin wall, whose very edge has no crossing.
    std::uint8_t neck = 0;
    std::uint8_t ridge = 0;
    std::int32_t links = 0;
    /// The sum of their directions. Its length is the opening's area.
    Eigen::Vector3i opening = Eigen::Vector3i::Zero();
};

/// All that rooms need to know about a brick's basins, without its cells.
struct BasinSummary {
    /// One for each label; then, with no cells, the basins that only touch the brick. The gap above
    /// it, if any, is among them, with all of its cells.
    std::vector<BasinFragment> fragments;
    std::vector<BasinContact> contacts;
    std::size_t gap_fragment = 0;
};

/// It owns scratch space, so it belongs to one thread.
class BasinSummarizer {
public:
    BasinSummarizer(const BrickMap& map, const Lattice& lattice) : map_(map), lattice_(lattice) {}

    [[nodiscard]] BasinSummary find(const BrickEntry& entry);

private:
    void sum_cells(const BrickEntry& entry);
    void sum_crossings(const Brick& brick);
    void add_gap(const BrickEntry& entry);
    void find_inner_contacts(int direction);
    void find_side_contacts(const BrickEntry& entry, int direction);
    /// Notes the link from `cell`, unless a wall cuts it. `to` is a piece's index plus one.
    void add_contact(int cell, int direction, Label to, int count);
    [[nodiscard]] Label label_of(const BasinId& basin);

    const BrickMap& map_;
    const Lattice& lattice_;
    BasinSummary summary_;
    PaddedField field_;
    PerCell<Label> labels_{};
    /// For each cell, a bit for each direction that a wall blocks.
    PerCell<std::uint8_t> walls_{};
    /// For each label, the contacts in which it is the lower.
    std::vector<std::vector<std::uint32_t>> contacts_of_;
};

} // namespace atrium::rooms
