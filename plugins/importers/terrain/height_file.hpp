#pragma once

#include <filesystem>
#include <optional>

#include <atrium/math.hpp>
#include <atrium/raster.hpp>

namespace atrium::importers {

/// The numbers in a picture, or in a raw file of 16-bit little-endian samples. `size` is that of a
/// raw file, in columns and rows; without one it must be square.
[[nodiscard]] Raster read_height_file(const std::filesystem::path& file,
                                      const std::optional<Eigen::Vector2i>& size);

} // namespace atrium::importers
