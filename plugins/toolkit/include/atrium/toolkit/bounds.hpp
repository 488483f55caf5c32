/// @file
/// Padded boxes, and the test of a box against a Probe.
///
/// A structure gives brute_force's answers only if rounding never makes it skip a triangle that the
/// exact test would accept. So it stores boxes that padded() has enlarged, and tests them with a
/// ProbeTest. All margins are relative, since a fixed one would swamp small triangles and vanish
/// far from the origin.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <atrium/toolkit/detail/simd.hpp>
#include <atrium/traversal.hpp>

namespace atrium::toolkit {

/// The margin for rounding in the ray-triangle test, as a share of a box's longest side. It is
/// about 34 times a float's epsilon.
inline constexpr float size_margin = 4e-6F;
/// The margin for rounding in a position, as a share of the coordinate. It is about 13 times a
/// float's epsilon. Applied to both a box and a probe's origin, it also covers the rounding of the
/// distance between them.
inline constexpr float position_margin = 1.5e-6F;

/// How far to step off a surface near `point`, in metres, so that rounding cannot put the result
/// back on it. It is a millimetre, which is too small to hear, or more far from the origin.
[[nodiscard]] inline float clearance(const Vec3& point)
{
    return std::max(1e-3F, 4e-7F * point.cwiseAbs().maxCoeff());
}

/// The largest absolute coordinate of the box along each axis.
[[nodiscard]] inline Vec3 magnitudes(const Box& box)
{
    return box.min().cwiseAbs().cwiseMax(box.max().cwiseAbs());
}

/// The box with each side moved outward by that axis's `margin`.
[[nodiscard]] inline Box grown(const Box& box, const Vec3& margin)
{
    return {box.min() - margin, box.max() + margin};
}

/// The margin that padded() adds along each axis.
[[nodiscard]] inline Vec3 padding(const Box& box)
{
    return (magnitudes(box) * position_margin).array() + box.sizes().maxCoeff() * size_margin;
}

/// The box to store for a triangle or a mesh part, given its exact bounds.
[[nodiscard]] inline Box padded(const Box& box)
{
    return grown(box, padding(box));
}

/// The exact bounds of a triangle.
[[nodiscard]] inline Box bounds_of(const std::array<Vec3, 3>& corners)
{
    return {corners[0].cwiseMin(corners[1]).cwiseMin(corners[2]),
            corners[0].cwiseMax(corners[1]).cwiseMax(corners[2])};
}

/// The box to store for an object, in world space. It also covers the rounding of its transform.
[[nodiscard]] inline Box padded_bounds(const Object& object)
{
    const float reach =
        magnitudes(object.bounds).maxCoeff() + object.position.cwiseAbs().maxCoeff();
    const float margin = object.bounds.sizes().maxCoeff() * size_margin + reach * position_margin;
    return grown(object.bounds, Vec3::Constant(margin));
}

/// Half the box's surface area. The chance that a random ray meets a box is proportional to this,
/// which is the basis of the surface area heuristic (SAH).
[[nodiscard]] inline float half_area(const Box& box)
{
    const Vec3 size = box.sizes();
    return size.x() * size.y() + size.z() * (size.x() + size.y());
}

/// Stands in for a direction's component of zero, so that a slab test never makes a NaN. Any
/// coordinate divided by it is still a finite float.
inline constexpr float least_speed = 1e-18F;

/// One over a direction's component, with the same sign. It is finite even for zero.
[[nodiscard]] inline float safe_reciprocal(float component)
{
    return 1 / std::copysign(std::max(std::abs(component), least_speed), component);
}

/// A probe's half size, with the margins that its own rounding needs. Transforming a probe into an
/// object's space mixes the axes, so all get the margin of the largest. The result is capped so
/// that its square is a finite float.
[[nodiscard]] inline Vec3 padded_half_size(const Vec3& origin, const Vec3& half_size)
{
    const float margin = origin.cwiseAbs().maxCoeff() * position_margin;
    return ((half_size * (1 + position_margin)).array() + margin).min(1e19F);
}

/// Adds one to Probe::nodes_visited, if the caller asked for that count.
inline void count_node(const Probe& probe)
{
    if (probe.nodes_visited != nullptr) {
        ++*probe.nodes_visited;
    }
}

/// Tests padded boxes against a probe, by the slab method.
///
/// It reads the probe's limit and half size anew for each box, so it follows a visitor that shrinks
/// them. Make one for each traversal.
class ProbeTest {
public:
    /// `probe` must outlive the test, and keep its origin and direction.
    explicit ProbeTest(const Probe& probe)
        : probe_(probe), origin_(simd::to_float4(probe.origin)),
          margin_(simd::to_float4(padded_half_size(probe.origin, Vec3::Zero()))),
          inverse_(simd::to_float4(
              probe.direction.unaryExpr([](float each) { return safe_reciprocal(each); })))
    {
    }

    /// Whether the probe may touch the box, and Probe::wanted accepts it. It counts one node.
    [[nodiscard]] bool touches(const Box& box) const
    {
        count_node(probe_);
        const simd::Float4 reach =
            simd::to_float4(probe_.half_size) * (1 + position_margin) + margin_;
        const simd::Float4 low = (simd::to_float4(box.min()) - origin_ - reach) * inverse_;
        const simd::Float4 high = (simd::to_float4(box.max()) - origin_ + reach) * inverse_;
        const simd::Float4 enters = simd::min(low, high);
        const simd::Float4 leaves = simd::max(low, high);
        const float enter = std::max(std::max(enters[0], enters[1]), std::max(enters[2], 0.0F));
        const float leave =
            std::min(std::min(leaves[0], leaves[1]), std::min(leaves[2], probe_.limit));
        return enter <= leave && (probe_.wanted == nullptr || (*probe_.wanted)(box));
    }

    /// Whether the probe travels toward lower coordinates along an axis (0, 1 or 2). If so, visit
    /// the upper child first.
    [[nodiscard]] bool descends(int axis) const { return inverse_[axis] < 0; }

private:
    const Probe& probe_;
    simd::Float4 origin_;
    simd::Float4 margin_;
    simd::Float4 inverse_;
};

} // namespace atrium::toolkit
