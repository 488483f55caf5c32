// Reads a scene's `fields`, and the `paint` edit.

#include <algorithm>

#include <scene/entries.hpp>
#include <scene/errors.hpp>
#include <scene/values.hpp>

namespace atrium::scene {
namespace {

Eigen::Vector2d read_x_and_z(const Value& value, Range range)
{
    if (value.kind() != Value::Kind::list || value.items().size() != 2) {
        value.fail("it is a list of two numbers, for x and z");
    }
    return {value.items()[0].number(range), value.items()[1].number(range)};
}

MapPoint read_place(const Value& value)
{
    return read_x_and_z(value, {-max_coordinate, max_coordinate}).cast<float>();
}

MapArea read_area(const Value& value)
{
    Fields fields(value);
    const MapArea area(read_place(fields.required("min")), read_place(fields.required("max")));
    fields.reject_unknown();
    if (!(area.sizes().array() > 0).all()) {
        value.fail("its max must be above its min in both x and z");
    }
    return area;
}

Raster blank_map(const Value& size)
{
    const Eigen::Vector2d sides = read_x_and_z(size, {1, SoundFields::max_side});
    if (sides != sides.array().round().matrix()) {
        size.fail("a size is in whole pixels");
    }
    return {static_cast<int>(sides.x()), static_cast<int>(sides.y()),
            std::vector<float>(static_cast<std::size_t>(sides.prod()))};
}

FieldFoliage read_foliage(const Value& value)
{
    Fields fields(value);
    FieldFoliage foliage;
    foliage.height = fields.number("height", foliage.height, {0.01, 1e6});
    foliage.db_per_metre =
        read_bands(fields.optional("db_per_metre"), foliage.db_per_metre, {0, silence_db});
    fields.reject_unknown();
    return foliage;
}

FieldReverb read_field_reverb(const Value& value)
{
    Fields fields(value);
    FieldReverb reverb;
    reverb.decay_s = read_bands(fields.optional("decay_s"), reverb.decay_s, {0.01, 100});
    reverb.wet_db = fields.number("wet_db", reverb.wet_db, {-silence_db, 40});
    reverb.fade = fields.number("fade", reverb.fade, {0.1, 1e6});
    reverb.height = fields.number("height", reverb.height, {0.01, 1e6});
    fields.reject_unknown();
    return reverb;
}

} // namespace

std::optional<Source> read_field(const Value& entry, World& world)
{
    Fields fields(entry);
    const std::string& name = fields.required("name").text();
    FieldSettings settings{.area = read_area(fields.required("area"))};
    if (const Value* model = fields.optional("model")) {
        settings.model =
            static_cast<FieldModel>(model->choice({"sector", "grid", "polar", "gradient"}));
    }
    settings.voices = static_cast<int>(fields.integer("voices", settings.voices, {1, 64}));
    settings.rings = static_cast<int>(fields.integer("rings", 0, {1, 1.0 * settings.voices}));
    settings.range = fields.number("range", settings.range, {.min = 0.01});
    settings.height = fields.number("height", settings.height, {-1e6, 1e6});
    if (const Value* foliage = fields.optional("foliage")) {
        settings.foliage = read_foliage(*foliage);
    }
    if (const Value* reverb = fields.optional("reverb")) {
        settings.reverb = read_field_reverb(*reverb);
    }
    const Value* map = fields.optional("map");
    const Value* size = fields.optional("size");
    std::optional<Source> source;
    if (fields.optional("sound") != nullptr) {
        source = read_sound_keys(fields);
        source->settings.field = name;
        source->settings.loop = true;
    }
    fields.reject_unknown();
    if ((map == nullptr) == (size == nullptr)) {
        entry.fail("a field needs either a `map`, or the `size` in pixels of a blank one");
    }
    if (source) {
        require_sound_file(*source);
    }
    if (settings.rings > 1 && settings.model != FieldModel::sector &&
        settings.model != FieldModel::polar) {
        world.send(Warning{"field \"" + name + "\": rings has no effect on its model"});
    }

    const Raster strength =
        map == nullptr ? blank_map(*size) : with_location(*map, [&, path = map->path()] {
            return world.service<Importers>().load_field_map(path);
        });
    if (map != nullptr && std::ranges::max(strength.values) == 0) {
        world.send(Warning{"field \"" + name + "\": its map has no red in it, so it is silent"});
    }
    with_location(entry, [&] { world.service<SoundFields>().add(name, settings, strength); });
    return source;
}

PaintField read_paint(Fields& fields)
{
    PaintField edit{fields.required("name").text(), Stroke{}, fields.number("strength", 1, {0, 1})};
    const Value* area = fields.optional("area");
    const Value* center = fields.optional("center");
    if ((area == nullptr) == (center == nullptr)) {
        fields.map().fail("`paint` needs either an `area`, or a `center` and a `radius`");
    }
    if (area != nullptr) {
        edit.shape = read_area(*area);
        return edit;
    }
    const Value* to = fields.optional("to");
    edit.shape = Stroke{read_place(*center), read_place(to != nullptr ? *to : *center),
                        static_cast<float>(fields.required("radius").number({.min = 0}))};
    return edit;
}

} // namespace atrium::scene
