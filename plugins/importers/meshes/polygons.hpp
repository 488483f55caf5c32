#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::importers {

// A polygon may be concave, have repeated or collinear corners, touch itself, and reach its holes
// through slits (a keyhole polygon). One of n corners always makes n - 2 triangles, which wind as
// it does and use each of its edges once, so a closed mesh stays closed. Those at a repeated corner
// have no area. If a polygon crosses itself, its triangles overlap near the crossing. One of fewer
// than three corners makes none.
//
// Both functions throw if a polygon of thousands of corners is so tangled that it would take
// quadratic time.

/// Returns triangles of indices into `ring`, which may wind either way.
[[nodiscard]] std::vector<Triangle> triangulate_ring(std::span<const Eigen::Vector2d> ring);

/// Appends the triangles of a face, which need not be quite flat. `corners` are indices into
/// `vertices`, and must be in range. A convex quadrilateral is split from its first corner.
void triangulate_face(std::span<const Vec3> vertices, std::span<const std::uint32_t> corners,
                      std::vector<Triangle>& triangles);

} // namespace atrium::importers
