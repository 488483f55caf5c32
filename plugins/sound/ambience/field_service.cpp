#include "field_service.hpp"

#include <atrium/detail/require.hpp>

#include "bake_file.hpp"

namespace atrium::ambience {
namespace {

Paint::Pixel pixel_of(float strength)
{
    require(strength >= 0 && strength <= 1, "a field's strength must be from 0 to 1");
    return static_cast<Paint::Pixel>(std::lrint(strength * Paint::full_strength));
}

MapPoint centre_of(int column, int row)
{
    return Eigen::Vector2i(column, row).cast<float>().array() + 0.5F;
}

Paint pasted(const Paint& paint, int column, int row, const Raster& strength)
{
    using Pixels = Eigen::AlignedBox<std::int64_t, 2>;
    const Pixels::VectorType first(column, row);
    const Pixels covered(first,
                         first + Pixels::VectorType(strength.columns - 1, strength.rows - 1));
    return paint.edited(
        [&](const Square& square) { return square.area().intersects(covered.cast<float>()); },
        [&](int x, int z, Paint::Pixel old) {
            return covered.contains(Pixels::VectorType(x, z))
                       ? pixel_of(strength.at(x - column, z - row))
                       : old;
        });
}

} // namespace

void Field::validate() const
{
    require(is_in_range(settings.area.min()) && is_in_range(settings.area.max()) &&
                settings.area.sizes().minCoeff() >= 0.01F,
            "a field's area must be finite, with its max at least 0.01 above its min in x and z");
    require(pixel_size().maxCoeff() <= 100 * pixel_size().minCoeff(),
            "a field's area may stretch a pixel to at most 100 times as long as it is wide");
    require(settings.model <= FieldModel::gradient, "a field's model is not one of the four");
    require(settings.voices >= 1 && settings.voices <= most_voices,
            "a field's voices must be from 1 to 64");
    require(settings.rings >= 0 && settings.rings <= settings.voices,
            "a field cannot have more rings than voices, nor fewer than 0");
    require(settings.range >= 0.01F, "a field's range must be at least 0.01");
    require(std::abs(settings.height) <= 1e6F, "a field's height must be within 1e6 m");
}

void FieldService::add(std::string_view name, const FieldSettings& settings, const Raster& strength)
{
    require(!name.empty(), "a field needs a name");
    if (find(name) != nullptr) {
        throw Error("there is already a field named \"" + std::string(name) + "\"");
    }
    require(std::max(strength.columns, strength.rows) <= max_side,
            "a field's map may be at most 8192 pixels wide and high");
    strength.validate();
    define(name, {settings, pasted(Paint(strength.columns, strength.rows), 0, 0, strength)});
}

void FieldService::remove(std::string_view name)
{
    const Field& field = named(name);
    define(name, {field.settings, Paint(field.paint.size().x(), field.paint.size().y()), {}, true});
}

void FieldService::configure(std::string_view name, const FieldSettings& settings)
{
    define(name, {settings, named(name).paint});
}

FieldSettings FieldService::settings(std::string_view name) const
{
    return named(name).settings;
}

void FieldService::paint(std::string_view name, const Stroke& stroke, float strength)
{
    require(is_in_range(stroke.from) && is_in_range(stroke.to) && stroke.radius >= 0,
            "a stroke's ends must be finite, and its radius a number that is not negative");
    const Field& field = named(name);
    const Paint::Pixel value = pixel_of(strength);
    const MapPoint pixel = field.pixel_size();
    const MapPoint start = stroke.from - field.settings.area.min();
    const MapPoint along = stroke.to - stroke.from;
    const float radius = std::max(stroke.radius, pixel.norm() / 2);
    const auto distance = [&](const MapPoint& in_pixels) {
        const MapPoint way = in_pixels.cwiseProduct(pixel) - start;
        const float share = way.dot(along) / std::max(along.squaredNorm(), 1e-30F);
        return (way - std::clamp(share, 0.0F, 1.0F) * along).norm();
    };
    const auto touches = [&](const Square& square) {
        return distance(square.area().center()) <= radius + square.side * pixel.norm() / 2;
    };
    define(name, {field.settings, field.paint.edited(touches, [&](int x, int z, Paint::Pixel old) {
                      return distance(centre_of(x, z)) <= radius ? value : old;
                  })});
}

void FieldService::fill(std::string_view name, const MapArea& area, float strength)
{
    require(is_in_range(area.min()) && is_in_range(area.max()) && !area.isEmpty(),
            "an area must be finite, and its max not below its min");
    const Field& field = named(name);
    const Paint::Pixel value = pixel_of(strength);
    const MapArea pixels(field.to_pixels(area.min()), field.to_pixels(area.max()));
    const auto touches = [&](const Square& square) { return square.area().intersects(pixels); };
    define(name, {field.settings, field.paint.edited(touches, [&](int x, int z, Paint::Pixel old) {
                      return pixels.contains(centre_of(x, z)) ? value : old;
                  })});
}

void FieldService::paste(std::string_view name, int column, int row, const Raster& strength)
{
    strength.validate();
    const Field& field = named(name);
    define(name, {field.settings, pasted(field.paint, column, row, strength)});
}

std::string FieldService::bake(float spacing, const std::function<void(double)>& progress)
{
    require(spacing >= 0 && spacing <= max_coordinate, "a bake's spacing must be from 0 to 1e9");
    std::ignore = world_.query<TerrainPath>();
    const Snapshot snapshot = world_.snapshot();
    Ground ground(snapshot);
    ground.pin(snapshot);
    double count = 0;
    for_each_field(snapshot.frame(), [&](const auto& /*name*/, const auto& /*field*/) { ++count; });

    BakeFile file{TerrainState(snapshot.frame()).checksum(), {}};
    const auto report = [&](double share) {
        if (progress) {
            progress((static_cast<double>(file.fields.size()) + share) / count);
        }
    };
    for_each_field(snapshot.frame(), [&](const std::string& name, const Field& field) {
        try {
            file.fields.emplace_back(name, FieldBake::make(field, ground, spacing, report));
        } catch (const Error& error) {
            throw Error("cannot bake the field \"" + name + "\": " + error.what());
        }
    });
    return file.to_bytes();
}

void FieldService::load_bake(const std::filesystem::path& file)
{
    try {
        attach_bake(file);
    } catch (const Error& error) {
        throw Error(file.string() + ": " + error.what() + "; bake it again, or do without");
    }
}

void FieldService::attach_bake(const std::filesystem::path& file)
{
    BakeFile content = BakeFile::read(file);
    const auto terrain = std::make_shared<const TerrainState>(world_.snapshot().frame());
    require(content.terrain_checksum == terrain->checksum(),
            "the bake is stale, as the terrain has changed");
    std::vector<std::pair<std::string, Field>> baked;
    for (const auto& [name, field] : fields_) {
        if (field.removed) {
            continue;
        }
        const auto found = std::ranges::find_if(
            content.fields, [&own = name](const auto& each) { return same_name(each.first, own); });
        if (found == content.fields.end() || found->second.field_checksum != checksum_of(field) ||
            found->second.voices != field.settings.voices) {
            throw Error("the bake is stale, as the field \"" + name + "\" " +
                        (found == content.fields.end() ? "is new" : "has changed"));
        }
        found->second.terrain = terrain;
        baked.emplace_back(name,
                           Field{field.settings, field.paint,
                                 std::make_shared<const FieldBake>(std::move(found->second))});
    }
    for (const auto& [name, field] : baked) {
        define(name, field);
    }
}

const Field* FieldService::find(std::string_view name) const
{
    const auto found = std::ranges::find_if(fields_, [&](const auto& entry) {
        return !entry.second.removed && same_name(entry.first, name);
    });
    return found != fields_.end() ? &found->second : nullptr;
}

const Field& FieldService::named(std::string_view name) const
{
    if (const Field* field = find(name)) {
        return *field;
    }
    std::vector<std::string> known;
    for (const auto& [each, field] : fields_) {
        if (!field.removed) {
            known.push_back(each);
        }
    }
    throw Error(known.empty() ? "there are no fields, so none is \"" + std::string(name) + "\""
                              : unknown_name("field", name, known));
}

void FieldService::define(std::string_view name, const Field& field)
{
    const std::size_t resource = world_.define(name, field);
    if (resource == fields_.size()) {
        fields_.emplace_back(name, field);
    } else {
        fields_[resource].second = field;
    }
}

} // namespace atrium::ambience
