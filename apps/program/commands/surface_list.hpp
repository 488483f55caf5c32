#pragma once

#include <string>

#include <scene/scene_world.hpp>

// The part of `atrium info` that says what the material names of mesh files became.

namespace atrium::cli {

/// The `surfaces` of `atrium info --json`. Objects that have the same file, options and `material`
/// share their rows, which stand together, the largest first.
[[nodiscard]] Value gather_surfaces(scene::SceneWorld& scene_world);

/// That list, for people.
[[nodiscard]] std::string surfaces_text(const Value& surfaces);

/// That list as the `surfaces` keys of a scene's objects, which choose the same materials again.
/// Throws if it is empty.
[[nodiscard]] std::string surfaces_tables(const Value& surfaces);

} // namespace atrium::cli
