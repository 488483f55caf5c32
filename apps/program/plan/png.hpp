#pragma once

#include <string>

namespace atrium::plan {

/// The bytes of a PNG file.
[[nodiscard]] std::string svg_to_png(const std::string& svg);

} // namespace atrium::plan
