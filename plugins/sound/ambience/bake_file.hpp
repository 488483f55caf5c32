#pragma once

#include <string>

#include "bake.hpp"

namespace atrium::ambience {

/// docs/fields.md has the layout.
struct BakeFile {
    static constexpr std::size_t most_bytes = std::size_t{1} << 30U;

    std::uint32_t terrain_checksum = 0;
    std::vector<std::pair<std::string, FieldBake>> fields;

    [[nodiscard]] std::string to_bytes() const;
    [[nodiscard]] static BakeFile read(const std::filesystem::path& file);
};

} // namespace atrium::ambience
