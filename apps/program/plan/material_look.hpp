#pragma once

#include <cstdint>
#include <string>

namespace atrium::plan {

enum class Appearance : std::uint8_t { masonry, joinery, glass };

/// How to draw a material. It has only acoustic properties, so this is a guess from its name.
[[nodiscard]] inline Appearance appearance_of(const std::string& material)
{
    const auto holds = [&](const char* word) { return material.find(word) != std::string::npos; };
    if (holds("glass") || holds("glazing") || holds("window")) {
        return Appearance::glass;
    }
    return holds("wood") || holds("metal") || holds("door") ? Appearance::joinery
                                                            : Appearance::masonry;
}

} // namespace atrium::plan
