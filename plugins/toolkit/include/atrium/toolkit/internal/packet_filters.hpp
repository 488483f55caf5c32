#pragma once

// The wide tests of triangle8-inl.hpp, for code that is not itself compiled for each instruction
// set. Each call goes to the best version for this processor.

#include <atrium/toolkit/internal/ray_triangle.hpp>

namespace atrium::toolkit {

/// One bit for each of a packet's lanes whose triangle the ray's line may touch.
[[nodiscard]] std::uint32_t lanes_on_ray(const TrianglePacket& packet, const ShearedRay& ray);

/// Offers those of a packet's triangles that may be within `radius` of `point`, one at a time and
/// the nearest first. The visitor may lower the radius.
Visit visit_nearest_lanes(const TrianglePacket& packet, std::uint32_t part, const Vec3& point,
                          const float& radius, Traversal::TriangleVisitor visit);

} // namespace atrium::toolkit
