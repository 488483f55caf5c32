#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <atrium/toolkit/detail/simd.hpp>

namespace atrium::rooms {

/// Eight lanes, which every processor's vector unit has.
using Shorts = simd::Vector<std::int16_t, 8>;

template <class Lane>
[[nodiscard]] Shorts load_shorts(const Lane* lanes)
{
    using Narrow = simd::Vector<Lane, 8>;
    return ATRIUM_CONVERT(simd::load<Narrow>(lanes), Shorts);
}

template <class Lane>
void store_shorts(Shorts shorts, Lane* lanes)
{
    using Narrow = simd::Vector<Lane, 8>;
    simd::store(lanes, ATRIUM_CONVERT(shorts, Narrow));
}

/// A bit for each lane of a comparison's result.
[[nodiscard]] inline unsigned lane_bits(Shorts passed)
{
    const auto halves =
        std::bit_cast<std::array<std::uint64_t, 2>>(passed & Shorts{1, 2, 4, 8, 16, 32, 64, 128});
    return ((halves[0] | halves[1]) * 0x0001'0001'0001'0001U) >> 48U;
}

} // namespace atrium::rooms
