#include <scene/content.hpp>

#include <algorithm>
#include <map>
#include <set>

#include <scene/extension.hpp>

#include "blame.hpp"
#include "field.hpp"
#include "source.hpp"
#include "values.hpp"

namespace atrium::scene {
namespace {

/// The defaults, if there is none of this name.
Material material_named(const Frame& frame, const std::string& name)
{
    const auto names = frame.resource_names(material_resource);
    const auto found = std::ranges::find(names, lower_case(name), lower_case);
    return found != names.end() ? frame.resource<Material>(found - names.begin()) : Material();
}

void define_reverb(World& world, const Value& entry, std::set<std::string>& names)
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
    if (!names.insert(lower_case(name.text())).second) {
        name.fail("there is already a reverb named \"" + name.text() + "\"");
    }
    blame(entry, [&] { world.define(name.text(), reverb); });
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
        const Value& reverbs = section("reverbs");
        const Value& sources = section("sources");
        const Value& painted = section("fields");
        const Value& edits = section("edits");
        scene_.bake = section("bake");
        const Value& listener = section("listener");
        const Value& timeline = section("timeline");
        fields.reject_unknown();

        if (!timeline.items().empty()) {
            rehearsal_.emplace(config);
        }
        read_materials(materials);
        for (const Value& entry : objects.items()) {
            Fields object(entry);
            apply(entry, edits_.read_object(object));
        }
        std::set<std::string> reverb_names;
        for (const Value& entry : reverbs.items()) {
            define_reverb(world_, entry, reverb_names);
        }
        read_sources(sources);
        read_fields(painted);
        read_edits(edits);
        if (!listener.is_null()) {
            scene_.listener = Walk(listener);
        }
        read_timeline(timeline);
        return std::move(scene_);
    }

private:
    void apply(const Value& entry, const Edit& edit)
    {
        blame(entry, [&] { apply_edit(world_, edit); });
        if (rehearsal_) {
            apply_edit(*rehearsal_, edit);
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
        const Snapshot built_in = world_.snapshot();
        for (const Value& entry : materials.entries()) {
            define_material(world_, entry, built_in.frame());
            if (rehearsal_) {
                define_material(*rehearsal_, entry, built_in.frame());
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

    void read_fields(const Value& fields)
    {
        for (const Value& entry : fields.items()) {
            if (auto source = read_field(entry, world_, rehearsal_ ? &*rehearsal_ : nullptr)) {
                live_sources_.try_emplace(source->name, scene_.sources.size());
                scene_.sources.push_back(std::move(*source));
            }
            scene_.fields.push_back(entry.find("name")->text());
        }
    }

    void read_timeline(const Value& timeline)
    {
        std::multimap<double, const Value*> in_order;
        for (const Value& entry : timeline.items()) {
            in_order.emplace(Fields(entry).required("at").number(scene_seconds), &entry);
        }
        if (rehearsal_) {
            // So that its names can be suggested.
            rehearsal_->build();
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
        const std::string op = lower_case(fields.required("op").text());
        const bool means_source = name != nullptr && op != "add" && op != "paint" &&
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
        const UpdateSource update = read_source_update(fields, index);
        if ((update.position || update.facing) && !scene_.sources[index].settings.field.empty()) {
            name.fail("a field cannot be moved or turned; `paint` it instead");
        }
        if (update.facing) {
            warn_unless_directed(scene_.sources[index], world_);
        }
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

void define_material(World& world, const Value& entry, const Frame& built_in)
{
    Fields fields(entry);
    Material material = material_named(built_in, entry.key());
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

Scene read_scene(const Value& document, World& world, EditReader& edits, const Value& config)
{
    return SceneReader(world, edits).read(document, config);
}

} // namespace atrium::scene
