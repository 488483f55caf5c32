#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "text_reader.hpp"

namespace atrium::importers {

/// What a PLY file says of its own layout. Its views are into the file's bytes.
struct PlyHeader {
    enum class Format : std::uint8_t { ascii, little_endian, big_endian };
    struct Type {
        enum class Kind : std::uint8_t { unsigned_integer, signed_integer, real };
        Kind kind = Kind::real;
        std::uint8_t bytes = 4;
    };
    struct Property {
        std::string_view name;
        Type type;
        /// The type of its length, if it is a list.
        std::optional<Type> length;
    };
    struct Element {
        std::string_view name;
        std::uint64_t count = 0;
        std::vector<Property> properties{};
    };

    Format format = Format::ascii;
    std::vector<Element> elements;
    /// From MeshLab's `comment TextureFile`.
    std::string_view texture;
};

/// Reads up to the line break after `end_header`, which it leaves.
[[nodiscard]] PlyHeader read_ply_header(TextReader& text);

} // namespace atrium::importers
