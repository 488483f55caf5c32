#pragma once

#include "editable_scene.hpp"

// Changes to an EditableScene that also update the entries which depend on them. Each throws if
// what it names is not there.

namespace atrium::view {

/// "wall 1", or the first such name that nothing has.
[[nodiscard]] std::string free_name(const EditableScene& edited, const std::string& stem);

void add_object(EditableScene& edited, Value entry);
/// Sets keys as `with` does. The sources that it carries go with it.
void update_object(EditableScene& edited, std::string_view name, const Value& keys);
/// Its sources stay where they are. Returns how many events of the timeline went with it.
std::size_t remove_object(EditableScene& edited, std::string_view name, const Vec3& centre);

/// Sets keys of a source or a field.
void update_entry(Entries& entries, std::string_view name, const Value& keys);
/// Returns how many events of the timeline went with it.
std::size_t remove_source(EditableScene& edited, std::string_view name);

void update_material(EditableScene& edited, const std::string& name, const Value& keys);

/// The `position` and `rotation` of an object that has turned about the vertical through `pivot`.
[[nodiscard]] Value turned(const Value& object, const Vec3& pivot, float degrees);

/// Records an edit of `atrium query` in the scene. It must have been checked, and must not be
/// `remove`, `bind` or `build`.
void record_request(EditableScene& edited, const Value& request);

} // namespace atrium::view
