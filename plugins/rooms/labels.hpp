#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace atrium::rooms {

/// Numbers things in a brick from 1.
using Label = std::uint16_t;
inline constexpr Label no_air = 0;

/// A label for each cell of a brick, in as few bits as they need: none, if they are all alike.
class Labels {
public:
    /// All no_air.
    Labels() = default;
    explicit Labels(std::span<const Label> labels);

    [[nodiscard]] Label operator[](int cell) const
    {
        if (bits_ == 0) {
            return lowest_;
        }
        const auto bit = static_cast<unsigned>(cell) * bits_;
        return lowest_ + ((words_[bit / 64] >> (bit % 64)) & ((1U << bits_) - 1));
    }
    /// `labels` is as long as what this was made from.
    void unpack(std::span<Label> labels) const;
    [[nodiscard]] std::size_t bytes() const { return words_.size() * sizeof(std::uint64_t); }

    friend bool operator==(const Labels&, const Labels&) = default;

private:
    std::vector<std::uint64_t> words_;
    Label lowest_ = no_air;
    unsigned bits_ = 0;
};

} // namespace atrium::rooms
