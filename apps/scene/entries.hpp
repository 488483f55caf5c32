#pragma once

#include <optional>

#include <scene/content.hpp>

// Readers for single entries of a scene's sections. The loader reads a whole file with them, and
// the viewer reads the entries that an edit has changed. EditReader reads `objects` and `edits`.

namespace atrium::scene {

/// Reads an entry of `materials`. The keys that it leaves out keep their values from `material`.
[[nodiscard]] Material read_material(const Value& entry, Material material);
/// Reads and defines one. The keys that it leaves out come from the material of the same name in
/// `built_in`, if there is one.
void define_material(World& world, const Value& entry, const Frame& built_in);

/// Reads an entry of `sources`. The object that carries it, if any, must be in `world`.
[[nodiscard]] Source read_source(const Value& entry, World& world);
/// Reads the keys that a source shares with a field that has a sound.
[[nodiscard]] Source read_sound_keys(Fields& fields);
/// Throws, with a suggestion, if the source's sound is not a file. It does not read the file.
void require_sound_file(const Source& source);
/// Reads a timeline's `update` of SceneContent::sources[index].
[[nodiscard]] UpdateSource read_source_update(Fields& fields, std::size_t index);
/// Warns if the source has no cone, since its facing then changes nothing.
void warn_unless_directed(const Source& source, World& world);

/// Adds an entry of `fields` to `world`. Returns the source that plays it, if it has a sound.
[[nodiscard]] std::optional<Source> read_field(const Value& entry, World& world);
/// Reads the keys of a `paint` edit.
[[nodiscard]] PaintField read_paint(Fields& fields);

} // namespace atrium::scene
