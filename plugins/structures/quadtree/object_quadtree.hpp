#pragma once

#include <array>

#include <atrium/toolkit/internal/node_pool.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>

#include "quadrants.hpp"

namespace atrium::quadtree {

/// The top level: a compressed quadtree of the objects' centres on the ground plan.
class ObjectQuadtree {
    /// Fixed-point x and z. The lowest bits hold the slot, so no two objects have one address.
    using Address = std::array<std::uint64_t, 2>;

    struct Cell {
        /// The extent on the plan of the objects in it, and their range of heights.
        Box bounds;
        Quadrants children = no_quadrants;
        /// A leaf's object. It is `none` in an inner cell.
        std::uint32_t slot = none;
        std::uint32_t parent = none;
        /// Every address in the cell equals this one, except in its lowest `level` bits.
        Address address{};
        int level = 0;
    };

public:
    /// The tree as of one build.
    struct View {
        Visit visit(const Probe& probe, FunctionRef<Visit(std::uint32_t slot)> visitor) const;
        Visit descend(const Cell& cell, const toolkit::ProbeTest& test,
                      FunctionRef<Visit(std::uint32_t)> visitor) const;

        toolkit::SnapshotArray<Cell>::Published cells;
        std::uint32_t root;
    };

    void insert(std::uint32_t slot, const Box& bounds);
    void move(std::uint32_t slot, const Box& bounds);
    void remove(std::uint32_t slot);

    [[nodiscard]] View publish();
    [[nodiscard]] std::size_t bytes() const { return cells_.bytes() + leaves_.bytes(); }
    void check_invariants() const;

private:
    [[nodiscard]] static Address address_of(std::uint32_t slot, const Box& bounds);
    /// The level of the smallest cell that holds both.
    [[nodiscard]] static int common_level(const Address& a, const Address& b);
    /// The cell's link to the child that covers an address. If `cell` is `none`, the link to the
    /// root.
    [[nodiscard]] std::uint32_t& child_link(std::uint32_t cell, const Address& address);
    [[nodiscard]] static unsigned quadrant_of(const Cell& cell, const Address& address);
    void set_child(std::uint32_t parent, std::uint32_t child);
    void refit(std::uint32_t cell);
    /// Returns how many cells the subtree has.
    [[nodiscard]] std::size_t check_subtree(std::uint32_t index, std::uint32_t parent) const;

    toolkit::NodePool<Cell> cells_;
    /// Each object's leaf.
    toolkit::SlotMap<std::uint32_t> leaves_;
    std::uint32_t root_ = none;
};

} // namespace atrium::quadtree
