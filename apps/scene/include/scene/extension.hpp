#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>

namespace atrium::scene {

[[nodiscard]] inline std::string lower_case(std::string text)
{
    std::ranges::transform(text, text.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

/// In lower case, with the dot.
[[nodiscard]] inline std::string extension_of(const std::filesystem::path& file)
{
    return lower_case(file.extension().string());
}

} // namespace atrium::scene
