#pragma once

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/detail/simd.hpp>

// Shapes that tell at once which of a cell's eight children they touch, with a bit for each. The
// bits of a child's number say whether it is the upper half in x, y and z.

namespace atrium::sound::air {

using Octants = unsigned;

[[nodiscard]] inline Box octant_of(const Box& cell, const Vec3& middle, int octant)
{
    const std::array planes{cell.min().data(), middle.data(), cell.max().data()};
    const int x = octant & 1;
    const int y = octant >> 1 & 1;
    const int z = octant >> 2;
    return {Vec3(planes[x][0], planes[y][1], planes[z][2]),
            Vec3(planes[x + 1][0], planes[y + 1][1], planes[z + 1][2])};
}

/// Of a cell that `box` touches.
[[nodiscard]] inline Octants octants_in(const Box& box, const Vec3& middle)
{
    const auto along = [&](int axis, Octants lower) {
        return lower * static_cast<Octants>(box.min()[axis] <= middle[axis]) |
               (0xFF - lower) * static_cast<Octants>(box.max()[axis] >= middle[axis]);
    };
    return along(0, 0x55) & along(1, 0x33) & along(2, 0x0F);
}

struct Everywhere {
    [[nodiscard]] static bool touches(const Box& /*box*/) { return true; }
    [[nodiscard]] static Octants octants(const Box& /*cell*/, const Vec3& /*middle*/)
    {
        return 0xFF;
    }
};

/// The space within `margin` of a segment, along each axis.
class Beam {
public:
    Beam(const Vec3& from, const Vec3& to, float margin)
        : from_(simd::to_float4(from)), inverse_{toolkit::safe_reciprocal(to.x() - from.x()),
                                                 toolkit::safe_reciprocal(to.y() - from.y()),
                                                 toolkit::safe_reciprocal(to.z() - from.z()), 0},
          slack_(simd::max(inverse_, -inverse_) * margin)
    {
    }

    [[nodiscard]] bool touches(const Box& box) const
    {
        const auto [enter, exit] = between(share_at(box.min()), share_at(box.max()));
        return std::max({enter[0], enter[1], enter[2]}) <= std::min({exit[0], exit[1], exit[2]});
    }

    [[nodiscard]] Octants octants(const Box& cell, const Vec3& middle) const
    {
        const SlabIntervals low = between(share_at(cell.min()), share_at(middle));
        const SlabIntervals high = between(share_at(middle), share_at(cell.max()));
        // A lane for each of the four children in one layer.
        const auto in_x = [](simd::Float4 a, simd::Float4 b) {
            return simd::Float4{a[0], b[0], a[0], b[0]};
        };
        const auto in_y = [](simd::Float4 a, simd::Float4 b) {
            return simd::Float4{a[1], a[1], b[1], b[1]};
        };
        const auto in_z = [](simd::Float4 a) { return simd::Float4{a[2], a[2], a[2], a[2]}; };
        const simd::Float4 enter =
            simd::max(in_x(low.enter, high.enter), in_y(low.enter, high.enter));
        const simd::Float4 exit = simd::min(in_x(low.exit, high.exit), in_y(low.exit, high.exit));
        const auto layer = [&](const SlabIntervals& z) {
            return simd::max(enter, in_z(z.enter)) <= simd::min(exit, in_z(z.exit));
        };
        const simd::Int4 bits =
            (layer(low) & simd::Int4{1, 2, 4, 8}) | (layer(high) & simd::Int4{16, 32, 64, 128});
        return bits[0] | bits[1] | bits[2] | bits[3];
    }

private:
    /// For each axis, as shares of the segment.
    struct SlabIntervals {
        simd::Float4 enter;
        simd::Float4 exit;
    };

    [[nodiscard]] simd::Float4 share_at(const Vec3& planes) const
    {
        return (simd::to_float4(planes) - from_) * inverse_;
    }
    [[nodiscard]] SlabIntervals between(simd::Float4 a, simd::Float4 b) const
    {
        return {simd::max(simd::min(a, b) - slack_, simd::Float4{}),
                simd::min(simd::max(a, b) + slack_, simd::Float4{1, 1, 1, 1})};
    }

    simd::Float4 from_;
    simd::Float4 inverse_;
    simd::Float4 slack_;
};

} // namespace atrium::sound::air
