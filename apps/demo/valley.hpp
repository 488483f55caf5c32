#pragma once

#include <filesystem>

namespace atrium::demo {

/// Writes the height map and the fields' maps that the valley's scene names.
void write_valley_maps(const std::filesystem::path& folder);

} // namespace atrium::demo
