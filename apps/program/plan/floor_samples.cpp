// Adaptive sampling of a costly value, such as loudness, over a plan's floor. Each cell belongs to
// its nearest sample by breadth-first distance, which never crosses a wall: a geodesic Voronoi
// diagram. New samples go where neighbouring ones differ most. The result is smoothed by a
// separable box blur, run twice, that also stops at walls.

#include "floor_samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "outlines.hpp"

namespace atrium::plan {
namespace {

/// Metres. Floors whose heights differ by more are not blended, since a ledge casts a shadow.
constexpr float tallest_blended_step = 1;

void close_cells_along(const Line& line, const Grid& grid, std::vector<bool>& open)
{
    for (std::size_t i = 1; i < line.size(); ++i) {
        const Point along = line[i] - line[i - 1];
        const int pieces = 1 + static_cast<int>(2 * along.norm());
        for (int piece = 0; piece <= pieces; ++piece) {
            const Point at = line[i - 1] + along * (static_cast<float>(piece) / pieces);
            const Eigen::Array2i place = at.array().floor().cast<int>();
            if (const int cell = grid.index(place.x(), place.y()); cell >= 0) {
                open[cell] = false;
            }
        }
    }
}

} // namespace

FloorSamples::FloorSamples(const FloorPlan& floor_plan, std::span<const Line> walls, int spacing)
    : floor_plan_(floor_plan), nearest_(floor_plan.cells.size(), -1),
      steps_(floor_plan.cells.size(), std::numeric_limits<int>::max())
{
    const Grid& grid = floor_plan.grid;
    for (const Cell& cell : floor_plan.cells) {
        open_.push_back(cell.fill == Fill::floor);
    }
    for (const Line& wall : walls) {
        close_cells_along(wall, grid, open_);
    }
    const std::vector<int> clearance =
        clearances(grid, std::vector<int>(open_.begin(), open_.end()));
    for (int row = spacing / 2; row < grid.rows; row += spacing) {
        for (int column = spacing / 2; column < grid.columns; column += spacing) {
            if (const int cell = grid.index(column, row); open_[cell] && clearance[cell] > 0) {
                add(cell, spacing);
            }
        }
    }
    std::vector<int> unreached;
    for (int cell = 0; cell < grid.size(); ++cell) {
        if (open_[cell] && nearest_[cell] < 0) {
            unreached.push_back(cell);
        }
    }
    std::ranges::stable_sort(unreached, std::greater(), [&](int cell) { return clearance[cell]; });
    for (const int cell : unreached) {
        if (nearest_[cell] < 0 && clearance[cell] > 0) {
            add(cell, spacing);
        } else if (nearest_[cell] < 0) {
            adopt(cell);
        }
    }
}

bool FloorSamples::are_joined(int cell, int other) const
{
    return other >= 0 && open_[cell] && open_[other] &&
           ((floor_plan_.cells[cell].bare && floor_plan_.cells[other].bare) ||
            std::abs(floor_plan_.cells[cell].floor - floor_plan_.cells[other].floor) <=
                tallest_blended_step);
}

void FloorSamples::add(int cell, int reach)
{
    const int sample = static_cast<int>(samples_.size());
    samples_.push_back(cell);
    nearest_[cell] = sample;
    steps_[cell] = 0;
    std::vector<int> queue{cell};
    for (std::size_t next = 0; next < queue.size() && steps_[queue[next]] < reach; ++next) {
        const int from = queue[next];
        for (const int to : floor_plan_.grid.neighbours(from)) {
            if (are_joined(from, to) && steps_[from] + 1 < steps_[to]) {
                steps_[to] = steps_[from] + 1;
                nearest_[to] = sample;
                queue.push_back(to);
            }
        }
    }
}

/// A sliver along a wall is not worth a sample of its own.
void FloorSamples::adopt(int cell)
{
    for (const int other : floor_plan_.grid.neighbours(cell)) {
        if (are_joined(cell, other) && steps_[other] < steps_[cell] - 1) {
            steps_[cell] = steps_[other] + 1;
            nearest_[cell] = nearest_[other];
        }
    }
}

void FloorSamples::refine(std::span<const float> values, float tolerance, int spacing,
                          std::size_t most)
{
    std::vector<std::pair<float, int>> candidates;
    for (int cell = 0; cell < floor_plan_.grid.size(); ++cell) {
        if (nearest_[cell] < 0 || steps_[cell] < spacing) {
            continue;
        }
        float difference = 0;
        for (const int other : floor_plan_.grid.neighbours(cell)) {
            if (are_joined(cell, other) && nearest_[other] >= 0) {
                difference = std::max(difference,
                                      std::abs(values[nearest_[cell]] - values[nearest_[other]]));
            }
        }
        if (difference > tolerance) {
            candidates.emplace_back(difference * static_cast<float>(steps_[cell]), cell);
        }
    }
    std::ranges::sort(candidates, std::greater());
    const std::size_t limit = samples_.size() + most;
    for (const auto& [weight, cell] : candidates) {
        if (samples_.size() < limit && steps_[cell] >= spacing) {
            add(cell, 2 * steps_[cell]);
        }
    }
}

std::vector<float> FloorSamples::blend(std::span<const float> values) const
{
    std::vector<int> areas(samples_.size());
    for (const int sample : nearest_) {
        if (sample >= 0) {
            ++areas[sample];
        }
    }
    // A blur as wide as the samples are apart turns their steps into slopes.
    std::vector<float> field(nearest_.size(), std::numeric_limits<float>::quiet_NaN());
    std::vector<int> radii(nearest_.size());
    for (std::size_t cell = 0; cell < field.size(); ++cell) {
        if (const int sample = nearest_[cell]; sample >= 0) {
            field[cell] = values[sample];
            radii[cell] = static_cast<int>(std::lround(0.45 * std::sqrt(areas[sample])));
        }
    }
    for (const int side : {0, 1, 0, 1}) {
        blur(field, radii, side);
    }
    return field;
}

void FloorSamples::blur(std::vector<float>& field, std::span<const int> radii, int side) const
{
    const Grid& grid = floor_plan_.grid;
    const auto leads_to = [&](int cell, int other) {
        return are_joined(cell, other) && nearest_[other] >= 0;
    };
    std::vector<int> run;
    std::vector<double> sums;
    for (int first = 0; first < grid.size(); ++first) {
        if (nearest_[first] < 0 || leads_to(first, grid.neighbours(first)[side + 2])) {
            continue;
        }
        run = {first};
        while (leads_to(run.back(), grid.neighbours(run.back())[side])) {
            run.push_back(grid.neighbours(run.back())[side]);
        }
        sums = {0};
        for (const int cell : run) {
            sums.push_back(sums.back() + field[cell]);
        }
        const int length = static_cast<int>(run.size());
        for (int i = 0; i < length; ++i) {
            const int begin = std::max(0, i - radii[run[i]]);
            const int end = std::min(length, i + radii[run[i]] + 1);
            field[run[i]] = static_cast<float>((sums[end] - sums[begin]) / (end - begin));
        }
    }
}

} // namespace atrium::plan
