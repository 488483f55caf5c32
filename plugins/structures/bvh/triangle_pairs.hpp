#pragma once

#include <vector>

#include <atrium/container.hpp>

#include "binned_sah.hpp"

namespace atrium::bvh {

/// An item for each two triangles that share an edge and gain by sharing a box, and for each that
/// is left over. Its numbers are as a Leaf has them. Edges go by position, not by index.
[[nodiscard]] std::vector<BuildItem> pair_triangles(const MeshPart& part, Workers& workers);

} // namespace atrium::bvh
