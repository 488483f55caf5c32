#pragma once

#include <scene/scene_world.hpp>

namespace atrium::cli {

/// See SoundFields::bake.
void write_bake(scene::SceneWorld& scene_world, const std::filesystem::path& file, float spacing);

} // namespace atrium::cli
