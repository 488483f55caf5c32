#pragma once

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

} // namespace atrium::rooms
