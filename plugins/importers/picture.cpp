#include "picture.hpp"

#include <memory>

#include <stb_image.h>

#include "bytes.hpp"

namespace atrium::importers {

Raster decode_picture(std::string_view bytes, PixelValue value, std::size_t most)
{
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto size = static_cast<int>(bytes.size());
    Raster raster;
    int channels = 0;
    // Other formats are refused, since stb makes up the missing pixels of one that is cut short.
    if (!(bytes.starts_with("\x89PNG") || bytes.starts_with("\xFF\xD8")) ||
        stbi_info_from_memory(data, size, &raster.columns, &raster.rows, &channels) == 0) {
        throw Error("it is not a PNG or JPEG picture, or its header is damaged");
    }
    check_limit(static_cast<std::uint64_t>(std::abs(raster.columns)) * std::abs(raster.rows), most,
                "pixels");
    // A PNG's transparent colour is honoured only if stb is asked for an alpha channel.
    const int wanted = channels <= 2 ? 2 : 4;
    const std::unique_ptr<stbi_us, void (*)(void*)> pixels(
        stbi_load_16_from_memory(data, size, &raster.columns, &raster.rows, &channels, wanted),
        stbi_image_free);
    if (!pixels) {
        throw Error("the picture is damaged or cut short");
    }
    // An 8-bit value is widened by repeating its byte, which multiplies it by 257.
    const float per_step = stbi_is_16_bit_from_memory(data, size) != 0 ? 1 : 257;
    constexpr float full = 65535;
    raster.values.resize(static_cast<std::size_t>(raster.columns) * raster.rows);
    const stbi_us* pixel = pixels.get();
    for (float& each : raster.values) {
        each = value == PixelValue::stored ? pixel[0] / per_step
                                           : pixel[0] / full * (pixel[wanted - 1] / full);
        pixel += wanted;
    }
    return raster;
}

} // namespace atrium::importers
