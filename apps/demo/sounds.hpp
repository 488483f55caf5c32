#pragma once

#include <filesystem>

namespace atrium::demo {

/// Synthesises the WAV files that the scenes name. The same every time.
void write_sounds(const std::filesystem::path& folder);

} // namespace atrium::demo
