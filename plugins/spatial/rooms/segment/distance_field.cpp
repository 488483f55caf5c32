// Measures each cell's clearance: step 3 in room_store.cpp.
//
// The method is a separable Euclidean distance transform, truncated at a cap. Every crossing lies
// on a line of cells, so the crossings on the links along one axis give exact squared distances
// along their own lines. Two passes then spread those across the other two axes, each taking the
// least of value plus squared offset. Equal lines that lie side by side, as they do along a flat
// face, are spread as one. That is done for each of the three axes, and a cell keeps its smallest
// result.
//
// Because of the cap, a brick depends only on crossings within DistanceMetric::reach(), which is
// what keeps an edit local. All sums are 16-bit integers, so they are exact, and a line of cells
// fits in two vectors. Bricks are measured in parallel on the world's threads.

#include "distance_field.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace atrium::rooms {
namespace {

/// The square of the cap. Two such values can be added in 16 bits without overflow.
constexpr std::int16_t squared_cap = max_clearance * max_clearance / 4;

/// The limits of the cap, in cells. Fewer could not tell a neck from a room, and more would take
/// too long.
constexpr double min_cap = 2;
constexpr double max_cap = 48;

using Row = DistanceMetric::Row;

Row lesser(const Row& a, const Row& b)
{
    return {a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
}

constexpr Row capped{Shorts{} + squared_cap, Shorts{} + squared_cap};

bool are_equal(const Row& a, const Row& b)
{
    const auto halves =
        std::bit_cast<std::array<std::uint64_t, 2>>((a.low ^ b.low) | (a.high ^ b.high));
    return (halves[0] | halves[1]) == 0;
}

/// Lowers each of 16 `lines` to `row` plus its squared distance from the lines `first` to `last`,
/// which may lie beyond them.
void spread(Row row, int first, int last, std::span<const Shorts> squares, Row* lines)
{
    const int reach = static_cast<int>(squares.size()) - 1;
    const int end = std::min(last + reach + 1, brick_side);
    for (int line = std::max(first - reach, 0); line < end; ++line) {
        const Shorts square = squares[std::max({first - line, line - last, 0})];
        lines[line] = lesser(lines[line], {row.low + square, row.high + square});
    }
}

} // namespace

CrossingRuns RunFinder::find(const BrickEntry& entry)
{
    constexpr int per_cell = DistanceMetric::steps_per_cell;
    CrossingRuns found;
    // For each direction and row of cells, one more than the index of its latest run.
    std::array<std::array<std::uint16_t, brick_cells / brick_side>, direction_count> latest{};
    for (const FaceCrossing& crossing : entry.brick->crossings) {
        const int axis = crossing.direction() / 2;
        const int depth = coordinate_of(crossing.cell(), axis);
        const std::uint8_t row = coordinate_of(crossing.cell(), CrossingRuns::across[axis]);
        const std::uint8_t place = coordinate_of(crossing.cell(), CrossingRuns::along[axis]);
        const int offset = (static_cast<int>(crossing.distance() * 2 * per_cell) + 1) / 2;
        const auto steps = static_cast<std::int16_t>(depth * per_cell +
                                                     (crossing.direction() % 2 * 2 - 1) * offset);
        auto& runs = found.of_axis[axis];
        std::uint16_t& number = latest[crossing.direction()][row * brick_side + depth];
        if (number != 0 && runs[number - 1].steps == steps && runs[number - 1].last + 1 == place) {
            runs[number - 1].last = place;
        } else {
            runs.push_back({steps, row, place, place});
            number = runs.size();
        }
    }
    for (auto& runs : found.of_axis) {
        runs.shrink_to_fit();
    }
    return found;
}

DistanceMetric::DistanceMetric(const Lattice& lattice, double cap)
    : flat_(lattice.flat()), cap_(std::clamp(cap / lattice.cell_size(), min_cap, max_cap))
{
    for (int axis = 0; axis < 3; ++axis) {
        const auto squared = [&](double cells) {
            const double share = std::min(std::abs(cells) * weight(axis) / cap_, 1.0);
            return static_cast<std::int16_t>(std::lround(share * share * squared_cap));
        };
        reach_[axis] = axis < lattice.axes() ? static_cast<int>(std::ceil(cap_ / weight(axis))) : 0;
        for (int cells = 0; cells <= reach_[axis]; ++cells) {
            squares_[axis].push_back(Shorts{} + squared(cells));
        }
        rows_[axis].resize((brick_side - 1 + 2 * reach_[axis]) * steps_per_cell + 1);
        for (std::size_t steps = 0; steps < rows_[axis].size(); ++steps) {
            const double place = static_cast<double>(steps) / steps_per_cell - reach_[axis];
            for (int lane = 0; lane < 8; ++lane) {
                rows_[axis][steps].low[lane] = squared(lane - place);
                rows_[axis][steps].high[lane] = squared(lane + 8 - place);
            }
        }
    }
    for (int squared = 0; squared <= squared_cap; ++squared) {
        roots_.push_back(std::max(static_cast<int>(std::lround(2 * std::sqrt(squared))), 1));
    }
}

DistanceField DistanceTransform::find(const BrickEntry& entry)
{
    const CellSet& air = entry.brick->air;
    if (entry.brick->coarse || air.none()) {
        return {};
    }
    for (int axis = 0; axis < 3; ++axis) {
        const int rows = brick_side + 2 * metric_.reach()[CrossingRuns::across[axis]];
        halfway_[axis].assign(rows * brick_side, capped);
    }
    // A crossing may lie up to a cell outside the brick that keeps it.
    const Cell around = (metric_.reach().cast<std::int64_t>() + brick_side) / brick_side;
    map_.for_each_in({entry.key - around, entry.key + around}, [&](const BrickEntry& other) {
        for (int axis = 0; axis < lattice_.axes(); ++axis) {
            spread_runs(entry, other, axis);
        }
    });
    const std::array squared{spread_rows(0), spread_rows(1), spread_rows(2)};
    PerCell<std::uint8_t> roots;
    for (int row = 0; row < lattice_.rows(); ++row) {
        const int y = row % brick_side;
        const int z = row / brick_side;
        for (int x = 0; x < brick_side; ++x) {
            const std::uint8_t root = metric_.root(
                std::min({squared[0][y * 256 + z * 16 + x], squared[1][x * 256 + z * 16 + y],
                          squared[2][y * 256 + x * 16 + z]}));
            roots[row * brick_side + x] = air[row * brick_side + x] ? root : 0;
        }
    }
    return {{roots.begin(), roots.begin() + lattice_.cells()}};
}

ATRIUM_FLATTEN void DistanceTransform::spread_runs(const BrickEntry& entry, const BrickEntry& other,
                                                   int axis)
{
    constexpr int per_cell = DistanceMetric::steps_per_cell;
    const int along = CrossingRuns::along[axis];
    const int across = CrossingRuns::across[axis];
    const Eigen::Array3i shift = ((other.key - entry.key) * brick_side).cast<int>();
    const Eigen::Array3i& reach = metric_.reach();
    const int last_row = brick_side - 1 + 2 * reach[across];
    const int most_steps = (brick_side - 1 + 2 * reach[axis]) * per_cell;
    for (const CrossingRuns::Run run : other.runs->of_axis[axis]) {
        const int row = run.row + shift[across] + reach[across];
        const int steps = run.steps + (shift[axis] + reach[axis]) * per_cell;
        if (row >= 0 && row <= last_row && steps >= 0 && steps <= most_steps) {
            spread(metric_.row_from(axis, steps), run.first + shift[along], run.last + shift[along],
                   metric_.squares(along), &halfway_[axis][row * brick_side]);
        }
    }
}

ATRIUM_FLATTEN PerCell<std::int16_t> DistanceTransform::spread_rows(int axis) const
{
    const int across = CrossingRuns::across[axis];
    const int reach = metric_.reach()[across];
    const int rows = brick_side + 2 * reach;
    std::array<Row, brick_cells / brick_side> lines;
    lines.fill(capped);
    for (int place = 0; place < brick_side; ++place) {
        const auto at = [&](int row) -> const Row& {
            return halfway_[axis][row * brick_side + place];
        };
        for (int first = 0, end = 1; first < rows; first = end++) {
            while (end < rows && are_equal(at(end), at(first))) {
                ++end;
            }
            if (!are_equal(at(first), capped)) {
                spread(at(first), first - reach, end - 1 - reach, metric_.squares(across),
                       &lines[place * brick_side]);
            }
        }
    }
    return std::bit_cast<PerCell<std::int16_t>>(lines);
}

unsigned differing_sides(const Lattice& lattice, const DistanceField& a, const DistanceField& b)
{
    return lattice.sides_where([&](int cell) { return a[cell] != b[cell]; });
}

} // namespace atrium::rooms
