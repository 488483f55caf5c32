// Measures each cell's clearance: step 3 in room_store.cpp.
//
// The method is a separable Euclidean distance transform, truncated at a cap. Every crossing lies
// on a line of cells, so the crossings on the links along one axis give exact squared distances
// along their own lines. Two passes then spread those across the other two axes, each taking the
// least of value plus squared offset within a sliding window. That is done for each of the three
// axes, and a cell keeps its smallest result.
//
// Because of the cap, a brick depends only on crossings within DistanceMetric::reach(), which is
// what keeps an edit local. All sums are 16-bit integers, so they are exact, and a line of cells
// fits in two vectors. Bricks are measured in parallel on the world's threads.

#include "distance_field.hpp"

#include <algorithm>
#include <bit>
#include <utility>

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

/// One pass of the transform. For each of `count` places, gives `sink` the minimum of row plus
/// squared offset over that place's window. The window of place i starts at row i. `used` lists, in
/// order, the rows that hold a value.
template <class Sink>
void slide_window(const Row* rows, int stride, std::span<const int> used,
                  std::span<const Shorts> squares, int count, const Sink& sink)
{
    auto first = used.begin();
    auto end = used.begin();
    for (int place = 0; place < count; ++place) {
        while (first != used.end() && *first < place) {
            ++first;
        }
        while (end != used.end() && *end < place + std::ssize(squares)) {
            ++end;
        }
        Row least{Shorts{} + squared_cap, Shorts{} + squared_cap};
        for (const int index : std::span(first, end)) {
            const Row& row = rows[index * stride];
            const Shorts square = squares[index - place];
            least = lesser(least, {row.low + square, row.high + square});
        }
        sink(place, least);
    }
}

} // namespace

DistanceMetric::DistanceMetric(const Lattice& lattice, double cap)
    : flat_(lattice.flat()), cap_(std::clamp(cap / lattice.cell_size(), min_cap, max_cap))
{
    for (int axis = 0; axis < 3; ++axis) {
        const auto squared = [&](double cells) {
            const double share = std::min(std::abs(cells) * weight(axis) / cap_, 1.0);
            return static_cast<std::int16_t>(std::lround(share * share * squared_cap));
        };
        reach_[axis] = axis < lattice.axes() ? static_cast<int>(std::ceil(cap_ / weight(axis))) : 0;
        for (int cells = -reach_[axis]; cells <= reach_[axis]; ++cells) {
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
    const Eigen::Array3i window = lattice_.brick_size().cast<int>() + 2 * metric_.reach();
    for (int axis = 0; axis < lattice_.axes(); ++axis) {
        Seeds& seeds = seeds_[axis];
        seeds.width = window[(axis + 1) % 3];
        seeds.used.assign(seeds.width * window[(axis + 2) % 3], 0);
        seeds.rows.resize(seeds.used.size());
    }
    // A crossing may lie up to a cell outside the brick that keeps it.
    const Cell around = (metric_.reach().cast<std::int64_t>() + brick_side) / brick_side;
    map_.for_each_in({entry.key - around, entry.key + around},
                     [&](const BrickEntry& other) { seed(entry, other); });
    squared_.fill(squared_cap);
    for (int axis = 0; axis < lattice_.axes(); ++axis) {
        spread(axis);
    }
    DistanceField clearance{std::vector<std::uint8_t>(lattice_.cells())};
    for (int cell = 0; cell < std::ssize(clearance.cells); ++cell) {
        clearance.cells[cell] = air[cell] ? metric_.root(squared_[cell]) : 0;
    }
    return clearance;
}

void DistanceTransform::seed(const BrickEntry& entry, const BrickEntry& other)
{
    constexpr int steps = DistanceMetric::steps_per_cell;
    const Eigen::Array3i shift =
        ((other.key - entry.key) * brick_side).cast<int>() + metric_.reach();
    const Eigen::Array3i last = lattice_.brick_size().cast<int>() + 2 * metric_.reach() - 1;
    // Crossings are in order of z, so only those of the layers within reach are looked at.
    const auto& crossings = other.brick->crossings;
    const auto from_layer = [&](int z) {
        return std::ranges::lower_bound(crossings, (z - shift.z()) * 256, {}, &FaceCrossing::cell);
    };
    for (const FaceCrossing& crossing : std::span(from_layer(-1), from_layer(last.z() + 2))) {
        const int cell = crossing.cell();
        const std::array place{(cell & 15) + shift.x(), (cell >> 4 & 15) + shift.y(),
                               (cell >> 8) + shift.z()};
        if (place[1] < -1 || place[1] > last[1] + 1) {
            continue;
        }
        const int axis = crossing.direction() >> 1;
        const int u = axis == 2 ? 0 : axis + 1;
        const int v = axis == 0 ? 2 : axis - 1;
        if (place[u] < 0 || place[u] > last[u] || place[v] < 0 || place[v] > last[v]) {
            continue;
        }
        const int offset = (static_cast<int>(crossing.distance() * 2 * steps) + 1) / 2;
        const int along = place[axis] * steps + (crossing.direction() % 2 == 0 ? -offset : offset);
        if (along >= 0 && along <= last[axis] * steps) {
            Seeds& seeds = seeds_[axis];
            const int index = place[v] * seeds.width + place[u];
            ATRIUM_ASSERT(index < std::ssize(seeds.rows));
            const Row& row = metric_.row_from(axis, along);
            seeds.rows[index] =
                std::exchange(seeds.used[index], 1) != 0 ? lesser(seeds.rows[index], row) : row;
        }
    }
}

void DistanceTransform::spread(int axis)
{
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const Eigen::Array3i size = lattice_.brick_size().cast<int>();
    const Seeds& seeds = seeds_[axis];
    const int height = static_cast<int>(seeds.used.size()) / seeds.width;
    halfway_.resize(height * brick_side);
    used_down_.clear();
    for (int j = 0; j < height; ++j) {
        used_across_.clear();
        for (int i = 0; i < seeds.width; ++i) {
            if (seeds.used[j * seeds.width + i] != 0) {
                used_across_.push_back(i);
            }
        }
        if (!used_across_.empty()) {
            used_down_.push_back(j);
            slide_window(&seeds.rows[j * seeds.width], 1, used_across_, metric_.squares(u), size[u],
                         [&](int i, const Row& row) { halfway_[j * brick_side + i] = row; });
        }
    }

    const int stride = index_step[2 * axis + 1];
    for (int i = 0; i < size[u] && !used_down_.empty(); ++i) {
        slide_window(&halfway_[i], brick_side, used_down_, metric_.squares(v), size[v],
                     [&](int j, const Row& row) {
                         if (lane_bits((row.low < squared_cap) | (row.high < squared_cap)) == 0) {
                             return;
                         }
                         std::int16_t* cell = &squared_[cell_on_line(axis, j * brick_side + i, 0)];
                         const auto lanes =
                             std::bit_cast<std::array<std::int16_t, brick_side>>(row);
                         for (int lane = 0; lane < brick_side; ++lane) {
                             cell[lane * stride] = std::min(cell[lane * stride], lanes[lane]);
                         }
                     });
    }
}

unsigned differing_sides(const Lattice& lattice, const DistanceField& a, const DistanceField& b)
{
    return lattice.sides_where([&](int cell) { return a[cell] != b[cell]; });
}

} // namespace atrium::rooms
