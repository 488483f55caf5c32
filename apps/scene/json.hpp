#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <atrium/value.hpp>

namespace atrium::scene {

/// How deep the lists and maps of a request may be nested.
inline constexpr std::size_t max_json_depth = 64;

using JsonNumber = std::variant<std::int64_t, float, double>;

/// Returns a number as the narrowest type that holds it, which is how it is written. It is empty if
/// the number is not finite, since JSON has no infinity.
[[nodiscard]] std::optional<JsonNumber> json_number(const Value& value);

/// Reads one JSON value. Throws Error for bad syntax, a repeated key or input past the limits.
[[nodiscard]] Value from_json(std::string_view text);

/// One line. A number gets the fewest digits that give the same float, or double, back.
[[nodiscard]] std::string to_json(const Value& value);

} // namespace atrium::scene
