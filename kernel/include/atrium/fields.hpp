#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <atrium/value.hpp>

namespace atrium {

/// Reads a map by key, and remembers the keys asked for, so that a misspelt one is an error.
class ATRIUM_API Fields {
public:
    /// `map` must outlive this reader. Null reads as an empty map.
    explicit Fields(const Value& map);
    explicit Fields(Value&&) = delete;

    /// Null if the key is missing or has no value.
    [[nodiscard]] const Value* optional(std::string_view key);
    [[nodiscard]] const Value& required(std::string_view key);

    [[nodiscard]] bool boolean(std::string_view key, bool fallback);
    [[nodiscard]] float number(std::string_view key, float fallback, Range range = {});
    [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t fallback, Range range);

    /// Throws for the first key that nothing has asked for, and suggests one that was.
    void reject_unknown() const;

    /// A map of the keys asked for so far, each with its fallback, or null if it has none.
    [[nodiscard]] Value defaults() const;

    [[nodiscard]] const Value& map() const { return *map_; }

private:
    const Value* optional(std::string_view key, Value fallback);

    const Value* map_;
    std::vector<std::string> asked_;
    std::vector<Value> fallbacks_;
};

} // namespace atrium
