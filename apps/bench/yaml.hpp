#pragma once

#include <string>

#include <atrium/value.hpp>

namespace atrium::bench {

/// A map, as indented lines that Value::parse reads back the same.
[[nodiscard]] std::string to_yaml(const Value& map, std::size_t indent = 0);

} // namespace atrium::bench
