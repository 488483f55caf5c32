#pragma once

#include <vector>

#include <atrium/value.hpp>

namespace atrium::check {

/// Edits as `atrium query` takes them. It opens with additions alone, and each frame ends in a
/// `build`. Some name objects that are not there, and are to be passed over.
using History = std::vector<Value>;

/// Shapes that tie, touch, pile up and lie far apart, and that come, go and move.
[[nodiscard]] History random_history(unsigned seed);

} // namespace atrium::check
