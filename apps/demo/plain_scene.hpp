#pragma once

#include <atrium/value.hpp>

namespace atrium::demo {

/// The same sources and walk in an empty world, and with no cones. No source may be on an object.
[[nodiscard]] Value plain_scene(const Value& scene);

} // namespace atrium::demo
