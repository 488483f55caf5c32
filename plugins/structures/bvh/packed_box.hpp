#pragma once

#include <cstring>

#include <atrium/toolkit/bounds.hpp>

#include "node.hpp"

namespace atrium::bvh {

// The three axes and a spare lane, so that each operation on them is one instruction. They are the
// compiler's own vectors, since Highway's fallback has only one lane, and Eigen fills its vectors
// through memory, which stalls.
using Axes [[gnu::vector_size(16)]] = float;
using AxisBits [[gnu::vector_size(16)]] = std::int32_t;

[[nodiscard]] inline Axes axes_of(const Vec3& vector, float spare = 0)
{
    return Axes{vector.x(), vector.y(), vector.z(), spare};
}

[[nodiscard]] inline Axes lesser(Axes a, Axes b)
{
    return a < b ? a : b;
}

[[nodiscard]] inline Axes greater(Axes a, Axes b)
{
    return a > b ? a : b;
}

/// y, z and x.
[[nodiscard]] inline Axes rolled(Axes values)
{
    return __builtin_shufflevector(values, values, 1, 2, 0, 3);
}

/// In each of the three lanes.
[[nodiscard]] inline Axes greatest(Axes values)
{
    return greater(values, rolled(greater(values, rolled(values))));
}

[[nodiscard]] inline std::array<Axes, 4> transposed(const std::array<Axes, 4>& rows)
{
    const auto low = [](Axes a, Axes b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
    const auto high = [](Axes a, Axes b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
    const std::array mixed{low(rows[0], rows[2]), low(rows[1], rows[3]), high(rows[0], rows[2]),
                           high(rows[1], rows[3])};
    return {low(mixed[0], mixed[1]), high(mixed[0], mixed[1]), low(mixed[2], mixed[3]),
            high(mixed[2], mixed[3])};
}

template <class Lanes>
[[nodiscard]] Lanes read(const void* from)
{
    Lanes lanes;
    std::memcpy(&lanes, from, sizeof(lanes));
    return lanes;
}

template <class Lanes>
void write(void* to, const Lanes& lanes)
{
    std::memcpy(to, &lanes, sizeof(lanes));
}

struct PackedBox {
    [[nodiscard]] static PackedBox of(const Box& box)
    {
        return {axes_of(box.min()), axes_of(box.max())};
    }

    void extend(const PackedBox& other)
    {
        low = lesser(low, other.low);
        high = greater(high, other.high);
    }

    [[nodiscard]] float half_area() const
    {
        const Axes size = high - low;
        const Axes faces = size * rolled(size);
        return faces[0] + faces[1] + faces[2];
    }

    /// As toolkit::padded.
    [[nodiscard]] PackedBox padded() const
    {
        const Axes margin = greater(-low, high) * toolkit::position_margin +
                            greatest(high - low) * toolkit::size_margin;
        return {low - margin, high + margin};
    }

    [[nodiscard]] Box unpacked() const
    {
        return {Vec3(low[0], low[1], low[2]), Vec3(high[0], high[1], high[2])};
    }

    Axes low = Axes{} + infinity;
    Axes high = Axes{} - infinity;
};

} // namespace atrium::bvh
