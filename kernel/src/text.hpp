#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <atrium/internal/lower_case.hpp>
#include <atrium/internal/to_nfc.hpp>

namespace atrium {

/// Puts the text in quotation marks, and cuts it short if it is too long for a message.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// Returns the one of `known` that `name` most likely misspells, or null if none is near.
[[nodiscard]] const std::string* nearest_name(std::string_view name,
                                              std::span<const std::string> known);

} // namespace atrium
