#pragma once

#include <span>
#include <vector>

#include <plan/floor_plan.hpp>

namespace atrium::plan {

/// A stretch of matter, or a sheet, on a vertical line.
struct SolidSpan {
    /// `rock` is the matter around a level whose faces look inward.
    enum class Kind : std::uint8_t { built, rock, prop };

    float bottom;
    float top;
    MaterialId material;
    Kind kind;
};

/// Air above a floor. Props do not count.
struct OpenSpan {
    float floor;
    /// Infinite under the open sky.
    float ceiling;
    int cell;
};

/// What lies on the vertical line through each cell of a grid, from the top down.
class Columns {
public:
    Columns(World& world, const Grid& grid, const std::function<void(double)>& progress);

    [[nodiscard]] std::span<const SolidSpan> slabs(int cell) const
    {
        return {slabs_.begin() + slab_starts_[cell], slabs_.begin() + slab_starts_[cell + 1]};
    }
    [[nodiscard]] std::span<const OpenSpan> gaps(int cell) const
    {
        return {gaps_.begin() + gap_starts_[cell], gaps_.begin() + gap_starts_[cell + 1]};
    }
    [[nodiscard]] std::span<const OpenSpan> all_gaps() const { return gaps_; }
    /// The height of open terrain that has nothing built over it, which is not among the slabs.
    [[nodiscard]] std::optional<float> bare_ground(int cell) const { return bare_ground_[cell]; }
    /// The bounds of the whole world.
    [[nodiscard]] const Box& bounds() const { return bounds_; }

private:
    Box bounds_;
    std::vector<SolidSpan> slabs_;
    std::vector<OpenSpan> gaps_;
    std::vector<std::optional<float>> bare_ground_;
    std::vector<int> slab_starts_{0};
    std::vector<int> gap_starts_{0};
};

} // namespace atrium::plan
