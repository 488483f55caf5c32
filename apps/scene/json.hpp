#pragma once

#include <string>
#include <string_view>

#include <atrium/value.hpp>

namespace atrium::scene {

/// Reads one JSON value. Throws Error for bad syntax, a repeated key or input past the limits.
[[nodiscard]] Value from_json(std::string_view text);

/// One line. A number gets the fewest digits that give the same float, or double, back.
[[nodiscard]] std::string to_json(const Value& value);

} // namespace atrium::scene
