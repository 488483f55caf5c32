#pragma once

#include <optional>

#include <scene/scene.hpp>

namespace atrium::scene {

/// Adds an entry of a scene's `fields` to `world`, and a blank one like it to `rehearsal` unless
/// that is null. Returns the source that plays it, if it has a sound.
[[nodiscard]] std::optional<Source> read_field(const Value& entry, World& world, World* rehearsal);

/// The keys of a `paint` edit.
[[nodiscard]] PaintField read_paint(Fields& fields);

} // namespace atrium::scene
