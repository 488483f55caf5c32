#include "terrain_objects.hpp"

#include <cmath>
#include <fstream>
#include <optional>
#include <sstream>

#include <atrium/detail/platform.hpp>

#include "bytes.hpp"
#include "import_context.hpp"
#include "picture.hpp"

namespace atrium::importers {
namespace {

constexpr Range any_height{-max_coordinate, max_coordinate};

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

/// Reads the numbers in a picture, or in a raw file of 16-bit little-endian samples. `size` gives a
/// raw file's columns and rows; without it, the file must be square.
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

std::span<const Value> two_items(const Value& value, std::string_view problem)
{
    if (value.kind() != Value::Kind::list || value.items().size() != 2) {
        value.fail(problem);
    }
    return value.items();
}

Eigen::Vector2i read_column_and_row(const Value& value, double least)
{
    const auto items = two_items(value, "it is a list of two whole numbers, for x and z");
    const Range range{least, Terrains::max_samples};
    return {static_cast<int>(items[0].integer(range)), static_cast<int>(items[1].integer(range))};
}

Eigen::Vector2f read_spacing(const Value* value)
{
    if (value == nullptr || value->kind() == Value::Kind::number) {
        return Eigen::Vector2f::Constant(
            value != nullptr ? static_cast<float>(value->number(sample_spacings)) : 1);
    }
    const auto items = two_items(*value, "a spacing is one number, or two: along x, and along z");
    return Eigen::Vector2d(items[0].number(sample_spacings), items[1].number(sample_spacings))
        .cast<float>();
}

/// Reads the `height` of a `set_height` edit, which is one number or a list of rows.
Raster read_heights(const Value& value)
{
    if (value.kind() != Value::Kind::list) {
        return {1, 1, {static_cast<float>(value.number(any_height))}};
    }
    Raster heights;
    for (const Value& row : value.items()) {
        if (row.items().empty() ||
            (heights.rows > 0 && std::ssize(row.items()) != heights.columns)) {
            row.fail("the rows must be equally long, and not empty");
        }
        heights.columns = static_cast<int>(row.items().size());
        ++heights.rows;
        for (const Value& height : row.items()) {
            heights.values.push_back(static_cast<float>(height.number(any_height)));
        }
    }
    if (heights.rows == 0) {
        value.fail("it is one number, or a list of rows");
    }
    return heights;
}

ObjectAction read_set_height(Fields& keys)
{
    const Eigen::Vector2i sample = read_column_and_row(keys.required("sample"), 0);
    return
        [sample, heights = read_heights(keys.required("height"))](World& world, ObjectId object) {
            world.service<Terrains>().set(object, sample.x(), sample.y(), heights);
        };
}

} // namespace

bool is_raw_mesh(const std::filesystem::path& file)
{
    if (std::error_code ignored; lower_case(file.extension().string()) != ".raw" ||
                                 !std::filesystem::is_regular_file(file, ignored)) {
        return false;
    }
    std::string start(4096, '\0');
    start.resize(
        std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
    std::istringstream lines(start);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        words.imbue(std::locale::classic());
        int count = 0;
        for (double number = 0; words >> number;) {
            ++count;
        }
        if (count >= 9) {
            return start.find('\0') == std::string::npos;
        }
    }
    return false;
}

Importer TerrainObjects::importer() const
{
    return {.key = "terrain",
            .extensions = {".png", ".jpg", ".jpeg", ".r16", ".raw"},
            .options = {"spacing", "height_scale", "size"},
            .role = Role::terrain,
            .read = [this](const std::filesystem::path& file,
                           const Value& options) { return read(file, options); },
            .edits = {{"set_height", read_set_height}}};
}

ObjectId TerrainObjects::add(ObjectSettings settings, const std::filesystem::path& file,
                             const Value& options)
{
    const platform::MaskedFloatTraps masked;
    return add(std::move(settings), import_file(importer(), file, options));
}

ObjectId TerrainObjects::add(ObjectSettings settings, const Raster& heights,
                             const Eigen::Vector2f& spacing)
{
    const platform::MaskedFloatTraps masked;
    heights.validate();
    return add(std::move(settings), imported({heights, spacing}));
}

ObjectId TerrainObjects::add(ObjectSettings settings, const Imported& ground)
{
    settings.mesh = ground.mesh;
    settings.role = Role::terrain;
    const ObjectId object = world_->add(settings);
    ground.attach(*world_, object);
    return object;
}

void TerrainObjects::set(ObjectId object, int column, int row, const Raster& heights)
{
    const platform::MaskedFloatTraps masked;
    models_.edit(object, [&](HeightMap& model, Publish publish) {
        model.set(column, row, heights, publish);
    });
}

float TerrainObjects::at(ObjectId object, int column, int row) const
{
    return models_.of(object).at(column, row);
}

Imported TerrainObjects::read(const std::filesystem::path& file, const Value& options) const
{
    Fields fields(options);
    const Eigen::Vector2f spacing = read_spacing(fields.optional("spacing"));
    const float height_scale = fields.number("height_scale", 1, {-1e4, 1e4});
    std::optional<Eigen::Vector2i> size;
    if (const Value* given = fields.optional("size")) {
        size = read_column_and_row(*given, 2);
    }
    Imported ground;
    ImportContext(*world_, file, options).with_file_name([&] {
        Raster heights = read_height_file(file, size);
        for (float& height : heights.values) {
            height *= height_scale;
        }
        ground = imported({heights, spacing});
    });
    return ground;
}

Imported TerrainObjects::imported(HeightMap model)
{
    const auto shared = std::make_shared<const HeightMap>(std::move(model));
    return {
        shared->mesh(), [shared](World& world, ObjectId object) {
            static_cast<TerrainObjects&>(world.service<Terrains>()).models_.attach(object, *shared);
        }};
}

} // namespace atrium::importers
