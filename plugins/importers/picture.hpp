#pragma once

#include <string_view>

#include <atrium/raster.hpp>

namespace atrium::importers {

enum class PixelValue : bool {
    /// The number that is stored in the red or grey channel, up to 255 or 65535.
    stored,
    /// That number scaled to the range from 0 to 1, and multiplied by the pixel's opacity.
    strength,
};

/// Decodes a PNG or JPEG file. Throws, before it decodes anything, if it has more pixels than
/// `most`.
[[nodiscard]] Raster decode_picture(std::string_view bytes, PixelValue value, std::size_t most);

} // namespace atrium::importers
