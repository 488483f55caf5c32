#pragma once

/// @file
/// A reader for settings and requests that catches misspelt keys.

#include <string>
#include <string_view>
#include <vector>

#include <atrium/value.hpp>

namespace atrium {

/// Reads a map by key, and remembers which keys were asked for, so that a misspelt one can be
/// reported. A plugin gets its settings as one of these. Every Error names the file, the line and
/// the key. Pointers and references that it returns lead into the map, and stay valid without the
/// reader.
class ATRIUM_API Fields {
public:
    /// Reads `map`, which must outlive the reader. Null reads as an empty map, and anything else
    /// that is not a map throws.
    explicit Fields(const Value& map);
    /// A temporary map is refused, since the reader would outlive it.
    explicit Fields(const Value&&) = delete;

    /// Returns the key's value, or null if the key is missing or has no value.
    [[nodiscard]] const Value* optional(std::string_view key);
    /// Returns the key's value. Throws if there is none, and points out a similar key if there is
    /// one.
    [[nodiscard]] const Value& required(std::string_view key);

    /// Returns the key's value, or `fallback` if there is none. Throws unless it is true or false.
    [[nodiscard]] bool boolean(std::string_view key, bool fallback);
    /// Returns the key's value, or `fallback` if there is none. Throws unless it is a number in
    /// `range`.
    [[nodiscard]] float number(std::string_view key, float fallback, Range range = {});
    /// Returns the key's value, or `fallback` if there is none. Throws unless it is a whole number
    /// in `range`.
    [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t fallback, Range range);

    /// Throws for the first key of the map that nothing has asked for, and suggests one that was.
    /// Call it after reading everything.
    void reject_unknown() const;

    /// Returns a map of the keys that were asked for so far, each with its fallback, or with null
    /// if it has none.
    [[nodiscard]] Value defaults() const;

    /// The map that is being read. Call its `fail` for an error that concerns no single key.
    [[nodiscard]] const Value& map() const { return *map_; }

private:
    const Value* optional(std::string_view key, Value fallback);

    const Value* map_;
    std::vector<std::string> asked_;
    std::vector<Value> fallbacks_;
};

} // namespace atrium
