#include "height_file.hpp"

#include <cmath>

#include <atrium/terrains.hpp>

#include "bytes.hpp"
#include "picture.hpp"
#include "surfaces.hpp"

namespace atrium::importers {
namespace {

Raster decode_raw_heights(std::string_view bytes, const std::optional<Eigen::Vector2i>& size)
{
    const std::size_t count = bytes.size() / 2;
    check_limit(count, Terrains::max_samples, "samples");
    const Eigen::Vector2i sides =
        size.value_or(Eigen::Vector2i::Constant(static_cast<int>(std::lround(std::sqrt(count)))));
    if (bytes.size() != 2 * sides.cast<std::size_t>().prod()) {
        throw Error("its " + std::to_string(bytes.size()) + " bytes are not " +
                    (size ? std::to_string(sides.x()) + " by " + std::to_string(sides.y()) +
                                " samples of 16 bits"
                          : "a square of 16-bit samples; give its `size: [columns, rows]`"));
    }
    Raster raster{sides.x(), sides.y(), std::vector<float>(count)};
    ByteReader reader(bytes);
    for (float& value : raster.values) {
        value = reader.byte();
        value += 256.0F * reader.byte();
    }
    return raster;
}

} // namespace

Raster read_height_file(const std::filesystem::path& file,
                        const std::optional<Eigen::Vector2i>& size)
{
    const std::string bytes = read_bytes(file);
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".r16" || extension == ".raw") {
        return decode_raw_heights(bytes, size);
    }
    Raster raster = decode_picture(bytes, PixelValue::stored, Terrains::max_samples);
    if (size && *size != Eigen::Vector2i(raster.columns, raster.rows)) {
        throw Error("it has " + std::to_string(raster.columns) + " by " +
                    std::to_string(raster.rows) + " pixels, and not its `size`, which only a raw " +
                    "file needs");
    }
    return raster;
}

} // namespace atrium::importers
