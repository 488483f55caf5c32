#include <scene/scene.hpp>

#include <algorithm>
#include <map>

#include <atrium/material.hpp>

#include "blame.hpp"

namespace atrium::scene {
namespace {

constexpr Range gain_range{.max = 60};

/// Three numbers, or one for all bands.
Bands read_bands(const Value* value, const Bands& fallback, Range range)
{
    if (value == nullptr) {
        return fallback;
    }
    const Vec3 bands = value->kind() == Value::Kind::number
                           ? Vec3::Constant(static_cast<float>(value->number(range)))
                           : value->vec3(range);
    return {bands[0], bands[1], bands[2]};
}

/// The built-in material of this name, or else the defaults.
Material starting_material(const World& world, const std::string& name)
{
    try {
        return world.snapshot().frame().resource<Material>(world.material_id(name));
    } catch (const Error&) {
        return {};
    }
}

void define_material(World& world, const Value& entry)
{
    Fields fields(entry);
    Material material = starting_material(world, entry.key());
    material.absorption = read_bands(fields.optional("absorption"), material.absorption, {0, 1});
    material.scattering = fields.number("scattering", material.scattering, {0, 1});
    material.loss_db = read_bands(fields.optional("loss_db"), material.loss_db, {.min = 0});
    material.thickness = fields.number("thickness", material.thickness, {.min = 0});
    if (const Value* falloff = fields.optional("falloff")) {
        material.falloff = static_cast<Falloff>(falloff->choice({"mass_law", "linear"}));
    }
    fields.reject_unknown();
    blame(entry, [&] { world.define(entry.key(), material); });
}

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

Source read_source(const Value& entry, World& world)
{
    Fields fields(entry);
    Source source;
    source.name = fields.required("name").text();
    source.sound = fields.required("sound");
    source.start = fields.number("start", 0, scene_seconds);
    SourceSettings& settings = source.settings;
    settings.sound = source.sound.path();
    settings.loop = fields.boolean("loop", settings.loop);
    settings.gain_db = fields.number("gain_db", settings.gain_db, gain_range);
    read_distances(fields, settings);
    const Value* position = fields.optional("position");
    const Value* carrier = fields.optional("object");
    fields.reject_unknown();
    if (settings.distance_model != DistanceModel::linear &&
        fields.optional("max_distance") != nullptr) {
        world.send(Warning{"source \"" + source.name +
                           "\": max_distance has no effect without distance_model: linear"});
    }

    if (carrier == nullptr) {
        settings.position = fields.required("position").vec3();
    } else if (const Object* object = world.find(carrier->text())) {
        settings.object = object->id;
        if (position != nullptr) {
            settings.position = object->to_local(position->vec3());
        } else if (!object->bounds.isEmpty()) {
            settings.position = object->mesh.bounds().center();
        }
    } else {
        carrier->fail("there is no object named \"" + carrier->text() + "\" in `objects`");
    }
    if (std::error_code ignored; !std::filesystem::is_regular_file(settings.sound, ignored)) {
        source.sound.fail("there is no such file as " + settings.sound.string());
    }
    return source;
}

class SceneReader {
public:
    SceneReader(World& world, EditReader& edits) : world_(world), edits_(edits) {}

    Scene read(const Value& document, const Value& config)
    {
        if (document.is_null()) {
            world_.send(Warning{"the scene file is empty"});
        }
        Fields fields(document);
        if (const Value* version = fields.optional("version");
            version != nullptr && version->number() != 1) {
            version->fail("this program reads scenes of version 1");
        }
        const auto section = [&](std::string_view key) -> const Value& {
            static const Value none;
            const Value* found = fields.optional(key);
            return found != nullptr ? *found : none;
        };
        const Value& materials = section("materials");
        const Value& objects = section("objects");
        const Value& sources = section("sources");
        const Value& listener = section("listener");
        const Value& timeline = section("timeline");
        fields.reject_unknown();

        if (!timeline.items().empty()) {
            rehearsal_.emplace(config);
        }
        read_materials(materials);
        for (const Value& entry : objects.items()) {
            Fields object(entry);
            const Edit edit = edits_.read_object(object);
            blame(entry, [&] { apply_edit(world_, edit); });
            if (rehearsal_) {
                apply_edit(*rehearsal_, edit);
            }
        }
        read_sources(sources);
        if (!listener.is_null()) {
            scene_.listener = Walk(listener);
        }
        read_timeline(timeline);
        return std::move(scene_);
    }

private:
    void read_materials(const Value& materials)
    {
        for (const Value& entry : materials.entries()) {
            define_material(world_, entry);
            if (rehearsal_) {
                define_material(*rehearsal_, entry);
            }
        }
    }

    void read_sources(const Value& sources)
    {
        for (const Value& entry : sources.items()) {
            Source source = read_source(entry, world_);
            if (!live_sources_.try_emplace(source.name, scene_.sources.size()).second) {
                entry.fail("there is already a source named \"" + source.name + "\"");
            }
            scene_.sources.push_back(std::move(source));
        }
    }

    void read_timeline(const Value& timeline)
    {
        std::multimap<double, const Value*> in_order;
        for (const Value& entry : timeline.items()) {
            in_order.emplace(Fields(entry).required("at").number(scene_seconds), &entry);
        }
        for (const auto& [at, entry] : in_order) {
            Fields fields(*entry);
            std::ignore = fields.required("at");
            if (const Value* source = source_named_by(fields)) {
                scene_.timeline.push_back(read_source_event(at, *source, fields));
                continue;
            }
            Edit edit = edits_.read(fields);
            blame(*entry, [&] { apply_edit(*rehearsal_, edit); });
            scene_.timeline.push_back({at, std::move(edit)});
        }
    }

    /// `name` means an object if there is one, and else a source; `source` leaves no doubt.
    const Value* source_named_by(Fields& fields) const
    {
        if (const Value* source = fields.optional("source")) {
            return source;
        }
        const Value* name = fields.map().find("name");
        const bool means_source = name != nullptr && fields.required("op").text() != "add" &&
                                  rehearsal_->find(name->text()) == nullptr &&
                                  live_sources_.contains(name->text());
        return means_source ? fields.optional("name") : nullptr;
    }

    Event read_source_event(double at, const Value& name, Fields& fields)
    {
        const auto found = live_sources_.find(name.text());
        if (found == live_sources_.end()) {
            name.fail("there is no source named \"" + name.text() + "\" at this time");
        }
        const std::size_t index = found->second;
        if (fields.required("op").choice({"update", "remove"}) == 1) {
            fields.reject_unknown();
            live_sources_.erase(found);
            return {at, RemoveSource{index}};
        }
        UpdateSource update;
        update.source = index;
        if (const Value* position = fields.optional("position")) {
            update.position = position->vec3();
        }
        if (const Value* gain = fields.optional("gain_db")) {
            update.gain_db = static_cast<float>(gain->number(gain_range));
        }
        update.over = fields.number("over", 0, scene_seconds);
        fields.reject_unknown();
        return {at, update};
    }

    World& world_;
    EditReader& edits_;
    /// It is never asked a query, so it builds no structure.
    std::optional<World> rehearsal_;
    std::map<std::string, std::size_t> live_sources_;
    Scene scene_;
};

} // namespace

Scene read_scene(const Value& document, World& world, EditReader& edits, const Value& config)
{
    return SceneReader(world, edits).read(document, config);
}

} // namespace atrium::scene
