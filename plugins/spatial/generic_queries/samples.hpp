#pragma once

#include <atrium/query_type.hpp>

// Makes up the typical requests that `atrium bench` and `atrium check` run. Their sizes are
// fractions of the scene's own.

namespace atrium::generic {

[[nodiscard]] Value sample_ray(Sampler& sampler);
[[nodiscard]] Value sample_occlusion(Sampler& sampler);
[[nodiscard]] Value sample_collision(Sampler& sampler);
[[nodiscard]] Value sample_proximity(Sampler& sampler);
[[nodiscard]] Value sample_visibility(Sampler& sampler);

} // namespace atrium::generic
