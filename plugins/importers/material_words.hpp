#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace atrium::importers {

/// Splits a UTF-8 name into words in lower case: "OldOak_planks.001" has old, oak and planks. Only
/// the start of a very long name is read.
[[nodiscard]] std::vector<std::string> words_of(std::string_view name);

/// What a word says of a surface. The first is the better evidence: "door_steel" is metal.
enum class WordKind : std::uint8_t {
    /// What it is made of, as "steel" does.
    substance,
    /// What it is part of, as "door" does.
    thing,
};

/// Returns the name of the built-in material that the first telling word of this kind suggests, or
/// an empty view.
[[nodiscard]] std::string_view material_of_words(std::span<const std::string> words, WordKind kind);

} // namespace atrium::importers
