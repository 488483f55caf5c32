#pragma once

#include <vector>

#include <atrium/toolkit/internal/nearest_first.hpp>
#include <atrium/toolkit/internal/node_pool.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>

namespace atrium::octree {

/// The top level, over object slots.
class LooseOctree {
    static constexpr std::uint32_t none = 0xFFFFFFFF;
    /// Bits 0, 1 and 2 of an octant's number choose the high side in x, y and z.
    static constexpr unsigned octant_count = 8;

    struct Cell {
        /// The part of its loose bounds that objects have ever been in, here or below.
        Box occupied;
        std::uint32_t first_entry = none;
        std::array<std::uint32_t, octant_count> children{none, none, none, none,
                                                         none, none, none, none};
    };

    /// An object, as a link in its cell's list. An unused slot has empty bounds.
    struct Entry {
        Box bounds;
        std::uint32_t next = none;
    };

public:
    /// The tree as of one build.
    class View : public toolkit::ObjectSearches<View> {
    public:
        View(toolkit::SnapshotArray<Cell>::Published cells,
             toolkit::SnapshotArray<Entry>::Published entries, std::uint32_t root)
            : cells_(std::move(cells)), entries_(std::move(entries)), root_(root)
        {
        }

        [[nodiscard]] std::uint32_t root() const { return root_ == none ? no_child : root_; }

        /// Offers both the objects in a cell and the cells below it.
        template <class Offer>
        void for_each_child(std::uint32_t cell, const Offer& offer) const
        {
            const Cell& current = (*cells_)[cell];
            for (auto slot = current.first_entry; slot != none; slot = (*entries_)[slot].next) {
                offer((*entries_)[slot].bounds, slot | object_bit);
            }
            for (const std::uint32_t child : current.children) {
                if (child != none) {
                    offer((*cells_)[child].occupied, child);
                }
            }
        }

    private:
        toolkit::SnapshotArray<Cell>::Published cells_;
        toolkit::SnapshotArray<Entry>::Published entries_;
        std::uint32_t root_;
    };

    void insert(std::uint32_t slot, const Box& bounds);
    /// Returns whether the object went to another cell.
    bool move(std::uint32_t slot, const Box& bounds);
    void remove(std::uint32_t slot);

    [[nodiscard]] View publish();
    [[nodiscard]] std::size_t bytes() const;
    void check_invariants() const;

private:
    /// A cell's centre and half width. The width is a power of two, so the arithmetic on them is
    /// exact.
    struct CellCube {
        Eigen::Vector3d centre;
        double half = 0;

        [[nodiscard]] Box loose_bounds() const;
        [[nodiscard]] unsigned octant_of(const Eigen::Vector3d& point) const;
        [[nodiscard]] CellCube child(unsigned octant) const;
    };
    /// What only the writer needs to know of a cell.
    struct CellState {
        CellCube cube;
        /// Twice as wide as the cell.
        Box loose_bounds;
        std::uint32_t parent = none;
        /// How many objects are in this cell and below it.
        std::uint32_t population = 0;
        /// Until a cell is split, its objects stay in it even if they would fit a child.
        bool is_split = false;
    };
    struct EntryState {
        std::uint32_t cell = none;
        std::uint32_t previous = none;
    };

    [[nodiscard]] std::uint32_t add_cell(const CellCube& cube, std::uint32_t parent);
    void grow_to_hold(const Box& bounds);
    /// The octant of a split cell that an object belongs in, or `none` if it stays in the cell.
    [[nodiscard]] std::uint32_t octant_for(std::uint32_t cell, const Box& bounds) const;
    /// Puts an object in or below a cell whose population counts it already.
    void insert_below(std::uint32_t slot, std::uint32_t cell);
    /// Extends the occupied boxes of a cell and of those above it.
    void occupy(std::uint32_t cell, const Box& bounds);
    void split(std::uint32_t cell);
    /// After an object has left a cell, merges the highest subtree above it that has few objects
    /// left.
    void merge_emptied(std::uint32_t cell);
    void merge_into(std::uint32_t target, std::uint32_t cell);
    void free_cell(std::uint32_t cell);
    void shrink_root();
    /// Inserts every object again, into a new pool of cells.
    void rebuild();
    void link(std::uint32_t slot, std::uint32_t cell);
    void unlink(std::uint32_t slot);
    /// Returns how many cells the subtree has.
    [[nodiscard]] std::size_t check_subtree(std::uint32_t cell, std::uint32_t parent) const;

    toolkit::NodePool<Cell> cells_;
    toolkit::SnapshotArray<Entry> entries_;
    std::vector<CellState> cell_states_;
    toolkit::SlotMap<EntryState> entry_states_;
    std::uint32_t root_ = none;
};

} // namespace atrium::octree
