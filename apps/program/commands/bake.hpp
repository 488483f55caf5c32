#pragma once

#include <scene/scene_world.hpp>

namespace atrium::cli {

/// See SoundFields::bake.
void write_bake(scene::Stage& stage, const std::filesystem::path& file, float spacing);

} // namespace atrium::cli
