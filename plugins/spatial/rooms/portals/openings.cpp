// Divides an open patch where a post or a mullion stands in it. Patches join cells that merely
// touch, so a post that is thinner than a cell does not divide them. Here the connected components
// are found again by a stricter rule: two links are joined only if they are sides of one square of
// cells that nothing cuts.

#include <algorithm>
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

/// Four cells in a square, given by the lowest of them and the axis normal to the square. `link` is
/// the index of an open link that is one of its sides.
struct LatticeSquare {
    Cell corner;
    int axis;
    std::uint32_t link;

    [[nodiscard]] auto place() const { return std::tie(corner.x(), corner.y(), corner.z(), axis); }
};

bool is_blocked(BrickCursor& cursor, const Cell& cell, int direction)
{
    const BrickEntry* entry = cursor.locate(cell).entry;
    if (entry == nullptr) {
        return false;
    }
    const int index = index_in_brick(cell);
    const auto crossings =
        std::ranges::equal_range(entry->brick->crossings, index, {}, &FaceCrossing::cell);
    return !entry->brick->air[index] ||
           std::ranges::any_of(crossings, [&](const FaceCrossing& crossing) {
               return crossing.direction() == direction && !crossing.open();
           });
}

bool is_clear(BrickCursor& cursor, const LatticeSquare& square)
{
    const int u = 2 * ((square.axis + 1) % 3) + 1;
    const int v = 2 * ((square.axis + 2) % 3) + 1;
    Cell cell = square.corner;
    return std::ranges::none_of(std::array{u, v, u - 1, v - 1}, [&](int direction) {
        return is_blocked(cursor, std::exchange(cell, cell + step(direction)), direction);
    });
}

/// Returns the component of each link.
std::vector<std::uint32_t> group_links(const Rooms& rooms, std::span<const OpenLink> links)
{
    std::vector<LatticeSquare> squares;
    for (std::uint32_t i = 0; i < links.size(); ++i) {
        const auto& [cell, direction] = links[i];
        const Cell low = cell.min(cell + step(direction));
        for (int aside = 0; aside < rooms.lattice.axes(); ++aside) {
            if (aside != direction / 2) {
                const int axis = 3 - aside - direction / 2;
                squares.insert(squares.end(), {{low, axis, i}, {low + step(2 * aside), axis, i}});
            }
        }
    }
    std::ranges::sort(squares, {}, &LatticeSquare::place);
    toolkit::DisjointSets sets(links.size());
    BrickCursor cursor(rooms.map);
    for (std::size_t i = 1; i < squares.size(); ++i) {
        const LatticeSquare& last = squares[i - 1];
        if (last.place() == squares[i].place() &&
            sets.find(last.link) != sets.find(squares[i].link) && is_clear(cursor, last)) {
            sets.join(last.link, squares[i].link);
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
