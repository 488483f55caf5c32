#pragma once

#include <string_view>

#include <atrium/raster.hpp>

namespace atrium::importers {

enum class PixelValue : bool {
    /// The red or grey channel's own number, up to 255 or 65535.
    stored,
    /// That as a share of the most that it could be, times the pixel's opacity.
    strength,
};

/// Reads a PNG or JPEG file's bytes, unless it has more pixels than `most`.
[[nodiscard]] Raster decode_picture(std::string_view bytes, PixelValue value, std::size_t most);

} // namespace atrium::importers
