#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace atrium::importers {

/// A tag of Minecraft's Named Binary NbtTag format. It points into the bytes that it was read from,
/// and keeps the content only of the types that a schematic's blocks need.
struct NbtTag {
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
    std::vector<NbtTag> children;

    /// Returns null if there is no such child.
    [[nodiscard]] const NbtTag* find(std::string_view child) const;
    /// Throws if it is missing or of another type.
    [[nodiscard]] const NbtTag& get(std::string_view child, Type wanted) const;
};

/// Parses uncompressed data, and returns its root tag. `bytes` must outlive the result.
[[nodiscard]] NbtTag read_nbt(std::string_view bytes);

} // namespace atrium::importers
