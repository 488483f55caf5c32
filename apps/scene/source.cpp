// Reads a scene's `sources`, and the timeline's changes to them.

#include <scene/entries.hpp>
#include <scene/errors.hpp>
#include <scene/values.hpp>

namespace atrium::scene {
namespace {

/// In dB. Audio::play allows no more.
constexpr Range gain_range{.max = 60};

void read_distances(Fields& fields, SourceSettings& settings)
{
    if (const Value* model = fields.optional("distance_model")) {
        settings.distance_model = static_cast<DistanceModel>(model->choice({"inverse", "linear"}));
    }
    settings.reference_distance =
        fields.number("reference_distance", settings.reference_distance, {0.001, max_coordinate});
    settings.max_distance =
        fields.number("max_distance", settings.max_distance, {0.001, max_coordinate});
    if (settings.distance_model == DistanceModel::linear &&
        settings.max_distance <= settings.reference_distance) {
        fields.map().fail("max_distance must be greater than reference_distance");
    }
}

Cone read_cone(const Value& value)
{
    constexpr Range angles{0, 360};
    Fields fields(value);
    const Cone cone{
        fields.number("inner_angle", 0, angles), fields.number("outer_angle", 360, angles),
        read_bands(fields.optional("outer_loss_db"), Cone().outer_loss_db, {0, silence_db})};
    fields.reject_unknown();
    if (cone.inner_angle > cone.outer_angle) {
        value.fail("inner_angle cannot be greater than outer_angle");
    }
    return cone;
}

/// The file gives the position and facing in world space. If an object carries the source, they are
/// converted to that object's space, as Audio::play wants them.
void place_source(Fields& fields, const World& world, SourceSettings& settings)
{
    const Value* position = fields.optional("position");
    const Value* facing = fields.optional("facing");
    const Value* carrier = fields.optional("object");
    fields.reject_unknown();
    if (facing != nullptr) {
        settings.facing = read_direction(*facing);
    }
    if (carrier == nullptr) {
        settings.position = fields.required("position").vec3();
        return;
    }
    const Object* object = world.find(carrier->text());
    if (object == nullptr) {
        carrier->fail("there is no object named \"" + carrier->text() + "\" in `objects`");
    }
    settings.object = object->id;
    if (position != nullptr) {
        settings.position = object->to_local(position->vec3());
    } else if (!object->bounds.isEmpty()) {
        settings.position = object->mesh.bounds().center();
    }
    if (facing != nullptr) {
        settings.facing = facing_in_object(*object, settings.facing);
    }
}

} // namespace

Source read_sound_keys(Fields& fields)
{
    Source source;
    source.name = fields.required("name").text();
    source.sound = fields.required("sound");
    source.start = fields.number("start", 0, scene_seconds);
    SourceSettings& settings = source.settings;
    settings.sound = source.sound.path();
    settings.gain_db = fields.number("gain_db", settings.gain_db, gain_range);
    settings.priority = static_cast<int>(fields.integer("priority", 0, {-1e6, 1e6}));
    return source;
}

void require_sound_file(const Source& source)
{
    const std::filesystem::path& file = source.settings.sound;
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
        source.sound.fail("there is no such file as " + file.string() + suggest_file(file));
    }
}

Source read_source(const Value& entry, World& world)
{
    Fields fields(entry);
    Source source = read_sound_keys(fields);
    SourceSettings& settings = source.settings;
    settings.loop = fields.boolean("loop", settings.loop);
    read_distances(fields, settings);
    if (const Value* cone = fields.optional("cone")) {
        settings.cone = read_cone(*cone);
    }
    place_source(fields, world, settings);

    if (settings.distance_model != DistanceModel::linear &&
        fields.optional("max_distance") != nullptr) {
        world.send(Warning{"source \"" + source.name +
                           "\": max_distance has no effect without distance_model: linear"});
    }
    if (fields.optional("facing") != nullptr) {
        warn_unless_directed(source, world);
    }
    require_sound_file(source);
    return source;
}

UpdateSource read_source_update(Fields& fields, std::size_t index)
{
    UpdateSource update;
    update.source = index;
    if (const Value* position = fields.optional("position")) {
        update.position = position->vec3();
    }
    if (const Value* facing = fields.optional("facing")) {
        update.facing = read_direction(*facing);
    }
    if (const Value* gain = fields.optional("gain_db")) {
        update.gain_db = static_cast<float>(gain->number(gain_range));
    }
    update.over = fields.number("over", 0, scene_seconds);
    fields.reject_unknown();
    return update;
}

void warn_unless_directed(const Source& source, World& world)
{
    if (source.settings.cone.inner_angle == Cone().inner_angle) {
        world.send(Warning{"source \"" + source.name + "\": facing has no effect without a cone"});
    }
}

} // namespace atrium::scene
