#include "brick.hpp"

#include <algorithm>
#include <bit>

namespace atrium::rooms {

Labels::Labels(std::span<const Label, brick_cells> labels)
{
    const auto [lowest, highest] = std::ranges::minmax(labels);
    lowest_ = lowest;
    if (highest == lowest) {
        return;
    }
    // A power of two, so that no label straddles two words.
    const auto spread = static_cast<unsigned>(highest - lowest);
    bits_ = std::bit_ceil(static_cast<unsigned>(std::bit_width(spread)));
    words_.resize(brick_cells * bits_ / 64);
    for (unsigned cell = 0; cell < brick_cells; ++cell) {
        const unsigned bit = cell * bits_;
        words_[bit / 64] |= static_cast<std::uint64_t>(labels[cell] - lowest) << (bit % 64);
    }
}

Crossing::Crossing(int cell, int direction, double distance, const Point& normal)
    : link_(cell * direction_count + direction), distance_(std::lround(distance * 65535)),
      normal_((normal * 32767).cast<std::int16_t>())
{
}

} // namespace atrium::rooms
