#pragma once

#include <string>
#include <string_view>

#include <atrium/export.hpp>

namespace atrium {

/// Returns the text in Unicode's composed form, NFC, since macOS and others write an accented
/// letter as two code points. Text that is not UTF-8 stays as it is.
[[nodiscard]] ATRIUM_API std::string to_nfc(std::string_view text);

} // namespace atrium
