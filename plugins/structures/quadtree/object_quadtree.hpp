#pragma once

#include <array>

#include <atrium/toolkit/internal/nearest_first.hpp>
#include <atrium/toolkit/internal/node_pool.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>

namespace atrium::quadtree {

/// The top level: a compressed quadtree of the objects' centres on the ground plan.
class ObjectQuadtree {
    static constexpr std::uint32_t none = 0xFFFFFFFF;
    /// Bits 0 and 1 of a quadrant's number choose the high side in x and in z.
    static constexpr unsigned quadrant_count = 4;

    /// Fixed-point x and z. The lowest bits hold the slot, so no two objects have one address.
    using Address = std::array<std::uint64_t, 2>;

    struct Cell {
        /// The extent on the plan of the objects in it, and their range of heights.
        Box bounds;
        std::array<std::uint32_t, quadrant_count> children{none, none, none, none};
        /// A leaf's object. It is `none` in an inner cell.
        std::uint32_t slot = none;
        std::uint32_t parent = none;
        /// Every address in the cell equals this one, except in its lowest `level` bits.
        Address address{};
        int level = 0;
    };

public:
    /// The tree as of one build.
    class View : public toolkit::ObjectSearches<View> {
    public:
        View(toolkit::SnapshotArray<Cell>::Published cells, std::uint32_t root)
            : cells_(std::move(cells)), root_(root)
        {
        }

        [[nodiscard]] std::uint32_t root() const { return root_ == none ? no_child : child(root_); }

        template <class Offer>
        void for_each_child(std::uint32_t cell, const Offer& offer) const
        {
            for (const std::uint32_t quadrant : (*cells_)[cell].children) {
                if (quadrant != none) {
                    offer((*cells_)[quadrant].bounds, child(quadrant));
                }
            }
        }

    private:
        [[nodiscard]] std::uint32_t child(std::uint32_t cell) const
        {
            return (*cells_)[cell].slot != none ? (*cells_)[cell].slot | object_bit : cell;
        }

        toolkit::SnapshotArray<Cell>::Published cells_;
        std::uint32_t root_;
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
