#pragma once

#include <optional>
#include <string>

#include <scene/scene_world.hpp>

namespace atrium::scene {

/// Returns a message that names `units`, if the scene's level cannot be in metres. Only mesh files
/// whose units nobody has stated are judged. It makes no rooms, and it casts rays only if those
/// files reach higher than any room does.
[[nodiscard]] std::optional<std::string> find_wrong_units(SceneWorld& scene_world);

/// Sends that message, if there is one, as a Warning.
void warn_of_wrong_units(SceneWorld& scene_world);

} // namespace atrium::scene
