#pragma once

#include <string>

#include <atrium/value.hpp>

// Value::parse reads these back the same.

namespace atrium::scene {

/// On one line, which does not end.
[[nodiscard]] std::string to_flow_yaml(const Value& value);

/// A map, as indented lines. A list of maps has a line for each.
[[nodiscard]] std::string to_yaml(const Value& map, std::size_t indent = 0);

} // namespace atrium::scene
