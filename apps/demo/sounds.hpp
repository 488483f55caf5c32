#pragma once

#include <filesystem>

namespace atrium::demo {

/// Synthesises the WAV files that the house's scene names. The same every time.
void write_sounds(const std::filesystem::path& folder);

} // namespace atrium::demo
