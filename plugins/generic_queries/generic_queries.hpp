#pragma once

#include <atrium/collision.hpp>
#include <atrium/container.hpp>

namespace atrium::generic {

[[nodiscard]] QueryPrototype ray_shooting();
[[nodiscard]] QueryPrototype occlusion_ray();
[[nodiscard]] QueryPrototype collision();
[[nodiscard]] QueryPrototype proximity();
[[nodiscard]] QueryPrototype visibility();

[[nodiscard]] Hit first_touch(const Traversal& geometry, const SphereSweep& sphere);

/// Makes them known by name, with the requests of `atrium query`.
void add_query_types(Container& container);

} // namespace atrium::generic
