#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace atrium::rooms {

/// Eight lanes, which every processor's vector unit has.
using Shorts [[gnu::vector_size(16)]] = std::int16_t;

template <class Lane>
[[nodiscard]] Shorts load_shorts(const Lane* lanes)
{
    using Narrow [[gnu::vector_size(8 * sizeof(Lane))]] = Lane;
    Narrow narrow;
    std::memcpy(&narrow, lanes, sizeof narrow);
    return __builtin_convertvector(narrow, Shorts);
}

template <class Lane>
void store_shorts(Shorts shorts, Lane* lanes)
{
    using Narrow [[gnu::vector_size(8 * sizeof(Lane))]] = Lane;
    const auto narrow = __builtin_convertvector(shorts, Narrow);
    std::memcpy(lanes, &narrow, sizeof narrow);
}

/// A bit for each lane of a comparison's result.
[[nodiscard]] inline unsigned lane_bits(Shorts passed)
{
    const auto halves =
        std::bit_cast<std::array<std::uint64_t, 2>>(passed & Shorts{1, 2, 4, 8, 16, 32, 64, 128});
    return ((halves[0] | halves[1]) * 0x0001'0001'0001'0001U) >> 48U;
}

} // namespace atrium::rooms
