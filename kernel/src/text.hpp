#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <atrium/internal/lower_case.hpp>

namespace atrium {

/// In Unicode's composed form, since macOS and others write an accented letter as two. Text that is
/// not UTF-8 stays as it is.
[[nodiscard]] std::string to_nfc(std::string_view text);

/// In quotation marks, and cut short if it is too long for a message.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// The one of `known` that `name` is most likely a slip for; null if none is near.
[[nodiscard]] const std::string* nearest_name(std::string_view name,
                                              std::span<const std::string> known);

} // namespace atrium
