#include <scene/stage.hpp>

#include <scene/extension.hpp>

namespace atrium::scene {
namespace {

bool is_scene_file(const std::filesystem::path& file)
{
    const std::string extension = extension_of(file);
    return extension.empty() || extension == ".yaml" || extension == ".yml" || extension == ".json";
}

} // namespace

Stage::Stage(const Value& config, const std::filesystem::path& file,
             std::function<void(const Warning&)> warn)
    : world_(config), warnings_(world_.subscribe<Warning>(std::move(warn))), edits_(world_)
{
    if (!is_scene_file(file)) {
        apply_edit(world_, edits_.read_file(file));
    } else if (!file.empty()) {
        scene_ = read_scene(Value::load(file), world_, edits_, config);
    }
    apply_edit(world_, EndFrame{});
}

} // namespace atrium::scene
