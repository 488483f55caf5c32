#include <scene/scene_world.hpp>

#include <scene/extension.hpp>

#include "blame.hpp"

namespace atrium::scene {

bool is_scene_file(const std::filesystem::path& file)
{
    const std::string extension = extension_of(file);
    return extension.empty() || extension == ".yaml" || extension == ".yml" || extension == ".json";
}

Stage::Stage(const Value& config, const std::filesystem::path& file,
             std::function<void(const Warning&)> warn, Bake bake)
    : world_(config), warnings_(world_.subscribe<Warning>(std::move(warn))), edits_(world_)
{
    if (!is_scene_file(file)) {
        apply_edit(world_, edits_.read_file(file));
    } else if (!file.empty()) {
        scene_ = read_scene(Value::load(file), world_, edits_, config);
    }
    build(bake);
}

Stage::Stage(const Value& config, Document document, std::function<void(const Warning&)> warn,
             Bake bake)
    : world_(config), warnings_(world_.subscribe<Warning>(std::move(warn))), edits_(world_),
      scene_(read_scene(document.content, world_, edits_, config))
{
    build(bake);
}

void Stage::build(Bake bake)
{
    apply_edit(world_, EndFrame{});
    scene_.listener.put_on_the_ground(world_);
    if (bake == Bake::use && !scene_.bake.is_null()) {
        load_bake();
    }
}

void Stage::load_bake()
{
    const std::filesystem::path file = scene_.bake.path();
    if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
        world_.send(
            Warning{"the bake " + file.string() + " has not been made, so the fields do without"});
        return;
    }
    blame(scene_.bake, [&] { world_.service<SoundFields>().load_bake(file); });
    apply_edit(world_, EndFrame{});
}

} // namespace atrium::scene
