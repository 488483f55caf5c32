#pragma once

#include <filesystem>

#include <scene/content.hpp>
#include <scene/world_changes.hpp>

namespace atrium::scene {

/// What to do with a scene's `bake`. A bake that has not been made is never more than a warning.
enum class Bake : std::uint8_t {
    strict,  ///< A damaged or stale bake is an error.
    lenient, ///< A damaged or stale bake gets a warning.
    ignore,
};

struct LoadOptions {
    Bake bake = Bake::strict;
    /// The configuration that the world was made from, if it is known. Without it, a timeline's
    /// `bind` entries cannot be checked until they are played.
    const Value* config = nullptr;
};

/// Whether the extension is that of a scene file, as opposed to a geometry file.
[[nodiscard]] bool is_scene_file(const std::filesystem::path& file);

// These two load into the world of `changes`, which must have no pending edits, and then build it
// and let it settle. If they throw, they have undone their changes.

/// `document` is what a scene file holds.
[[nodiscard]] SceneContent load_document(const Value& document, WorldChanges& changes,
                                         EditReader& edits, const LoadOptions& options);
/// `file` is a scene file, or a geometry file that stands for a scene of one object.
[[nodiscard]] SceneContent load_file(const std::filesystem::path& file, WorldChanges& changes,
                                     EditReader& edits, const LoadOptions& options);

} // namespace atrium::scene
