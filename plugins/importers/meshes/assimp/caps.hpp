#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "meshes/helper_process.hpp"

namespace atrium::importers {

/// The size of a file for the purpose of the caps. A zip or gzip file counts as what such a file
/// usually unpacks to, since the size that it claims may be false.
[[nodiscard]] inline std::uint64_t capped_size(const std::filesystem::path& file)
{
    constexpr std::uint64_t usual_compression = 8;
    std::array<char, 2> start{};
    std::ifstream(file, std::ios::binary).read(start.data(), start.size());
    const std::string_view magic(start.data(), start.size());
    std::error_code problem;
    const std::uint64_t size = std::filesystem::file_size(file, problem);
    return problem ? 0 : size * (magic == "PK" || magic == "\x1F\x8B" ? usual_compression : 1);
}

/// What assimp may spend on files whose capped_size adds up to `bytes`. docs/limits.md states it.
[[nodiscard]] inline HelperCaps assimp_caps(std::uint64_t bytes)
{
    const std::uint64_t megabytes = bytes / 1'000'000;
    return {.megabytes = 1000 + 100 * megabytes, .time = std::chrono::seconds(4 + megabytes)};
}

} // namespace atrium::importers
