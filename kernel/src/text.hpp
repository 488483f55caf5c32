#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <atrium/internal/lower_case.hpp>

namespace atrium {

/// Returns the text in Unicode's composed form, NFC, since macOS and others write an accented
/// letter as two code points. Text that is not UTF-8 stays as it is.
[[nodiscard]] std::string to_nfc(std::string_view text);

/// Puts the text in quotation marks, and cuts it short if it is too long for a message.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// Returns the one of `known` that `name` most likely misspells, or null if none is near.
[[nodiscard]] const std::string* nearest_name(std::string_view name,
                                              std::span<const std::string> known);

} // namespace atrium
