#pragma once

#include <atrium/ray_shooting.hpp>
#include <atrium/value.hpp>

namespace atrium::view {

/// An upright slab, from one point on a floor to another.
struct Slab {
    Vec3 from;
    Vec3 to;
    float height;
    float thickness;

    /// In its own space, which has `from` as its origin and `to` along x.
    [[nodiscard]] Box box() const;
    [[nodiscard]] float degrees() const;
    /// The `box`, `position` and `rotation` of a scene's object.
    [[nodiscard]] Value keys() const;
};

struct SlabKind {
    float thickness;
    /// Its size in metres where there is no wall or ceiling for it to reach.
    float length;
    float height;
    /// The most that it is stretched to, to fill a gap.
    float most_length;
    float most_height;
};

inline constexpr SlabKind wall_kind{0.2F, 3, 3, 12, 12};
inline constexpr SlabKind door_kind{0.05F, 0.9F, 2.1F, 2.5F, 3};

/// Square to the axes if it nearly is, and stretched to meet the ceiling, and walls near its ends.
[[nodiscard]] Slab slab_between(RayShooting& rays, const Vec3& from, const Vec3& to,
                                const SlabKind& kind);

/// Across the narrowest way through a point, as in a doorway. Where there is none, along `side`.
[[nodiscard]] Slab slab_across(RayShooting& rays, const Vec3& point, const Vec3& side,
                               const SlabKind& kind);

} // namespace atrium::view
