#pragma once

#include <atrium/query_type.hpp>

// Typical requests, for `atrium bench` and `atrium check`.

namespace atrium::generic {

[[nodiscard]] Value sample_ray(Sampler& sampler);
[[nodiscard]] Value sample_occlusion(Sampler& sampler);
[[nodiscard]] Value sample_collision(Sampler& sampler);
[[nodiscard]] Value sample_proximity(Sampler& sampler);
[[nodiscard]] Value sample_visibility(Sampler& sampler);

} // namespace atrium::generic
