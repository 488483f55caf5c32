#pragma once

#include <filesystem>
#include <string>

#include <atrium/internal/lower_case.hpp>

namespace atrium::scene {

/// A file's extension in lower case, with the dot.
[[nodiscard]] inline std::string extension_of(const std::filesystem::path& file)
{
    return lower_case(file.extension().string());
}

} // namespace atrium::scene
