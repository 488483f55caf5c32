#pragma once

#include <string>
#include <string_view>

#include <atrium/error.hpp>

namespace atrium {

/// Converts UTF-8 in any script to lower case, whatever the host's locale. Bytes that are not UTF-8
/// stay as they are.
[[nodiscard]] ATRIUM_API std::string lower_case(std::string_view text);

} // namespace atrium
