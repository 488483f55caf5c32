// Turns a grid of labels into polygons, by tracing the boundary of each label and simplifying it.

#include "outlines.hpp"

#include <algorithm>

namespace atrium::plan {
namespace {

/// Simplifies a line by the Douglas-Peucker algorithm.
Line simplified(const Line& line)
{
    // Just under one cell, so that the stairs of a slanting edge become straight.
    constexpr float tolerance = 0.99F;
    Line kept;
    std::vector<std::size_t> ends{line.size() - 1};
    for (std::size_t start = 0; !ends.empty();) {
        std::size_t farthest = start;
        float most = tolerance;
        for (std::size_t i = start + 1; i < ends.back(); ++i) {
            if (const float off = distance_to_segment(line[i], line[start], line[ends.back()]);
                off > most) {
                most = off;
                farthest = i;
            }
        }
        if (farthest != start) {
            ends.push_back(farthest);
        } else {
            kept.push_back(line[start]);
            start = ends.back();
            ends.pop_back();
        }
    }
    return kept;
}

/// Walks clockwise along the sides of cells, which are numbered as in Grid::neighbours.
Line trace_ring(const Grid& grid, std::span<const int> labels, int cell, int side,
                std::vector<bool>& walked)
{
    static const std::array<Point, 4> side_starts{{{1, 0}, {1, 1}, {0, 1}, {0, 0}}};
    const int label = labels[cell];
    const auto inside = [&](int other) { return other >= 0 && labels[other] == label; };
    Line ring;
    while (!walked[4 * cell + side]) {
        walked[4 * cell + side] = true;
        const Eigen::Vector2i place(cell % grid.columns, cell / grid.columns);
        ring.emplace_back(place.cast<float>() + side_starts[side]);
        const int ahead = grid.neighbours(cell)[(side + 1) % 4];
        if (!inside(ahead)) {
            side = (side + 1) % 4;
        } else if (const int outward = grid.neighbours(ahead)[side]; inside(outward)) {
            cell = outward;
            side = (side + 3) % 4;
        } else {
            cell = ahead;
        }
    }
    ring.push_back(ring.front());
    return simplified(ring);
}

} // namespace

float distance_to_segment(const Point& point, const Point& from, const Point& to)
{
    const Point along = to - from;
    const float share = (point - from).dot(along) / std::max(along.squaredNorm(), 1e-6F);
    return (point - from - std::clamp(share, 0.0F, 1.0F) * along).norm();
}

std::map<int, std::vector<Line>> outlines(const Grid& grid, std::span<const int> labels)
{
    constexpr int top = 3;
    std::map<int, std::vector<Line>> rings;
    std::vector<bool> walked(4 * labels.size());
    for (int cell = 0; cell < grid.size(); ++cell) {
        const int above = cell - grid.columns;
        if (labels[cell] != 0 && !walked[4 * cell + top] &&
            (above < 0 || labels[above] != labels[cell])) {
            rings[labels[cell]].push_back(trace_ring(grid, labels, cell, top, walked));
        }
    }
    return rings;
}

std::vector<int> clearances(const Grid& grid, std::span<const int> labels)
{
    std::vector<int> clearance(labels.size(), grid.size());
    const auto relax = [&](int cell) {
        for (const int other : grid.neighbours(cell)) {
            const bool same = other >= 0 && labels[other] == labels[cell];
            clearance[cell] = std::min(clearance[cell], same ? clearance[other] + 1 : 0);
        }
    };
    for (int cell = 0; cell < grid.size(); ++cell) {
        relax(cell);
    }
    for (int cell = grid.size() - 1; cell >= 0; --cell) {
        relax(cell);
    }
    return clearance;
}

} // namespace atrium::plan
