// Chooses the bricks of one column, as part of step 1 in room_store.cpp.
//
// The column's bricks run from the lowest face within its reach to the highest. Between those, a
// brick is left out if no face is in its window, for then it holds nothing but large air, or
// matter. The missing bricks form gaps.

#include "column_bricks.hpp"

#include <algorithm>

#include "plan_view.hpp"

namespace atrium::rooms {

ColumnBricks::ColumnBricks(const Traversal& geometry, const Lattice& lattice, double cap)
    : geometry_(geometry), lattice_(lattice), large_(lattice, cap)
{
}

void ColumnBricks::find(const Cell& column, const Heights& heights, std::vector<Cell>& keys)
{
    Extent reach = reach_of_columns(lattice_, {column, column});
    reach.min().y() = std::max(reach.min().y(), heights.min()[0]);
    reach.max().y() = std::min(reach.max().y(), heights.max()[0]);
    const BrickRange allowed = BrickRange::reaching(reach);
    Extent windows = large_.window(column);
    windows.min().y() = reach.min().y();
    windows.max().y() = reach.max().y();

    // Returns the bricks that come within `margin` cells of the part of a face in `extent`.
    const auto bricks_near = [&](const LatticeFace& face, const Extent& extent, double margin) {
        const auto [low, high] = face.range_within(extent, 1);
        const Cell ends = brick_of(round_down({low + 1 - margin, high + margin, 0}));
        return std::pair(std::max(ends[0], allowed.first.y()), std::min(ends[1], allowed.last.y()));
    };
    std::int64_t y = allowed.last.y() + 1;
    std::int64_t top = allowed.first.y() - 1;
    std::vector<std::pair<std::int64_t, std::int64_t>> needed;
    for (const LatticeFace& face : faces_.find(geometry_, lattice_, windows)) {
        const auto near =
            bricks_near(face, windows, static_cast<double>(large_.margin().y()) + 0.5);
        if (needed.empty() || needed.back() != near) {
            needed.push_back(near);
        }
        if (const auto [low, high] = bricks_near(face, reach, brick_margin);
            low <= high && (low < y || high > top) && touches_columns(face, reach)) {
            y = std::min(y, low);
            top = std::max(top, high);
        }
    }
    std::ranges::sort(needed);
    for (const auto& [low, high] : needed) {
        for (y = std::max(y, low); y <= std::min(high, top); ++y) {
            keys.emplace_back(column.x(), y, column.z());
        }
    }
}

} // namespace atrium::rooms
