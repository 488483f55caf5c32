#pragma once

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/detail/simd.hpp>

#include "node.hpp"

namespace atrium::bvh {

using simd::Float4;
using simd::Int4;
using simd::to_float4;
using simd::yzx;

/// A box in two SIMD registers. It starts empty.
struct PackedBox {
    [[nodiscard]] static PackedBox of(const Box& box)
    {
        return {to_float4(box.min()), to_float4(box.max())};
    }

    void extend(const PackedBox& other)
    {
        low = simd::min(low, other.low);
        high = simd::max(high, other.high);
    }

    [[nodiscard]] float half_area() const
    {
        const Float4 size = high - low;
        const Float4 faces = size * yzx(size);
        return faces[0] + faces[1] + faces[2];
    }

    /// The same margins as toolkit::padded.
    [[nodiscard]] PackedBox padded() const
    {
        const Float4 margin = simd::max(-low, high) * toolkit::position_margin +
                              simd::max_xyz(high - low) * toolkit::size_margin;
        return {low - margin, high + margin};
    }

    [[nodiscard]] Box unpacked() const
    {
        return {Vec3(low[0], low[1], low[2]), Vec3(high[0], high[1], high[2])};
    }

    Float4 low = Float4{} + infinity;
    Float4 high = Float4{} - infinity;
};

} // namespace atrium::bvh
