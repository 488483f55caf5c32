#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace atrium::rooms {

/// Numbers things in a brick from 1.
using Label = std::uint16_t;
inline constexpr Label no_air = 0;

/// A label for each cell of a brick, in as few bytes as they need: none, if they are all alike.
class PackedLabels {
public:
    /// All no_air.
    PackedLabels() = default;
    explicit PackedLabels(std::span<const Label> labels);

    [[nodiscard]] Label operator[](int cell) const
    {
        if (low_.empty()) {
            return only_;
        }
        return high_.empty() ? low_[cell] : low_[cell] | high_[cell] << 8U;
    }
    /// `labels` is as long as what this was made from.
    void unpack(std::span<Label> labels) const;
    [[nodiscard]] std::size_t bytes() const { return low_.size() + high_.size(); }

    friend bool operator==(const PackedLabels&, const PackedLabels&) = default;

private:
    Label only_ = no_air;
    std::vector<std::uint8_t> low_;
    std::vector<std::uint8_t> high_;
};

} // namespace atrium::rooms
