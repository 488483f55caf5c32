// Keeps a world in step with a scene that is being edited. It compares two versions of the scene,
// section by section, and applies only the difference. Entries are shared between versions, so they
// are compared by address.

#include "live_scene.hpp"

#include <scene/entries.hpp>
#include <scene/extension.hpp>

namespace atrium::view {
namespace {

using Visitor = FunctionRef<void(const std::string& name, const Value* before, const Value* after)>;

/// Visits what has gone, and then what is new or changed, in order. Either value may be null.
void for_each_difference(const Entries& from, const Entries& to, Visitor visit)
{
    // Most changes are of one entry, among many that are the same.
    const auto [old_first, new_first] = std::ranges::mismatch(from, to);
    const auto [old_last, new_last] =
        std::mismatch(from.rbegin(), std::make_reverse_iterator(old_first), to.rbegin(),
                      std::make_reverse_iterator(new_first));
    const auto by_name = [](auto first, auto end) {
        std::map<std::string, const Value*> named;
        std::for_each(first, end,
                      [&](const Entry& entry) { named[name_of(*entry)] = entry.get(); });
        return named;
    };
    auto before = by_name(old_first, old_last.base());
    const auto after = by_name(new_first, new_last.base());
    for (const auto& [name, entry] : before) {
        if (!after.contains(name)) {
            visit(name, entry, nullptr);
        }
    }
    std::for_each(new_first, new_last.base(), [&](const Entry& entry) {
        const std::string name = name_of(*entry);
        if (before[name] != entry.get()) {
            visit(name, before[name], entry.get());
        }
    });
}

bool is_paint(const Value& edit)
{
    return lower_case(text_at(edit, "op")) == "paint";
}

} // namespace

LiveScene::LiveScene(const Value& config, const Value& document, Output output, Log& log)
    : scene_world_(
          config, scene::Document{document},
          [&log](const Warning& warning) { log.say(warning.text, Log::Kind::warning); },
          // The viewer can make a new bake, so a bad one is no reason to refuse the scene.
          scene::Bake::lenient),
      sources_(scene_world_.world(), output),
      fields_(scene_world_.content().fields.begin(), scene_world_.content().fields.end())
{
    for (const scene::Source& source : scene_world_.content().sources) {
        sources_.set(source, true);
    }
}

void LiveScene::follow(const EditableScene& from, const EditableScene& to)
{
    try {
        edit(from, to);
    } catch (...) {
        edit(to, from); // NOLINT(readability-suspicious-call-argument): it goes back.
        throw;
    }
}

void LiveScene::edit(const EditableScene& from, const EditableScene& to)
{
    edit_materials(from.materials, to.materials);

    // Digging and painting have no inverse. To undo one, the object or field is made again from its
    // entry, and its remaining edits are applied again.
    const auto [first_undone, first_new] = std::ranges::mismatch(from.edits, to.edits);
    Recreated recreated;
    std::for_each(first_undone, from.edits.end(), [&](const Entry& undone) {
        is_paint(*undone) ? recreated.fields.insert(lower_case(name_of(*undone)))
                          : recreated.objects.insert(name_of(*undone));
    });
    edit_objects(from.objects, to.objects, recreated);
    edit_fields(from.fields, to.fields, recreated);
    for (auto each = to.edits.begin(); each != to.edits.end(); ++each) {
        const Value& entry = **each;
        if (each >= first_new ||
            (is_paint(entry) ? recreated.fields.contains(lower_case(name_of(entry)))
                             : recreated.objects.contains(name_of(entry)))) {
            Fields fields(entry);
            scene::apply_edit(world(), scene_world_.edits().read(fields));
        }
    }
    edit_sources(from.sources, to.sources);
    world().build();
}

void LiveScene::edit_materials(const Entries& from, const Entries& to)
{
    if (from == to) {
        return;
    }
    for (const Entry& entry : from) {
        const Value plain = Value::map({{entry->key(), {}}});
        scene::define_material(world(), plain.entries().front(), scene_world_.initial_frame());
    }
    for (const Entry& entry : to) {
        scene::define_material(world(), *entry, scene_world_.initial_frame());
    }
}

void LiveScene::edit_objects(const Entries& from, const Entries& to, Recreated& recreated)
{
    for_each_difference(
        from, to, [&](const std::string& name, const Value* before, const Value* after) {
            const Object* object = world().find(name);
            if (after == nullptr && object != nullptr) {
                world().remove(object->id);
            } else if (after != nullptr) {
                const bool is_new = object == nullptr || before == nullptr ||
                                    geometry_of(*before) != geometry_of(*after);
                is_new ? void(recreated.objects.insert(name)) : put_object(*after, false);
            }
        });
    for (const std::string& name : recreated.objects) {
        if (const Value* entry = find_named(to, name)) {
            put_object(*entry, true);
        }
    }
}

void LiveScene::put_object(const Value& entry, bool recreates)
{
    Fields fields(entry);
    const scene::AddObject wanted = scene_world_.edits().read_object(fields);
    const ObjectSettings& settings = wanted.settings;
    const Object* object = world().find(settings.name);
    if (object == nullptr) {
        scene::apply_edit(world(), wanted);
        return;
    }
    if (object->role != settings.role || object->solid != settings.solid) {
        throw Error("\"" + settings.name + "\" cannot change its role; remove it and add it again");
    }
    const std::string& material = settings.material.empty()
                                      ? scene_world_.initial_frame().material_name(0)
                                      : settings.material;
    world().update(object->id, {.material = material,
                                .position = settings.position,
                                .rotation = settings.rotation,
                                .scale = settings.scale,
                                .layers = settings.layers,
                                .top_speed = settings.top_speed});
    if (recreates) {
        scene::apply_edit(world(),
                          scene::RebuildObject{settings.name, settings.mesh, wanted.attach});
    }
}

void LiveScene::edit_fields(const Entries& from, const Entries& to, Recreated& recreated)
{
    std::set<std::string> restarted;
    for_each_difference(from, to,
                        [&](const std::string& name, const Value* before, const Value* after) {
                            if (after == nullptr) {
                                remove_field(name);
                                sources_.remove({true, name});
                                return;
                            }
                            recreated.fields.insert(lower_case(name));
                            if (before == nullptr ||
                                without(*before, {"gain_db"}) != without(*after, {"gain_db"})) {
                                restarted.insert(name);
                            }
                        });
    for (const Entry& entry : to) {
        const std::string name = name_of(*entry);
        if (recreated.fields.contains(lower_case(name))) {
            remove_field(name);
            const std::optional<scene::Source> source = scene::read_field(*entry, world());
            fields_.insert(name);
            source ? sources_.set(*source, restarted.contains(name))
                   : sources_.remove({true, name});
        }
    }
}

void LiveScene::remove_field(const std::string& name)
{
    if (fields_.erase(name) != 0) {
        world().service<SoundFields>().remove(name);
    }
}

void LiveScene::edit_sources(const Entries& from, const Entries& to)
{
    const auto unplaced = [](const Value& entry) {
        return without(entry, {"position", "facing", "object", "gain_db"});
    };
    for_each_difference(
        from, to, [&](const std::string& name, const Value* before, const Value* after) {
            if (after == nullptr) {
                sources_.remove({false, name});
            } else {
                sources_.set(scene::read_source(*after, world()),
                             before == nullptr || unplaced(*before) != unplaced(*after));
            }
        });
}

} // namespace atrium::view
