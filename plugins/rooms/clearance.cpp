#include "clearance.hpp"

#include <algorithm>
#include <bit>

namespace atrium::rooms {
namespace {

/// Two of these add without overflow.
constexpr std::int16_t squared_cap = full_clearance * full_clearance / 4;

} // namespace

// Fewer cells than this could not tell a neck from a room, and more would take too long.
ClearanceScale::ClearanceScale(const Lattice& lattice, double cap)
    : flat_(lattice.flat()), cap_(std::clamp(cap / lattice.cell_size(), 2.0, 48.0))
{
    for (int axis = 0; axis < 3; ++axis) {
        const auto squared = [&](double cells) {
            const double share = std::min(std::abs(cells) * weight(axis) / cap_, 1.0);
            return static_cast<std::int16_t>(std::lround(share * share * squared_cap));
        };
        reach_[axis] = axis < lattice.axes() ? static_cast<int>(std::ceil(cap_ / weight(axis))) : 0;
        for (int cells = 0; cells <= reach_[axis]; ++cells) {
            squares_[axis].push_back(squared(cells));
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
        roots_.push_back(std::max(static_cast<int>(2 * std::sqrt(squared) + 0.5), 1));
    }
}

void ClearanceFinder::Rows::reset(int across, int down)
{
    width = across;
    rows.assign(across * down, Row{Shorts{} + squared_cap, Shorts{} + squared_cap});
    used.assign(rows.size(), 0);
}

inline void ClearanceFinder::Rows::lower(int index, const Row& row, std::int16_t extra)
{
    Row& target = rows[index];
    const Shorts low = row.low + extra;
    const Shorts high = row.high + extra;
    target.low = low < target.low ? low : target.low;
    target.high = high < target.high ? high : target.high;
}

Clearance ClearanceFinder::find(const Entry& entry)
{
    const CellSet& air = entry.brick->air;
    if (air.none()) {
        return {};
    }
    const Eigen::Array3i window = lattice_.brick_size().cast<int>() + 2 * scale_.reach();
    for (int axis = 0; axis < lattice_.axes(); ++axis) {
        seeds_[axis].reset(window[(axis + 1) % 3], window[(axis + 2) % 3]);
    }
    // A crossing may lie up to a cell outside the brick that keeps it.
    const Cell around = (scale_.reach().cast<std::int64_t>() + brick_side) / brick_side;
    map_.for_each_in({entry.key - around, entry.key + around},
                     [&](const Entry& other) { seed(entry, other); });
    squared_.fill(squared_cap);
    for (int axis = 0; axis < lattice_.axes(); ++axis) {
        spread(axis);
    }
    Clearance clearance{std::vector<std::uint8_t>(lattice_.cells())};
    for (int cell = 0; cell < std::ssize(clearance.cells); ++cell) {
        clearance.cells[cell] = air[cell] ? scale_.root(squared_[cell]) : 0;
    }
    return clearance;
}

void ClearanceFinder::seed(const Entry& entry, const Entry& other)
{
    constexpr int steps = ClearanceScale::steps_per_cell;
    const Eigen::Array3i shift =
        ((other.key - entry.key) * brick_side).cast<int>() + scale_.reach();
    const Eigen::Array3i last = lattice_.brick_size().cast<int>() + 2 * scale_.reach() - 1;
    // Crossings are in order of z, so only those of the layers within reach are looked at.
    const auto& crossings = other.brick->crossings;
    const auto from_layer = [&](int z) {
        return std::ranges::lower_bound(crossings, (z - shift.z()) * 256, {}, &Crossing::cell);
    };
    for (const Crossing& crossing : std::span(from_layer(-1), from_layer(last.z() + 2))) {
        const int cell = crossing.cell();
        const std::array place{(cell & 15) + shift.x(), (cell >> 4 & 15) + shift.y(),
                               (cell >> 8) + shift.z()};
        const int axis = crossing.direction() >> 1;
        const int u = axis == 2 ? 0 : axis + 1;
        const int v = axis == 0 ? 2 : axis - 1;
        if (place[u] < 0 || place[u] > last[u] || place[v] < 0 || place[v] > last[v]) {
            continue;
        }
        const auto offset = static_cast<int>(crossing.distance() * steps + 0.5);
        const int along = place[axis] * steps + (crossing.direction() % 2 == 0 ? -offset : offset);
        if (along >= 0 && along <= last[axis] * steps) {
            const int index = place[v] * seeds_[axis].width + place[u];
            seeds_[axis].lower(index, scale_.row_from(axis, along), 0);
            seeds_[axis].used[index] = 1;
        }
    }
}

void ClearanceFinder::spread(int axis)
{
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const Eigen::Array3i size = lattice_.brick_size().cast<int>();
    const auto for_each_near = [&](int along, int source, const auto& visit) {
        const int reach = scale_.reach()[along];
        const int place = source - reach;
        const int last = std::min(place + reach, size[along] - 1);
        for (int target = std::max(place - reach, 0); target <= last; ++target) {
            visit(target, scale_.squared(along, std::abs(target - place)));
        }
    };

    const Rows& seeds = seeds_[axis];
    done_.reset(size[u], size[v]);
    for (int j = 0; j * seeds.width < std::ssize(seeds.rows); ++j) {
        const auto used = std::span(seeds.used).subspan(j * seeds.width, seeds.width);
        if (std::ranges::find(used, 1) == used.end()) {
            continue;
        }
        halfway_.reset(size[u], 1);
        for (int i = 0; i < seeds.width; ++i) {
            if (used[i] != 0) {
                const Row row = seeds.rows[j * seeds.width + i];
                for_each_near(u, i, [&](int target, std::int16_t extra) {
                    halfway_.lower(target, row, extra);
                });
            }
        }
        for_each_near(v, j, [&](int target, std::int16_t extra) {
            for (int i = 0; i < size[u]; ++i) {
                done_.lower(target * size[u] + i, halfway_.rows[i], extra);
            }
        });
    }

    const int stride = index_step[2 * axis + 1];
    for (int index = 0; index < std::ssize(done_.rows); ++index) {
        const auto lanes = std::bit_cast<std::array<std::int16_t, brick_side>>(done_.rows[index]);
        int cell = cell_on_line(axis, index / size[u] * brick_side + index % size[u], 0);
        for (const std::int16_t squared : lanes) {
            squared_[cell] = std::min(squared_[cell], squared);
            cell += stride;
        }
    }
}

unsigned differing_sides(const Lattice& lattice, const Clearance& a, const Clearance& b)
{
    return lattice.sides_where([&](int cell) { return a[cell] != b[cell]; });
}

} // namespace atrium::rooms
