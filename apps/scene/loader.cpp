// Loads a scene file into a world: all of it, or none of it. Everything here runs on the world's
// writer.
//
// The sections are read in an order in which each needs only those before it: materials, objects,
// reverbs, sources, fields, edits, listener, timeline. Importers need the world's material ids, so
// each entry goes into the world as it is read, and WorldChanges records it. The world is built
// only once the whole file has been read, so queries never see part of a scene. If anything throws,
// the recorded changes are undone.
//
// The other files of this folder:
//
// - edit.cpp, geometry.cpp, source.cpp, field.cpp and listener_path.cpp read single entries.
// - timeline.cpp plays a loaded timeline, and source_player.cpp plays the sources on Audio.
// - scene.cpp is the public Scene, which loads into a game's world.
// - scene_world.cpp loads into a new world, for the program, the viewer and the bindings. It is not
//   installed, and nor are requests.cpp, json.cpp and yaml.cpp.

#include <scene/loader.hpp>

#include <map>
#include <set>

#include <scene/entries.hpp>
#include <scene/errors.hpp>
#include <scene/extension.hpp>
#include <scene/values.hpp>

namespace atrium::scene {
namespace {

/// Keeps what is known of an added object's file, and is not kept in the world.
void note_import(const Edit& edit, SceneContent& content)
{
    const auto* added = std::get_if<AddObject>(&edit);
    if (added != nullptr && added->lacks_units) {
        content.objects_without_units.push_back(added->settings.name);
    }
    if (added != nullptr && added->surfaces) {
        content.surfaces.emplace_back(added->settings.name, added->surfaces);
    }
}

/// A second world, on which a timeline is tried as it is read, so that a mistake late in it shows
/// on loading. It is never asked a query, so it builds no structure, and it shares its meshes.
class DryRun {
public:
    /// `config` is null for a game's world, whose configuration and linked plugins are unknown.
    DryRun(const Value* config, const Frame& before)
        : world_(config != nullptr ? *config : Value()), has_same_plugins_(config != nullptr)
    {
        // Meshes hold the material ids of the real world.
        const auto names = before.resource_names(material_resource);
        for (std::size_t id = 0; id < names.size(); ++id) {
            world_.define(names[id], before.resource<Material>(id));
        }
    }

    [[nodiscard]] World& world() { return world_; }

    void add_field(const std::string& name)
    {
        // One pixel is enough to check that a `paint` names a field.
        world_.service<SoundFields>().add(name, {{MapPoint::Zero(), MapPoint::Ones()}},
                                          {1, 1, {0}});
    }

    void apply(const Edit& edit)
    {
        if (has_same_plugins_) {
            apply_edit(world_, edit);
            return;
        }
        if (const auto* added = std::get_if<AddObject>(&edit)) {
            attach(added->attach, world_.add(added->settings));
        } else if (const auto* rebuilt = std::get_if<RebuildObject>(&edit)) {
            apply_edit(world_, RebuildObject{rebuilt->name, rebuilt->mesh});
            attach(rebuilt->attach, id_of(world_, rebuilt->name));
        } else if (can_check(edit)) {
            apply_edit(world_, edit);
        }
    }

private:
    /// The game's own importer may need a plugin that this world lacks.
    void attach(const ObjectAction& action, ObjectId id)
    {
        try {
            if (action) {
                action(world_, id);
            }
        } catch (const Error&) {
            foreign_.insert(id);
        }
    }

    [[nodiscard]] bool can_check(const Edit& edit) const
    {
        const auto* altered = std::get_if<AlterObject>(&edit);
        return altered != nullptr ? !foreign_.contains(id_of(world_, altered->name))
                                  : !std::holds_alternative<BindQuery>(edit);
    }

    World world_;
    bool has_same_plugins_;
    /// The objects whose importer does not work in this world. Its edits go unchecked.
    std::set<ObjectId> foreign_;
};

/// Reads one scene file's sections into a world, which it leaves unbuilt.
class SceneReader {
public:
    SceneReader(WorldChanges& changes, EditReader& edits, const Frame& before)
        : changes_(changes), world_(changes.world()), edits_(edits), before_(before)
    {
    }

    SceneContent read(const Value& document, const Value* config)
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
        const Value& reverbs = section("reverbs");
        const Value& sources = section("sources");
        const Value& painted = section("fields");
        const Value& edits = section("edits");
        content_.bake = section("bake");
        const Value& listener = section("listener");
        const Value& timeline = section("timeline");
        fields.reject_unknown();

        if (!timeline.items().empty()) {
            dry_run_.emplace(config, before_);
        }
        read_materials(materials);
        for (const Value& entry : objects.items()) {
            Fields object(entry);
            apply(entry, edits_.read_object(object));
        }
        for (const Value& entry : reverbs.items()) {
            read_reverb(entry);
        }
        read_sources(sources);
        read_fields(painted);
        read_edits(edits);
        if (!listener.is_null()) {
            content_.listener = ListenerPath(listener);
        }
        read_timeline(timeline);
        return std::move(content_);
    }

private:
    void apply(const Value& entry, const Edit& edit)
    {
        with_location(entry, [&] { changes_.apply(edit); });
        note_import(edit, content_);
        if (dry_run_) {
            dry_run_->apply(edit);
        }
    }

    void read_edits(const Value& edits)
    {
        for (const Value& entry : edits.items()) {
            Fields fields(entry);
            const Edit edit = edits_.read(fields);
            if (!std::holds_alternative<AlterObject>(edit) &&
                !std::holds_alternative<PaintField>(edit)) {
                entry.fail("`edits` takes `paint` and importers' edits such as `set_voxel`; write "
                           "other changes in `objects`, or in the `timeline`");
            }
            apply(entry, edit);
        }
    }

    void read_materials(const Value& materials)
    {
        for (const Value& entry : materials.entries()) {
            changes_.define_material(entry, before_);
            if (dry_run_) {
                dry_run_->world().define(entry.key(), Material());
            }
        }
    }

    void read_reverb(const Value& entry)
    {
        Fields fields(entry);
        const Value& name = fields.required("name");
        ReverbOverride reverb{.point = fields.required("point").vec3()};
        if (const Value* decay = fields.optional("decay_s")) {
            reverb.decay_s = read_bands(decay, {}, {0.01, 100});
        }
        if (const Value* wet = fields.optional("wet_db")) {
            reverb.wet_db = static_cast<float>(wet->number({-silence_db, 40}));
        }
        fields.reject_unknown();
        if (!reverb.decay_s && !reverb.wet_db) {
            entry.fail("a reverb needs `decay_s`, `wet_db` or both");
        }
        const std::string& text = name.text();
        with_location(name, [&] { changes_.define_reverb(text, reverb, before_); });
    }

    void read_sources(const Value& sources)
    {
        for (const Value& entry : sources.items()) {
            Source source = read_source(entry, world_);
            if (source.settings.object && !changes_.has_added(source.settings.object)) {
                entry.find("object")->fail("that object does not belong to this scene");
            }
            if (!live_sources_.try_emplace(source.name, content_.sources.size()).second) {
                entry.fail("there is already a source named \"" + source.name + "\"");
            }
            content_.sources.push_back(std::move(source));
        }
    }

    void read_fields(const Value& fields)
    {
        for (const Value& entry : fields.items()) {
            std::optional<Source> source = read_field(entry, world_);
            const std::string& name = entry.find("name")->text();
            changes_.note_field(name);
            if (dry_run_) {
                dry_run_->add_field(name);
            }
            if (source) {
                live_sources_.try_emplace(source->name, content_.sources.size());
                content_.sources.push_back(std::move(*source));
            }
            content_.fields.push_back(name);
        }
    }

    void read_timeline(const Value& timeline)
    {
        std::multimap<double, const Value*> in_order;
        for (const Value& entry : timeline.items()) {
            in_order.emplace(Fields(entry).required("at").number(scene_seconds), &entry);
        }
        if (dry_run_) {
            // An error suggests names from the latest snapshot.
            dry_run_->world().build();
        }
        for (const auto& [at, entry] : in_order) {
            Fields fields(*entry);
            std::ignore = fields.required("at");
            if (const Value* source = source_named_by(fields)) {
                content_.timeline.push_back(read_source_event(at, *source, fields));
                continue;
            }
            Edit edit = edits_.read(fields);
            with_location(*entry, [&] { dry_run_->apply(edit); });
            content_.timeline.push_back({at, std::move(edit), fields.required("op")});
        }
    }

    /// The key that names the source which a timeline entry changes, or null if it changes none.
    /// That is `source`; or `name`, if a source has that name and no object has.
    const Value* source_named_by(Fields& fields)
    {
        if (const Value* source = fields.optional("source")) {
            return source;
        }
        const Value* name = fields.map().find("name");
        const std::string op = lower_case(fields.required("op").text());
        const bool means_source = name != nullptr && op != "add" && op != "paint" &&
                                  dry_run_->world().find(name->text()) == nullptr &&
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
        const UpdateSource update = read_source_update(fields, index);
        if ((update.position || update.facing) && !content_.sources[index].settings.field.empty()) {
            name.fail("a field cannot be moved or turned; `paint` it instead");
        }
        if (update.facing) {
            warn_unless_directed(content_.sources[index], world_);
        }
        return {at, update};
    }

    WorldChanges& changes_;
    World& world_;
    EditReader& edits_;
    const Frame& before_;
    /// Only for a scene with a timeline.
    std::optional<DryRun> dry_run_;
    /// The index of each source that the timeline has not removed so far.
    std::map<std::string, std::size_t> live_sources_;
    SceneContent content_;
};

void load_bake(const Value& key, World& world, Bake policy)
{
    const std::filesystem::path file = key.path();
    if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
        world.send(
            Warning{"the bake " + file.string() + " has not been made, so the fields do without"});
        return;
    }
    try {
        with_location(key, [&] { world.service<SoundFields>().load_bake(file); });
    } catch (const Error& error) {
        if (policy == Bake::strict) {
            throw;
        }
        world.send(Warning{error.what()});
        return;
    }
    apply_edit(world, EndFrame{});
}

/// Runs `read`, which is given the frame in which the load began, and then builds. If anything
/// throws, it undoes the changes.
SceneContent load_or_undo(WorldChanges& changes, Bake bake,
                          FunctionRef<SceneContent(const Frame&)> read)
{
    World& world = changes.world();
    const Snapshot before = world.snapshot();
    try {
        SceneContent content = read(before.frame());
        apply_edit(world, EndFrame{});
        content.listener.follow_terrain(world);
        if (bake != Bake::ignore && !content.bake.is_null()) {
            load_bake(content.bake, world, bake);
        }
        return content;
    } catch (...) {
        // The first error is the one to report, so any from a subscriber is dropped.
        std::ignore = changes.undo(before);
        const Snapshot latest = world.snapshot();
        if (latest.frame().number() != before.frame().number()) {
            world.build();
        }
        throw;
    }
}

} // namespace

Material read_material(const Value& entry, Material material)
{
    Fields fields(entry);
    // Foliage gives the keys another meaning, so an entry is foliage only if it says so itself.
    const Value* falloff = fields.optional("falloff");
    if (material.falloff == Falloff::foliage &&
        (falloff == nullptr || falloff->text() != "foliage")) {
        material = {};
    }
    material.absorption = read_bands(fields.optional("absorption"), material.absorption, {0, 1});
    material.scattering = fields.number("scattering", material.scattering, {0, 1});
    material.loss_db = read_bands(fields.optional("loss_db"), material.loss_db, {.min = 0});
    material.thickness = fields.number("thickness", material.thickness, {.min = 0});
    if (falloff != nullptr) {
        material.falloff = static_cast<Falloff>(falloff->choice({"mass_law", "linear", "foliage"}));
    }
    fields.reject_unknown();
    return material;
}

void define_material(World& world, const Value& entry, const Frame& built_in)
{
    const Material material =
        read_material(entry, resource_or_default<Material>(built_in, entry.key()));
    with_location(entry, [&] { world.define(entry.key(), material); });
}

bool is_scene_file(const std::filesystem::path& file)
{
    const std::string extension = extension_of(file);
    return extension.empty() || extension == ".yaml" || extension == ".yml" || extension == ".json";
}

SceneContent load_document(const Value& document, WorldChanges& changes, EditReader& edits,
                           const LoadOptions& options)
{
    return load_or_undo(changes, options.bake, [&](const Frame& before) {
        return SceneReader(changes, edits, before).read(document, options.config);
    });
}

SceneContent load_file(const std::filesystem::path& file, WorldChanges& changes, EditReader& edits,
                       const LoadOptions& options)
{
    if (is_scene_file(file)) {
        return load_document(Value::load(file), changes, edits, options);
    }
    return load_or_undo(changes, options.bake, [&](const Frame& /*before*/) {
        const Edit edit = edits.read_file(file);
        try {
            changes.apply(edit);
        } catch (const Error& error) {
            throw Error(file.string() + ": " + error.what());
        }
        SceneContent content;
        note_import(edit, content);
        return content;
    });
}

} // namespace atrium::scene
