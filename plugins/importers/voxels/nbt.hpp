#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace atrium::importers {

/// A tag of Minecraft's Named Binary Tag format. It points into the bytes that it was read from,
/// and keeps the content only of the types that a schematic's blocks need.
struct Tag {
    enum class Type : std::uint8_t {
        end,
        int8,
        int16,
        int32,
        int64,
        float32,
        float64,
        bytes,
        text,
        list,
        compound,
        int32s,
        int64s
    };

    Type type = Type::end;
    std::string_view name;
    /// The bits of an integer of up to four bytes.
    std::uint32_t number = 0;
    std::string_view bytes;
    std::vector<Tag> children;

    /// Null if it is missing.
    [[nodiscard]] const Tag* find(std::string_view child) const;
    /// Throws if it is missing or of another type.
    [[nodiscard]] const Tag& get(std::string_view child, Type wanted) const;
};

/// The root of uncompressed data.
[[nodiscard]] Tag read_nbt(std::string_view bytes);

} // namespace atrium::importers
