#include "chambers.hpp"

#include <algorithm>
#include <utility>

#include "distance_field.hpp"

namespace atrium::rooms {
namespace {

constexpr int side_cells = brick_side * brick_side;

/// Of two cells of a side with equal clearance, the one nearer to its middle ranks higher.
int rank_of(int clearance, int line)
{
    const int u = line % brick_side - brick_side / 2;
    const int v = line / brick_side - brick_side / 2;
    return clearance * side_cells - u * u - v * v;
}

unsigned bit_of(int cell, int axis)
{
    return 1U << (cell >> (4 * axis) & 15);
}

/// A flood fill over one side of the brick.
void add_gates(const BrickEntry& entry, const PerCell<Label>& labels,
               const PerCell<std::uint8_t>& walls, int direction, Chambers& chambers)
{
    constexpr int closed = -1;
    const int axis = direction / 2;
    const auto cell_at = [&](int line) {
        return cell_on_line(axis, line, direction % 2 * (brick_side - 1));
    };
    std::array<int, side_cells> unvisited{};
    for (int line = 0; line < side_cells; ++line) {
        const int cell = cell_at(line);
        const bool is_open = labels[cell] != no_air && (walls[cell] >> direction & 1) == 0;
        unvisited[line] = is_open ? chambers.of_basin[labels[cell] - 1] : closed;
    }
    std::array<int, side_cells> stack{};
    for (int first = 0; first < side_cells; ++first) {
        const int chamber = std::exchange(unvisited[first], closed);
        if (chamber == closed) {
            continue;
        }
        std::pair best(std::numeric_limits<int>::min(), 0);
        std::array<std::uint16_t, 3> extent{};
        stack[0] = first;
        for (int size = 1; size > 0;) {
            const int line = stack[--size];
            const int cell = cell_at(line);
            best = std::max(best, {rank_of((*entry.distances)[cell], line), cell});
            for (int each = 0; each < 3; ++each) {
                extent[each] |= bit_of(cell, each);
            }
            for (int turn = 0; turn < 4; ++turn) {
                const int along = (axis + 1 + turn / 2) % 3 * 2 + turn % 2;
                const int next = line + (turn < 2 ? 1 : brick_side) * (turn % 2 * 2 - 1);
                if (!leaves_brick(cell, along) && unvisited[next] == chamber &&
                    (walls[cell] >> along & 1) == 0) {
                    unvisited[next] = closed;
                    stack[size++] = next;
                }
            }
        }
        chambers.gates.push_back({static_cast<std::uint16_t>(best.second),
                                  static_cast<std::uint16_t>(chamber),
                                  static_cast<std::uint8_t>(direction), extent});
    }
}

} // namespace

std::optional<int> Chambers::behind_gate(int cell, int direction) const
{
    std::optional<int> chamber;
    for (const Gate& gate : gates) {
        const auto spans = [&](int axis) { return (gate.extent[axis] & bit_of(cell, axis)) != 0; };
        if (std::cmp_equal(gate.direction, direction) && spans(0) && spans(1) && spans(2)) {
            if (chamber.value_or(gate.chamber) != gate.chamber) {
                return std::nullopt;
            }
            chamber = gate.chamber;
        }
    }
    return chamber;
}

Chambers find_chambers(const BrickEntry& entry, const PerCell<Label>& labels,
                       const PerCell<std::uint8_t>& walls, toolkit::DisjointSets& joined)
{
    const std::vector<std::uint32_t> numbers = joined.numbered();
    Chambers chambers{{numbers.begin(), numbers.end()}, {}};
    for (int direction = 0; direction < direction_count; ++direction) {
        add_gates(entry, labels, walls, direction, chambers);
    }
    chambers.gates.shrink_to_fit();
    return chambers;
}

} // namespace atrium::rooms
