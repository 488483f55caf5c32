#pragma once

#include <string>

#include <atrium/value.hpp>

// Writes a Value as YAML that Value::parse reads back as the same Value.

namespace atrium::scene {

/// In flow style: on one line, with no newline at its end.
[[nodiscard]] std::string to_flow_yaml(const Value& value);

/// Writes a map in block style. In a list of maps, each map gets one line.
[[nodiscard]] std::string to_yaml(const Value& map, std::size_t indent = 0);

} // namespace atrium::scene
