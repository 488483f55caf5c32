#include <scene/scene_world.hpp>

namespace atrium::scene {
namespace {

/// The setting `importers.units` states the units of every file.
SceneContent with_configured_units(SceneContent content, const Value& config)
{
    const Value* setting = &config;
    for (const char* key : {"plugins", "importers", "units"}) {
        const bool is_map = setting != nullptr && setting->kind() == Value::Kind::map;
        setting = is_map ? setting->find(key) : nullptr;
    }
    if (setting != nullptr) {
        content.objects_without_units.clear();
    }
    return content;
}

} // namespace

SceneWorld::SceneWorld(const Value& config, const std::filesystem::path& file,
                       std::function<void(const Warning&)> warn, Bake bake)
    : world_(config), warnings_(world_.subscribe<Warning>(std::move(warn)))
{
    if (file.empty()) {
        apply_edit(world_, EndFrame{});
        return;
    }
    WorldChanges changes(world_);
    content_ = with_configured_units(load_file(file, changes, edits_, {bake, &config}), config);
}

SceneWorld::SceneWorld(const Value& config, Document document,
                       std::function<void(const Warning&)> warn, Bake bake)
    : world_(config), warnings_(world_.subscribe<Warning>(std::move(warn)))
{
    WorldChanges changes(world_);
    content_ = with_configured_units(
        load_document(document.content, changes, edits_, {bake, &config}), config);
}

} // namespace atrium::scene
