#pragma once

#include <limits>

#include <atrium/toolkit/detail/simd.hpp>

namespace atrium::generic {

/// A bounding box in SIMD registers. The fourth lanes are zero.
struct Extent {
    [[nodiscard]] static Extent of(const Box& box)
    {
        return {simd::to_float4(box.min()), simd::to_float4(box.max())};
    }

    simd::Float4 low;
    simd::Float4 high;
};

/// The gap, in metres, within which the surfaces in two boxes count as touching. It is the rounding
/// error of single precision where they meet. Each object's padded bounds allow for it.
[[nodiscard]] inline float contact_tolerance(const Extent& a, const Extent& b)
{
    const auto reach = [](const Extent& box) {
        return simd::max_xyz(simd::max(box.high, -box.low));
    };
    return simd::min(reach(a), reach(b))[0] * std::numeric_limits<float>::epsilon();
}

/// Whether two boxes that are not empty touch, to within rounding. If they do, so do any boxes that
/// contain them, and so do their padded bounds.
[[nodiscard]] inline bool extents_touch(const Extent& a, const Extent& b)
{
    const float gap = simd::max_xyz(simd::max(a.low - b.high, b.low - a.high))[0];
    return gap <= 2 * contact_tolerance(a, b);
}

} // namespace atrium::generic
