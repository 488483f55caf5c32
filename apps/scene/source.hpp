#pragma once

#include <scene/entries.hpp>

namespace atrium::scene {

/// The keys that a source and a field share.
[[nodiscard]] Source read_playing(Fields& fields);
void require_sound_file(const Source& source);

/// What a timeline's `update` does to Scene::sources[index].
[[nodiscard]] UpdateSource read_source_update(Fields& fields, std::size_t index);

/// Warns that facing, or turning, a source that has no cone changes nothing.
void warn_unless_directed(const Source& source, World& world);

/// A unit vector in the space of an object's mesh that points along `facing` in the world.
[[nodiscard]] Vec3 facing_within(const Object& carrier, const Vec3& facing);

} // namespace atrium::scene
