#pragma once

#include <cstdint>
#include <string>

namespace atrium::plan {

enum class Look : std::uint8_t { masonry, joinery, glass };

/// A material says only what it does to sound, so this goes by its name.
[[nodiscard]] inline Look look_of(const std::string& material)
{
    const auto holds = [&](const char* word) { return material.find(word) != std::string::npos; };
    if (holds("glass") || holds("glazing") || holds("window")) {
        return Look::glass;
    }
    return holds("wood") || holds("metal") || holds("door") ? Look::joinery : Look::masonry;
}

} // namespace atrium::plan
