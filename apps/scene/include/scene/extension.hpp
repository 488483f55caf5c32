#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>

namespace atrium::scene {

/// In lower case, with the dot.
[[nodiscard]] inline std::string extension_of(const std::filesystem::path& file)
{
    std::string extension = file.extension().string();
    std::ranges::transform(extension, extension.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    return extension;
}

} // namespace atrium::scene
