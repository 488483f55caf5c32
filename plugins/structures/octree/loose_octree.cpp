// A loose octree over objects' boxes.
//
// Each cell's loose bounds reach half its width into its neighbours. So an object fits in one cell
// of about its own size wherever it stands, and is never split. As in Lee and Park's dynamic
// octree, a moved object is reinserted from the nearest cell above it that still holds it, cells
// merge as they empty, and the root grows and shrinks with the world.
//
// Most of a loose cell is empty, above all in a flat world. So a search tests only the part of each
// that has been occupied. That box grows and never shrinks, which spares a move any refitting.
//
// Each object is in the linked list of exactly one cell, within that cell's loose bounds. A cell's
// population counts the objects in it and below it. Edits run during World::build. Any thread may
// search a published View.

#include "loose_octree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::octree {
namespace {

// In objects: a cell is split above the first, and merged at the second. They differ so that one
// object that comes and goes does not split and merge a cell each time.
constexpr std::uint32_t split_above = 8;
constexpr std::uint32_t merge_at = 4;

/// The half width, in metres, below which a cell at this point is not split. Smaller cells could
/// not be told apart in single precision.
double smallest_half(const Eigen::Vector3d& point)
{
    return std::max(1e-5 * point.cwiseAbs().maxCoeff(), 1e-6);
}

} // namespace

Box LooseOctree::CellCube::loose_bounds() const
{
    return {(centre.array() - 2 * half).cast<float>().matrix(),
            (centre.array() + 2 * half).cast<float>().matrix()};
}

unsigned LooseOctree::CellCube::octant_of(const Eigen::Vector3d& point) const
{
    return (point.x() > centre.x() ? 1U : 0U) | (point.y() > centre.y() ? 2U : 0U) |
           (point.z() > centre.z() ? 4U : 0U);
}

LooseOctree::CellCube LooseOctree::CellCube::child(unsigned octant) const
{
    CellCube inner{centre, half / 2};
    for (int axis = 0; axis < 3; ++axis) {
        inner.centre[axis] +=
            (octant >> static_cast<unsigned>(axis) & 1U) != 0 ? inner.half : -inner.half;
    }
    return inner;
}

void LooseOctree::insert(std::uint32_t slot, const Box& bounds)
{
    entries_.edit(slot).bounds = bounds;
    entry_states_.insert(slot);
    grow_to_hold(bounds);
    ++cell_states_[root_].population;
    insert_below(slot, root_);
}

bool LooseOctree::move(std::uint32_t slot, const Box& bounds)
{
    entries_.edit(slot).bounds = bounds;
    const std::uint32_t home = entry_states_[slot].cell;
    if (cell_states_[home].loose_bounds.contains(bounds) && octant_for(home, bounds) == none) {
        occupy(home, bounds);
        return false;
    }
    grow_to_hold(bounds);
    unlink(slot);
    std::uint32_t ancestor = home;
    for (; !cell_states_[ancestor].loose_bounds.contains(bounds);
         ancestor = cell_states_[ancestor].parent) {
        --cell_states_[ancestor].population;
    }
    insert_below(slot, ancestor);
    merge_emptied(home);
    return true;
}

void LooseOctree::remove(std::uint32_t slot)
{
    const std::uint32_t home = entry_states_[slot].cell;
    unlink(slot);
    entries_.edit(slot) = Entry();
    entry_states_.erase(slot);
    for (std::uint32_t cell = home; cell != none; cell = cell_states_[cell].parent) {
        --cell_states_[cell].population;
    }
    merge_emptied(home);
}

LooseOctree::View LooseOctree::publish()
{
    // Objects that gather also free cells. Those pay for a rebuild only if they outnumber the
    // objects.
    if (cells_.is_sparse() && cells_.size() > entry_states_.count()) {
        rebuild();
    }
    shrink_root();
    entries_.trim([](const Entry& entry) { return entry.bounds.isEmpty(); });
    return {cells_.publish(), entries_.publish(), root_};
}

std::size_t LooseOctree::bytes() const
{
    return cells_.bytes() + entries_.bytes() + cell_states_.capacity() * sizeof(CellState) +
           entry_states_.bytes();
}

std::uint32_t LooseOctree::add_cell(const CellCube& cube, std::uint32_t parent)
{
    const std::uint32_t cell = cells_.add({});
    cell_states_.resize(cells_.size());
    cell_states_[cell] = {cube, cube.loose_bounds(), parent};
    return cell;
}

void LooseOctree::grow_to_hold(const Box& bounds)
{
    const Eigen::Vector3d target = bounds.center().cast<double>();
    if (root_ == none) {
        const double least = std::max<double>(bounds.sizes().maxCoeff(), smallest_half(target));
        const double half = std::exp2(std::ceil(std::log2(least)));
        root_ = add_cell({(target / half).array().round() * half, half}, none);
    }
    // The root grows until the object's centre is in the cell proper, since only then can the
    // object go down to a cell of its own size.
    const auto holds = [&](const CellCube& cell) {
        return cell.loose_bounds().contains(bounds) &&
               (target - cell.centre).cwiseAbs().maxCoeff() <= cell.half;
    };
    while (!holds(cell_states_[root_].cube)) {
        const CellCube inner = cell_states_[root_].cube;
        CellCube outer{inner.centre, 2 * inner.half};
        outer.centre = outer.child(outer.octant_of(target)).centre;
        const std::uint32_t old_root = root_;
        root_ = add_cell(outer, none);
        cell_states_[old_root].parent = root_;
        cell_states_[root_].population = cell_states_[old_root].population;
        cell_states_[root_].is_split = true;
        cells_.edit(root_).children[outer.octant_of(inner.centre)] = old_root;
        cells_.edit(root_).occupied = cells_[old_root].occupied;
    }
}

std::uint32_t LooseOctree::octant_for(std::uint32_t cell, const Box& bounds) const
{
    const CellState& state = cell_states_[cell];
    if (!state.is_split) {
        return none;
    }
    const unsigned octant = state.cube.octant_of(bounds.center().cast<double>());
    return state.cube.child(octant).loose_bounds().contains(bounds) ? octant : none;
}

void LooseOctree::insert_below(std::uint32_t slot, std::uint32_t cell)
{
    const Box bounds = entries_[slot].bounds;
    for (std::uint32_t octant = 0; (octant = octant_for(cell, bounds)) != none;) {
        if (cells_[cell].children[octant] == none) {
            const std::uint32_t child = add_cell(cell_states_[cell].cube.child(octant), cell);
            cells_.edit(cell).children[octant] = child;
        }
        cell = cells_[cell].children[octant];
        ++cell_states_[cell].population;
    }
    link(slot, cell);
    occupy(cell, bounds);
    const CellState& state = cell_states_[cell];
    if (!state.is_split && state.population > split_above &&
        state.cube.half > smallest_half(state.cube.centre)) {
        split(cell);
    }
}

void LooseOctree::occupy(std::uint32_t cell, const Box& bounds)
{
    for (; cell != none && !cells_[cell].occupied.contains(bounds);
         cell = cell_states_[cell].parent) {
        cells_.edit(cell).occupied.extend(bounds);
    }
}

void LooseOctree::split(std::uint32_t cell)
{
    cell_states_[cell].is_split = true;
    for (std::uint32_t slot = std::exchange(cells_.edit(cell).first_entry, none); slot != none;) {
        insert_below(std::exchange(slot, entries_[slot].next), cell);
    }
}

void LooseOctree::merge_emptied(std::uint32_t cell)
{
    std::uint32_t highest = none;
    for (; cell != none && cell_states_[cell].population <= merge_at;
         cell = cell_states_[cell].parent) {
        highest = cell;
    }
    if (highest == none) {
        return;
    }
    merge_into(highest, highest);
    if (cell_states_[highest].population == 0) {
        free_cell(highest);
    }
}

void LooseOctree::merge_into(std::uint32_t target, std::uint32_t cell)
{
    cell_states_[cell].is_split = false;
    for (const std::uint32_t child : std::array(cells_[cell].children)) {
        if (child == none) {
            continue;
        }
        merge_into(target, child);
        for (std::uint32_t slot = cells_[child].first_entry; slot != none;) {
            link(std::exchange(slot, entries_[slot].next), target);
        }
        free_cell(child);
    }
}

void LooseOctree::free_cell(std::uint32_t cell)
{
    if (const std::uint32_t parent = cell_states_[cell].parent; parent != none) {
        *std::ranges::find(cells_.edit(parent).children, cell) = none;
    } else {
        root_ = none;
    }
    cells_.free(cell);
}

void LooseOctree::shrink_root()
{
    while (root_ != none && cells_[root_].first_entry == none &&
           std::ranges::count(cells_[root_].children, none) == octant_count - 1) {
        cells_.free(std::exchange(root_, std::ranges::min(cells_[root_].children)));
        cell_states_[root_].parent = none;
    }
}

void LooseOctree::rebuild()
{
    cells_ = toolkit::NodePool<Cell>();
    cell_states_ = std::vector<CellState>();
    root_ = none;
    std::exchange(entry_states_, {}).for_each([&](std::uint32_t slot, const EntryState& /*state*/) {
        insert(slot, Box(entries_[slot].bounds));
    });
}

void LooseOctree::link(std::uint32_t slot, std::uint32_t cell)
{
    const std::uint32_t next = std::exchange(cells_.edit(cell).first_entry, slot);
    entries_.edit(slot).next = next;
    entry_states_[slot] = {cell, none};
    if (next != none) {
        entry_states_[next].previous = slot;
    }
}

void LooseOctree::unlink(std::uint32_t slot)
{
    const auto [cell, previous] = entry_states_[slot];
    const std::uint32_t next = entries_[slot].next;
    (previous == none ? cells_.edit(cell).first_entry : entries_.edit(previous).next) = next;
    if (next != none) {
        entry_states_[next].previous = previous;
    }
}

void LooseOctree::check_invariants() const
{
    const std::size_t reached = root_ == none ? 0 : check_subtree(root_, none);
    ATRIUM_ASSERT(reached == cells_.used());
    ATRIUM_ASSERT(entry_states_.count() == (root_ == none ? 0 : cell_states_[root_].population));
}

std::size_t LooseOctree::check_subtree(std::uint32_t cell, std::uint32_t parent) const
{
    const CellState& state = cell_states_[cell];
    std::uint32_t population = 0;
    for (std::uint32_t previous = none, slot = cells_[cell].first_entry; slot != none;
         previous = std::exchange(slot, entries_[slot].next)) {
        ATRIUM_ASSERT(entry_states_[slot].cell == cell && entry_states_[slot].previous == previous);
        ATRIUM_ASSERT(cell_states_[cell].loose_bounds.contains(entries_[slot].bounds));
        ATRIUM_ASSERT(cells_[cell].occupied.contains(entries_[slot].bounds));
        ++population;
    }
    std::size_t reached = 1;
    for (const std::uint32_t child : cells_[cell].children) {
        if (child != none) {
            ATRIUM_ASSERT(state.is_split && cell_states_[cell].loose_bounds.contains(
                                                cell_states_[child].loose_bounds));
            ATRIUM_ASSERT(cells_[cell].occupied.contains(cells_[child].occupied));
            population += cell_states_[child].population;
            reached += check_subtree(child, cell);
        }
    }
    ATRIUM_ASSERT(state.parent == parent && state.population == population);
    return reached;
}

} // namespace atrium::octree
