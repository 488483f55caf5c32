// Divides an open patch where a post or a mullion stands in it. Patches join cells that merely
// touch, so a post that is thinner than a cell does not divide them. Here the connected components
// are found again by a stricter rule: two links are joined only if they are sides of one square of
// cells that nothing cuts.

#include <algorithm>
#include <bit>
#include <utility>

#include <atrium/toolkit/internal/disjoint_sets.hpp>

#include "apertures.hpp"

namespace atrium::rooms {
namespace {

/// A component with a smaller share of the largest one's links, or with fewer links, is an artefact
/// of the lattice and joins the nearest opening. Higher values would lose narrow side lights, and
/// lower ones would report slivers.
constexpr double least_share = 0.15;
constexpr std::ptrdiff_t least_links = 3;

/// Four cells in a square, given by the lowest of them and the axis normal to the square.
struct LatticeSquare {
    Cell corner;
    int axis;

    [[nodiscard]] std::size_t hash() const
    {
        const auto mixed = static_cast<std::uint64_t>(
            ((corner.z() * 1021 + corner.y()) * 1021 + corner.x()) * 3 + axis);
        return mixed * 0x9E3779B97F4A7C15U >> 32U;
    }
};

bool is_blocked(BrickCursor& cursor, const Cell& cell, int direction)
{
    const BrickEntry* entry = cursor.locate(cell).entry;
    if (entry == nullptr) {
        return false;
    }
    const int index = index_in_brick(cell);
    const auto crossings = std::ranges::equal_range(
        entry->brick->crossings, index, {}, [](const FaceCrossing& each) { return each.cell(); });
    return !entry->brick->air[index] ||
           std::ranges::any_of(crossings, [&](const FaceCrossing& crossing) {
               return crossing.direction() == direction && !crossing.open();
           });
}

ATRIUM_FLATTEN bool is_clear(BrickCursor& cursor, const LatticeSquare& square)
{
    const int u = 2 * ((square.axis + 1) % 3) + 1;
    const int v = 2 * ((square.axis + 2) % 3) + 1;
    const auto is_plain_air = [&](const Cell& each) {
        const BrickEntry* entry = cursor.locate(each).entry;
        const int index = index_in_brick(each);
        return entry == nullptr || (entry->brick->air[index] && entry->brick->homogeneous[index]);
    };
    Cell cell = square.corner;
    if (is_plain_air(cell) && is_plain_air(cell + step(u)) && is_plain_air(cell + step(v)) &&
        is_plain_air(cell + step(u) + step(v))) {
        return true;
    }
    return std::ranges::none_of(std::array{u, v, u - 1, v - 1}, [&](int direction) {
        return is_blocked(cursor, std::exchange(cell, cell + step(direction)), direction);
    });
}

/// Returns the component of each link.
std::vector<std::uint32_t> group_links(const Rooms& rooms, std::span<const OpenLink> links)
{
    toolkit::DisjointSets sets(links.size());
    BrickCursor cursor(rooms.map);
    // Each square that has been met, with the first link that is one of its sides. `slots` is a
    // hash table of one more than their indices, with linear probing.
    std::vector<std::pair<LatticeSquare, std::uint32_t>> squares;
    squares.reserve(4 * links.size());
    std::vector<std::uint32_t> slots(std::bit_ceil(8 * links.size()));
    const auto add_side = [&](const LatticeSquare& square, std::uint32_t link) {
        for (std::size_t place = square.hash();; ++place) {
            std::uint32_t& slot = slots[place & (slots.size() - 1)];
            if (slot == 0) {
                squares.emplace_back(square, link);
                slot = squares.size();
                return;
            }
            if (const auto& [known, other] = squares[slot - 1];
                known.axis == square.axis && same_cell(known.corner, square.corner)) {
                if (sets.find(other) != sets.find(link) && is_clear(cursor, square)) {
                    sets.join(other, link);
                }
                return;
            }
        }
    };
    for (std::uint32_t i = 0; i < links.size(); ++i) {
        const auto& [cell, direction] = links[i];
        const Cell low = cell.min(cell + step(direction));
        for (int aside = 0; aside < rooms.lattice.axes(); ++aside) {
            if (aside != direction / 2) {
                const int axis = 3 - aside - direction / 2;
                add_side({low, axis}, i);
                add_side({low + step(2 * aside), axis}, i);
            }
        }
    }
    return sets.numbered();
}

} // namespace

std::vector<BorderPatch> separate_openings(const Rooms& rooms, const BorderPatch& patch)
{
    ATRIUM_ASSERT(!patch.links.empty() && patch.links.size() == patch.corners.size());
    const std::vector<std::uint32_t> groups = group_links(rooms, patch.links);
    std::vector<std::ptrdiff_t> sizes(std::ranges::max(groups) + 1);
    for (const std::uint32_t group : groups) {
        ++sizes[group];
    }
    const auto least = std::max(rooms.lattice.flat() ? 1 : least_links,
                                static_cast<std::ptrdiff_t>(least_share * std::ranges::max(sizes)));
    const auto is_opening = [&](std::ptrdiff_t size) { return size >= least; };
    if (std::ranges::count_if(sizes, is_opening) < 2) {
        return {patch};
    }
    std::vector<BorderPatch> openings(sizes.size(), {patch.from, patch.to, patch.kind});
    for (std::size_t i = 0; i < groups.size(); ++i) {
        std::uint32_t home = groups[i];
        double nearest = infinity;
        for (std::size_t j = 0; j < groups.size() && !is_opening(sizes[groups[i]]); ++j) {
            const double distance = (patch.corners[j] - patch.corners[i]).squaredNorm();
            if (is_opening(sizes[groups[j]]) && distance < nearest) {
                nearest = distance;
                home = groups[j];
            }
        }
        openings[home].add(patch.links[i]);
    }
    std::erase_if(openings, [](const BorderPatch& each) { return each.links.empty(); });
    return openings;
}

} // namespace atrium::rooms
