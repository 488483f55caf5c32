#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace atrium::rooms {

/// Numbers the components or basins of one brick, from 1.
using Label = std::uint16_t;
inline constexpr Label no_air = 0;

/// A label for each cell of a brick, stored in one or two bytes each, or in none if all are equal.
/// A row of cells that repeats one of the two rows beside it shares that row's bytes.
class PackedLabels {
public:
    /// Every cell is no_air.
    PackedLabels() = default;
    explicit PackedLabels(std::span<const Label> labels);

    [[nodiscard]] Label operator[](int cell) const
    {
        if (low_.empty()) {
            return only_;
        }
        const int at = rows_[cell >> 4] << 4 | (cell & 15);
        return high_.empty() ? low_[at] : low_[at] | high_[at] << 8U;
    }
    /// `labels` must be as long as the span that this was made from.
    void unpack(std::span<Label> labels) const;
    [[nodiscard]] std::size_t bytes() const { return rows_.size() + low_.size() + high_.size(); }

    friend bool operator==(const PackedLabels&, const PackedLabels&) = default;

private:
    Label only_ = no_air;
    /// For each row of 16 cells, where its bytes start, divided by 16.
    std::vector<std::uint8_t> rows_;
    std::vector<std::uint8_t> low_;
    std::vector<std::uint8_t> high_;
};

} // namespace atrium::rooms
