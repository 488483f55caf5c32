// A compressed quadtree of the objects' centres on the ground plan.
//
// A centre is turned into a fixed-point address, and a cell is the set of addresses that share
// their upper bits. Cells are thus fixed in the world. Only those with two or more children are
// stored, so the tree needs no rebalancing, and its root is the smallest cell that holds
// everything.
//
// Each leaf is one object. A cell's bounds contain its children's, and a search prunes by those
// bounds alone. Edits run during World::build. Any thread may search a published View.

#include "object_quadtree.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::quadtree {

void ObjectQuadtree::insert(std::uint32_t slot, const Box& bounds)
{
    const Address address = address_of(slot, bounds);
    const std::uint32_t leaf = cells_.add({.bounds = bounds, .slot = slot, .address = address});
    ATRIUM_ASSERT(!leaves_.contains(slot));
    leaves_.insert(slot) = leaf;

    std::uint32_t parent = none;
    std::uint32_t occupant = root_;
    while (occupant != none &&
           common_level(cells_[occupant].address, address) <= cells_[occupant].level) {
        parent = occupant;
        occupant = cells_[parent].children[quadrant_of(cells_[parent], address)];
    }
    if (occupant != none) {
        const std::uint32_t fork =
            cells_.add({.bounds = {},
                        .address = address,
                        .level = common_level(cells_[occupant].address, address)});
        set_child(parent, fork);
        set_child(fork, occupant);
        parent = fork;
    }
    set_child(parent, leaf);
    refit(parent);
}

void ObjectQuadtree::move(std::uint32_t slot, const Box& bounds)
{
    const Address address = address_of(slot, bounds);
    Cell& leaf = cells_.edit(leaves_[slot]);
    if (leaf.parent != none && common_level(leaf.address, address) >= cells_[leaf.parent].level) {
        remove(slot);
        insert(slot, bounds);
        return;
    }
    leaf.address = address;
    leaf.bounds = bounds;
    refit(leaf.parent);
}

void ObjectQuadtree::remove(std::uint32_t slot)
{
    const Cell leaf = cells_[leaves_[slot]];
    cells_.free(leaves_[slot]);
    leaves_.erase(slot);
    child_link(leaf.parent, leaf.address) = none;
    if (leaf.parent == none) {
        return;
    }
    const Cell fork = cells_[leaf.parent];
    if (std::ranges::count(fork.children, none) < quadrant_count - 1) {
        refit(leaf.parent);
        return;
    }
    cells_.free(leaf.parent);
    set_child(fork.parent, std::ranges::min(fork.children));
    refit(fork.parent);
}

ObjectQuadtree::View ObjectQuadtree::publish()
{
    if (cells_.is_sparse()) {
        const ObjectQuadtree old = std::exchange(*this, ObjectQuadtree());
        old.leaves_.for_each(
            [&](std::uint32_t slot, std::uint32_t leaf) { insert(slot, old.cells_[leaf].bounds); });
    }
    return {cells_.publish(), root_};
}

ObjectQuadtree::Address ObjectQuadtree::address_of(std::uint32_t slot, const Box& bounds)
{
    // 31 bits of metres from a corner beyond any object, 16 of fraction, and 16 of the slot.
    static_assert(max_coordinate < 0x1p30F);
    const auto fixed = [&](int axis) {
        return static_cast<std::uint64_t>((bounds.center()[axis] + 0x1p30) * 0x1p16) << 16U;
    };
    return {fixed(0) | (slot & 0xFFFFU), fixed(2) | slot >> 16U};
}

int ObjectQuadtree::common_level(const Address& a, const Address& b)
{
    return static_cast<int>(std::bit_width((a[0] ^ b[0]) | (a[1] ^ b[1])));
}

unsigned ObjectQuadtree::quadrant_of(const Cell& cell, const Address& address)
{
    ATRIUM_ASSERT(cell.level > 0);
    const int bit = cell.level - 1;
    return static_cast<unsigned>((address[0] >> bit & 1U) | (address[1] >> bit & 1U) << 1U);
}

std::uint32_t& ObjectQuadtree::child_link(std::uint32_t cell, const Address& address)
{
    return cell == none ? root_ : cells_.edit(cell).children[quadrant_of(cells_[cell], address)];
}

void ObjectQuadtree::set_child(std::uint32_t parent, std::uint32_t child)
{
    child_link(parent, cells_[child].address) = child;
    cells_.edit(child).parent = parent;
}

void ObjectQuadtree::refit(std::uint32_t cell)
{
    for (; cell != none; cell = cells_[cell].parent) {
        Box fitted;
        for (const std::uint32_t child : cells_[cell].children) {
            if (child != none) {
                fitted.extend(cells_[child].bounds);
            }
        }
        if (fitted.min() == cells_[cell].bounds.min() &&
            fitted.max() == cells_[cell].bounds.max()) {
            return;
        }
        cells_.edit(cell).bounds = fitted;
    }
}

void ObjectQuadtree::check_invariants() const
{
    const std::size_t reached = root_ == none ? 0 : check_subtree(root_, none);
    ATRIUM_ASSERT(reached == cells_.used());
}

std::size_t ObjectQuadtree::check_subtree(std::uint32_t index, std::uint32_t parent) const
{
    const Cell& cell = cells_[index];
    ATRIUM_ASSERT(cell.parent == parent);
    if (cell.slot != none) {
        ATRIUM_ASSERT(cell.level == 0 && leaves_[cell.slot] == index);
        return 1;
    }
    ATRIUM_ASSERT(std::ranges::count(cell.children, none) <= quadrant_count - 2);
    std::size_t reached = 1;
    for (const std::uint32_t child : cell.children) {
        if (child != none) {
            const Cell& inner = cells_[child];
            ATRIUM_ASSERT(inner.level < cell.level && cell.bounds.contains(inner.bounds));
            ATRIUM_ASSERT(common_level(cell.address, inner.address) <= cell.level);
            ATRIUM_ASSERT(cell.children[quadrant_of(cell, inner.address)] == child);
            reached += check_subtree(child, index);
        }
    }
    return reached;
}

} // namespace atrium::quadtree
