#pragma once

#include <string>

#include <scene/scene_world.hpp>

namespace atrium::cli {

/// What `atrium info --json` prints. It builds every bound structure, and the rooms.
[[nodiscard]] Value gather_info(scene::SceneWorld& scene_world);

/// The same, for people.
[[nodiscard]] std::string info_text(const Value& info);

} // namespace atrium::cli
