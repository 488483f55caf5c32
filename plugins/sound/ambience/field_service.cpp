#include "field_service.hpp"

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>

#include "bake.hpp"

namespace atrium::sound::ambience {
namespace {

StrengthMap::Pixel pixel_of(float strength)
{
    require(strength >= 0 && strength <= 1, "a field's strength must be from 0 to 1");
    return static_cast<StrengthMap::Pixel>(std::lrint(strength * StrengthMap::full_strength));
}

MapPoint centre_of(int column, int row)
{
    return Eigen::Vector2i(column, row).cast<float>().array() + 0.5F;
}

StrengthMap pasted(const StrengthMap& paint, int column, int row, const Raster& strength)
{
    using Pixels = Eigen::AlignedBox<std::int64_t, 2>;
    const Pixels::VectorType first(column, row);
    const Pixels covered(first,
                         first + Pixels::VectorType(strength.columns - 1, strength.rows - 1));
    return paint.edited(
        [&](const PixelSquare& square) { return square.area().intersects(covered.cast<float>()); },
        [&](int x, int z, StrengthMap::Pixel old) {
            return covered.contains(Pixels::VectorType(x, z))
                       ? pixel_of(strength.at(x - column, z - row))
                       : old;
        });
}

} // namespace

void FieldService::add(std::string_view name, const FieldSettings& settings, const Raster& strength)
{
    const platform::MaskedFloatTraps masked;
    require(!name.empty(), "a field needs a name");
    if (find(name) != nullptr) {
        throw Error("there is already a field named \"" + std::string(name) + "\"");
    }
    require(std::max(strength.columns, strength.rows) <= max_side,
            "a field's map may be at most 8192 pixels wide and high");
    strength.validate();
    define(name, {settings, pasted(StrengthMap(strength.columns, strength.rows), 0, 0, strength)});
}

void FieldService::remove(std::string_view name)
{
    const FieldResource& field = named(name);
    define(name,
           {field.settings, StrengthMap(field.paint.size().x(), field.paint.size().y()), {}, true});
}

void FieldService::configure(std::string_view name, const FieldSettings& settings)
{
    const platform::MaskedFloatTraps masked;
    define(name, {settings, named(name).paint});
}

FieldSettings FieldService::settings(std::string_view name) const
{
    return named(name).settings;
}

void FieldService::paint(std::string_view name, const Stroke& stroke, float strength)
{
    const platform::MaskedFloatTraps masked;
    require(is_in_range(stroke.from) && is_in_range(stroke.to) && stroke.radius >= 0,
            "a stroke's ends must be finite, and its radius a number that is not negative");
    const FieldResource& field = named(name);
    const StrengthMap::Pixel value = pixel_of(strength);
    const MapPoint pixel = field.pixel_size();
    const MapPoint start = stroke.from - field.settings.area.min();
    const MapPoint along = stroke.to - stroke.from;
    // A thinner stroke could pass between the centres of the pixels, and paint none.
    const float radius = std::max(stroke.radius, pixel.norm() / 2);
    const auto distance = [&](const MapPoint& in_pixels) {
        const MapPoint way = in_pixels.cwiseProduct(pixel) - start;
        const float share = way.dot(along) / std::max(along.squaredNorm(), 1e-30F);
        return (way - std::clamp(share, 0.0F, 1.0F) * along).norm();
    };
    const auto touches = [&](const PixelSquare& square) {
        return distance(square.area().center()) <= radius + square.side * pixel.norm() / 2;
    };
    define(name,
           {field.settings, field.paint.edited(touches, [&](int x, int z, StrengthMap::Pixel old) {
                return distance(centre_of(x, z)) <= radius ? value : old;
            })});
}

void FieldService::fill(std::string_view name, const MapArea& area, float strength)
{
    const platform::MaskedFloatTraps masked;
    require(is_in_range(area.min()) && is_in_range(area.max()) && !area.isEmpty(),
            "an area must be finite, and its max not below its min");
    const FieldResource& field = named(name);
    const StrengthMap::Pixel value = pixel_of(strength);
    const MapArea pixels(field.to_pixels(area.min()), field.to_pixels(area.max()));
    const auto touches = [&](const PixelSquare& square) {
        return square.area().intersects(pixels);
    };
    define(name,
           {field.settings, field.paint.edited(touches, [&](int x, int z, StrengthMap::Pixel old) {
                return pixels.contains(centre_of(x, z)) ? value : old;
            })});
}

void FieldService::paste(std::string_view name, int column, int row, const Raster& strength)
{
    const platform::MaskedFloatTraps masked;
    strength.validate();
    const FieldResource& field = named(name);
    define(name, {field.settings, pasted(field.paint, column, row, strength)});
}

std::string FieldService::bake(float spacing, const std::function<void(double)>& progress)
{
    const platform::MaskedFloatTraps masked;
    require(spacing >= 0 && spacing <= max_coordinate, "a bake's spacing must be from 0 to 1e9");
    std::ignore = world_.query<TerrainPath>();
    const Snapshot snapshot = world_.snapshot();
    Ground ground(snapshot);
    ground.pin(snapshot);
    double count = 0;
    for_each_field(snapshot.frame(), [&](const auto& /*name*/, const auto& /*field*/) { ++count; });

    BakeFile file{checksum_of_terrain(snapshot.frame()), {}};
    const auto report = [&](double share) {
        if (progress) {
            progress((static_cast<double>(file.fields.size()) + share) / count);
        }
    };
    for_each_field(snapshot.frame(), [&](const std::string& name, const FieldResource& field) {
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
    const platform::MaskedFloatTraps masked;
    try {
        attach_bake(file);
    } catch (const Error& error) {
        throw Error(file.string() + ": " + error.what() + "; bake it again, or do without");
    }
}

void FieldService::attach_bake(const std::filesystem::path& file)
{
    BakeFile content = BakeFile::read(file);
    const Snapshot snapshot = world_.snapshot();
    const auto terrain = std::make_shared<const TerrainState>(snapshot.frame());
    require(content.terrain_checksum == checksum_of_terrain(snapshot.frame()),
            "the bake is stale, as the terrain has changed");
    std::vector<std::pair<std::string, FieldResource>> baked;
    for (const FieldResource& field : fields_) {
        if (field.removed) {
            continue;
        }
        const std::string& name = *field.name;
        const auto found = std::ranges::find_if(
            content.fields, [&](const auto& each) { return same_name(each.first, name); });
        if (found == content.fields.end() || found->second.field_checksum != checksum_of(field) ||
            found->second.voices != field.settings.voices) {
            throw Error("the bake is stale, as the field \"" + name + "\" " +
                        (found == content.fields.end() ? "is new" : "has changed"));
        }
        found->second.terrain = terrain;
        baked.emplace_back(
            name, FieldResource{field.settings, field.paint,
                                std::make_shared<const FieldBake>(std::move(found->second))});
    }
    for (const auto& [name, field] : baked) {
        define(name, field);
    }
}

const FieldResource* FieldService::find(std::string_view name) const
{
    const std::size_t slot = slot_for(name);
    return slot < fields_.size() && !fields_[slot].removed ? &fields_[slot] : nullptr;
}

const FieldResource& FieldService::named(std::string_view name) const
{
    if (const FieldResource* field = find(name)) {
        return *field;
    }
    std::vector<std::string> known;
    for (const FieldResource& field : fields_) {
        if (!field.removed) {
            known.push_back(*field.name);
        }
    }
    throw Error(known.empty() ? "there are no fields, so none is \"" + std::string(name) + "\""
                              : unknown_name("field", name, known));
}

std::size_t FieldService::slot_for(std::string_view name) const
{
    auto slot = std::ranges::find_if(
        fields_, [&](const FieldResource& field) { return same_name(*field.name, name); });
    if (slot == fields_.end()) {
        slot = std::ranges::find(fields_, true, &FieldResource::removed);
    }
    return slot - fields_.begin();
}

void FieldService::define(std::string_view name, FieldResource field)
{
    const FieldResource* old = find(name);
    field.name = old != nullptr ? old->name : std::make_shared<const std::string>(name);
    const std::size_t slot = slot_for(name);
    const std::size_t resource = world_.define(std::to_string(slot), field);
    ATRIUM_ASSERT(resource == slot);
    if (slot == fields_.size()) {
        fields_.push_back(std::move(field));
    } else {
        fields_[slot] = std::move(field);
    }
}

} // namespace atrium::sound::ambience
