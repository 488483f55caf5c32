#pragma once

#include <atrium/container.hpp>
#include <atrium/hit.hpp>

namespace atrium::generic {

[[nodiscard]] QueryPrototype ray_shooting(const std::shared_ptr<Workers>& workers);
[[nodiscard]] QueryPrototype occlusion_ray();
[[nodiscard]] QueryPrototype collision();
[[nodiscard]] QueryPrototype proximity();
[[nodiscard]] QueryPrototype visibility();

/// The nearest point of an object's faces, if it is within `radius`.
[[nodiscard]] std::optional<Hit> nearest_face(const Traversal& geometry, const Object& object,
                                              const Vec3& point, float radius);

/// Makes them known by name, with the requests of `atrium query`.
void add_query_types(Container& container);

} // namespace atrium::generic
