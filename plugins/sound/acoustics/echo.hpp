#pragma once

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::acoustics {

/// The loudest, if the listener is under the open sky. Indoors, the reverb stands for it.
[[nodiscard]] Echo find_echo(RayShooting& rays, const Endpoint& listener);

} // namespace atrium::acoustics
