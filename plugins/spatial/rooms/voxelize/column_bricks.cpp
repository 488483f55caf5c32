// Chooses the bricks of one column, as part of step 1 in room_store.cpp.
//
// The column gets a brick wherever a face is within reach, and also the bricks in between. Only a
// long empty stretch is left as a gap, with bricks at its two ends.

#include "column_bricks.hpp"

#include <algorithm>

#include "plan_view.hpp"

namespace atrium::rooms {
namespace {

/// An empty stretch of a column becomes a gap only if it is over this many paddings long. A gap
/// saves bricks, but counts as having the largest clearance, however narrow the shaft is.
constexpr int min_gap_in_paddings = 6;

/// Returns the y of the lowest and the highest brick in a column that a face can affect.
std::pair<std::int64_t, std::int64_t> heights_in_column(const LatticeFace& face,
                                                        const Extent& reach)
{
    Extent part = face.bounds;
    if (!is_upright(face)) {
        double low = part.max().y();
        double high = part.min().y();
        for (const Point& corner : plan_corners(reach)) {
            const double y = -face.height_of(corner) / face.normal.y();
            low = std::min(low, y);
            high = std::max(high, y);
        }
        part.min().y() = std::max(low, part.min().y());
        part.max().y() = std::min(high, part.max().y());
    }
    const auto range = BrickRange::reaching(part);
    return {range.first.y(), range.last.y()};
}

} // namespace

ColumnBricks::ColumnBricks(const Traversal& geometry, const Lattice& lattice, double cap)
    : geometry_(geometry), lattice_(lattice), padding_(std::lround(std::ceil(cap / brick_side)))
{
}

void ColumnBricks::find(const Cell& column, const Heights& heights, std::vector<Cell>& keys)
{
    Extent reach = reach_of_columns(lattice_, {column, column});
    reach.min().y() = std::max(reach.min().y(), heights.min()[0]);
    reach.max().y() = std::min(reach.max().y(), heights.max()[0]);
    const BrickRange allowed = BrickRange::reaching(reach);
    std::vector<std::pair<std::int64_t, std::int64_t>> touched;
    for (const LatticeFace& face : faces_.find(geometry_, lattice_, reach)) {
        if (touches_columns(face, reach)) {
            const auto [low, high] = heights_in_column(face, reach);
            if (low <= allowed.last.y() && high >= allowed.first.y()) {
                touched.emplace_back(std::max(low, allowed.first.y()),
                                     std::min(high, allowed.last.y()));
            }
        }
    }
    if (touched.empty()) {
        return;
    }
    std::ranges::sort(touched);
    std::int64_t y = touched.front().first;
    const auto fill_to = [&](std::int64_t last) {
        for (; y <= last; ++y) {
            keys.emplace_back(column.x(), y, column.z());
        }
    };
    for (const auto& [low, high] : touched) {
        if (low - y > min_gap_in_paddings * padding_) {
            fill_to(y + padding_ - 1);
            y = low - padding_;
        }
        fill_to(high);
    }
}

} // namespace atrium::rooms
