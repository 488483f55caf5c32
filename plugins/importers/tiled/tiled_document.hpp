#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

// Tiled saves maps, tilesets and templates as XML or as JSON. XML is translated to the JSON form as
// it is read, so that the rest of the importer knows only one.

namespace atrium::importers {

/// Reads a file whose `kind` is "map", "tileset" or "template". The content decides the format,
/// since Tiled also saves files as .json and .xml.
[[nodiscard]] nlohmann::json read_tiled_document(const std::filesystem::path& file,
                                                 const std::string& kind);

/// Translates XML whose root element is `kind`. The values of attributes stay texts.
[[nodiscard]] nlohmann::json translate_tmx(std::string_view bytes, const std::string& kind);

/// A view of one object in a document. A member that is missing reads as its fallback, and one of
/// the wrong kind throws. Numbers and flags may be written as texts.
class TiledNode {
public:
    explicit TiledNode(const nlohmann::json& json) : json_(&json) {}

    /// Returns null if the member is missing or null.
    [[nodiscard]] const nlohmann::json* find(const char* key) const;
    [[nodiscard]] bool has(const char* key) const { return find(key) != nullptr; }

    [[nodiscard]] double number(const char* key, double fallback = 0) const;
    /// Reads a position or a size in tiles, which must be whole and in range.
    [[nodiscard]] int tiles(const char* key, int fallback = 0) const;
    [[nodiscard]] std::string text(const char* key, const char* fallback = "") const;
    /// Reads a text that is one of `choices`, and returns its index. The first is the default.
    [[nodiscard]] std::size_t choice(const char* key,
                                     const std::vector<std::string>& choices) const;
    [[nodiscard]] bool flag(const char* key) const;
    /// A child that is missing has no members.
    [[nodiscard]] TiledNode child(const char* key) const;
    [[nodiscard]] const nlohmann::json::array_t& list(const char* key) const;

private:
    const nlohmann::json* json_;
};

/// Parses all of `text` as a number, whatever the locale, ignoring the space around it. An error
/// calls it `what`.
[[nodiscard]] double tiled_number(std::string_view text, std::string_view what);

} // namespace atrium::importers
