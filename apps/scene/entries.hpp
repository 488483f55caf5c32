#pragma once

#include <optional>

#include <scene/content.hpp>

// Single entries of a scene's sections. EditReader reads those of `objects` and `edits`.

namespace atrium::scene {

/// Defines one of `materials` in `world`. What it leaves out is as `built_in` has that material.
void define_material(World& world, const Value& entry, const Frame& built_in);

/// One of `sources`.
[[nodiscard]] Source read_source(const Value& entry, World& world);

/// Adds one of `fields` to `world`, and a blank one like it to `rehearsal` unless that is null.
/// Returns the source that plays it, if it has a sound.
[[nodiscard]] std::optional<Source> read_field(const Value& entry, World& world, World* rehearsal);

} // namespace atrium::scene
