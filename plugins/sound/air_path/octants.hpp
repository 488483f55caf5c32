#pragma once

#include <atrium/toolkit/bounds.hpp>

// Shapes that tell at once which of a cell's eight children they touch, with a bit for each. The
// bits of a child's number say whether it is the upper half in x, y and z.

namespace atrium::air {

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
        : from_(lanes(from)), inverse_{toolkit::safe_reciprocal(to.x() - from.x()),
                                       toolkit::safe_reciprocal(to.y() - from.y()),
                                       toolkit::safe_reciprocal(to.z() - from.z()), 0},
          slack_(higher(inverse_, -inverse_) * margin)
    {
    }

    [[nodiscard]] bool touches(const Box& box) const
    {
        const auto [enter, exit] = between(share_at(box.min()), share_at(box.max()));
        return std::max({enter[0], enter[1], enter[2]}) <= std::min({exit[0], exit[1], exit[2]});
    }

    [[nodiscard]] Octants octants(const Box& cell, const Vec3& middle) const
    {
        const Stretch low = between(share_at(cell.min()), share_at(middle));
        const Stretch high = between(share_at(middle), share_at(cell.max()));
        // A lane for each of the four children in one layer.
        const auto in_x = [](Lanes a, Lanes b) { return Lanes{a[0], b[0], a[0], b[0]}; };
        const auto in_y = [](Lanes a, Lanes b) { return Lanes{a[1], a[1], b[1], b[1]}; };
        const auto in_z = [](Lanes a) { return Lanes{a[2], a[2], a[2], a[2]}; };
        const Lanes enter = higher(in_x(low.enter, high.enter), in_y(low.enter, high.enter));
        const Lanes exit = lower(in_x(low.exit, high.exit), in_y(low.exit, high.exit));
        const auto layer = [&](const Stretch& z) {
            return higher(enter, in_z(z.enter)) <= lower(exit, in_z(z.exit));
        };
        const Bits bits = (layer(low) & Bits{1, 2, 4, 8}) | (layer(high) & Bits{16, 32, 64, 128});
        return bits[0] | bits[1] | bits[2] | bits[3];
    }

private:
    using Lanes [[gnu::vector_size(16)]] = float;
    using Bits [[gnu::vector_size(16)]] = int;
    /// For each axis, as shares of the segment.
    struct Stretch {
        Lanes enter;
        Lanes exit;
    };

    static Lanes lanes(const Vec3& point) { return Lanes{point.x(), point.y(), point.z(), 0}; }
    static Lanes lower(Lanes a, Lanes b) { return a < b ? a : b; }
    static Lanes higher(Lanes a, Lanes b) { return a > b ? a : b; }

    [[nodiscard]] Lanes share_at(const Vec3& planes) const
    {
        return (lanes(planes) - from_) * inverse_;
    }
    [[nodiscard]] Stretch between(Lanes a, Lanes b) const
    {
        return {higher(lower(a, b) - slack_, Lanes{}),
                lower(higher(a, b) + slack_, Lanes{1, 1, 1, 1})};
    }

    Lanes from_;
    Lanes inverse_;
    Lanes slack_;
};

} // namespace atrium::air
