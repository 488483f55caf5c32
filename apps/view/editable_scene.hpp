#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include <atrium/value.hpp>

namespace atrium::view {

using Entry = std::shared_ptr<const Value>;
using Entries = std::vector<Entry>;

/// A scene file's content as it is being edited. Copies share their entries, so one can be kept for
/// every step, and two are compared by address.
struct EditableScene {
    [[nodiscard]] static EditableScene of(const Value& document);
    [[nodiscard]] Value document() const;

    /// Each has its name as its key.
    Entries materials;
    Entries objects;
    Entries sources;
    Entries fields;
    Entries edits;
    Entries timeline;
    /// The rest of the document, with the sections above left empty.
    Entry rest;

    friend bool operator==(const EditableScene&, const EditableScene&) = default;
};

[[nodiscard]] inline Entry entry_of(Value value)
{
    return std::make_shared<const Value>(std::move(value));
}

/// The text under a key, or an empty one.
[[nodiscard]] std::string text_at(const Value& map, std::string_view key);
[[nodiscard]] Vec3 vec3_at(const Value& map, std::string_view key,
                           const Vec3& fallback = Vec3::Zero());
[[nodiscard]] inline std::string name_of(const Value& entry)
{
    return text_at(entry, "name");
}

/// Null if there is none of this name.
[[nodiscard]] const Value* find_named(const Entries& entries, std::string_view name);

/// A copy of `map` with the keys of `changes` set, each in its old place. A key whose new value is
/// null is removed.
[[nodiscard]] Value with(const Value& map, const Value& changes);
[[nodiscard]] Value without(const Value& map, std::initializer_list<std::string_view> keys);
/// The keys of an object that give its shape, without those for its placement and material.
[[nodiscard]] Value geometry_of(const Value& object);

/// Rounds to a thousandth, so that it reads well in a file.
[[nodiscard]] Value rounded(double number);
[[nodiscard]] Value rounded(const Vec3& vector);

} // namespace atrium::view
