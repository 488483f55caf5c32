#include "bake.hpp"

#include <atrium/ambience.hpp>

#include "output_file.hpp"
#include "progress.hpp"

namespace atrium::cli {

void write_bake(scene::SceneWorld& scene_world, const std::filesystem::path& file, float spacing)
{
    OutputFile::require_writable(file);
    if (auto ambience = scene_world.world().query<Ambience>(); ambience.fields().empty()) {
        throw Error("the scene has no `fields`, and nothing else is baked");
    }
    Progress progress("Baking");
    const std::string bytes = scene_world.world().service<SoundFields>().bake(
        spacing, [&](double share) { progress.set(share); });
    OutputFile(file).commit(bytes);
}

} // namespace atrium::cli
