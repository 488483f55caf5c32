#pragma once

#include "editable_scene.hpp"

// Changes to a draft that keep the rest of it right. Each throws if what it names is not there.

namespace atrium::view {

/// "wall 1", or the first such name that nothing has.
[[nodiscard]] std::string free_name(const Draft& draft, const std::string& stem);

void add_object(Draft& draft, Value entry);
/// Sets keys as `with` does. The sources that it carries go with it.
void update_object(Draft& draft, std::string_view name, const Value& keys);
/// Its sources stay where they are. Returns how many events of the timeline went with it.
std::size_t remove_object(Draft& draft, std::string_view name, const Vec3& centre);

/// Sets keys of a source or a field.
void update_entry(Entries& entries, std::string_view name, const Value& keys);
/// Returns how many events of the timeline went with it.
std::size_t remove_source(Draft& draft, std::string_view name);

void update_material(Draft& draft, const std::string& name, const Value& keys);

/// The `position` and `rotation` of an object that has turned about the vertical through `pivot`.
[[nodiscard]] Value turned(const Value& object, const Vec3& pivot, float degrees);

/// An edit of `atrium query` other than `remove`, `bind` and `build`, which has been checked.
void record_request(Draft& draft, const Value& request);

} // namespace atrium::view
