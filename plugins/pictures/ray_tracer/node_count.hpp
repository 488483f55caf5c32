#pragma once

#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/internal/bound_structure.hpp>

namespace atrium::tracer {

inline constexpr std::string_view ray_structure_id = "RayStructure/1";
/// Leads to the structure that RayShooting is bound to.
using RayStructure = toolkit::BoundStructure<ray_structure_id>;

/// The nodes that a structure tests as it looks for a ray's first hit, through Traversal.
[[nodiscard]] std::uint64_t count_nodes(const Traversal& structure, const Ray& ray);

} // namespace atrium::tracer
