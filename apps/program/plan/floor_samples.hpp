#pragma once

#include <span>
#include <vector>

#include "section.hpp"

namespace atrium::plan {

/// Cells of a plan's floor at which something costly is measured. Every other cell goes by the
/// sample that is the fewest steps away, and no step crosses a wall.
class FloorSamples {
public:
    /// Starts with samples about `spacing` cells apart, and one in every nook.
    FloorSamples(const FloorPlan& floor_plan, std::span<const Line> walls, int spacing);

    /// The samples' cells, in the order in which they were added.
    [[nodiscard]] std::span<const int> cells() const { return samples_; }

    /// Adds up to `most` more where neighbouring ones differ by over `tolerance`, the greatest
    /// differences first, and none within `spacing` cells of another. `values` has one a sample.
    void refine(std::span<const float> values, float tolerance, int spacing, std::size_t most);

    /// A value for each cell, which changes evenly from sample to sample; NaN off the floor.
    [[nodiscard]] std::vector<float> blend(std::span<const float> values) const;

private:
    [[nodiscard]] bool are_joined(int cell, int other) const;
    void add(int cell, int reach);
    void adopt(int cell);
    /// Along the rows if `side` is 0, and down the columns if it is 1.
    void blur(std::vector<float>& field, std::span<const int> radii, int side) const;

    const FloorPlan& floor_plan_;
    std::vector<bool> open_;
    std::vector<int> samples_;
    /// For each cell, its sample's index, and the steps to that.
    std::vector<int> nearest_;
    std::vector<int> steps_;
};

} // namespace atrium::plan
