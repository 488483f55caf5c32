#include <scene/scene_world.hpp>

namespace atrium::scene {

SceneWorld::SceneWorld(const Value& config, const std::filesystem::path& file,
                       std::function<void(const Warning&)> warn, Bake bake)
    : world_(config), warnings_(world_.subscribe<Warning>(std::move(warn)))
{
    if (file.empty()) {
        apply_edit(world_, EndFrame{});
        return;
    }
    WorldChanges changes(world_);
    content_ = load_file(file, changes, edits_, {bake, &config});
}

SceneWorld::SceneWorld(const Value& config, Document document,
                       std::function<void(const Warning&)> warn, Bake bake)
    : world_(config), warnings_(world_.subscribe<Warning>(std::move(warn)))
{
    WorldChanges changes(world_);
    content_ = load_document(document.content, changes, edits_, {bake, &config});
}

} // namespace atrium::scene
