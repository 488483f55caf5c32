#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <atrium/world.hpp>

namespace atrium::measure {

inline constexpr float ear_height = 1.5F;
inline constexpr std::size_t source_count = 256;
/// One for each source, one for the listener, and as many again.
inline constexpr std::size_t place_count = 2 * (source_count + 1);

/// A level that the reports on sound can be run on.
struct SoundLevel {
    std::string name;
    /// Adds the level to a world, `scale` times as large, and builds. Returns `place_count` points
    /// at ear height over a floor. The one at index `source_count` is the listener's.
    std::function<std::vector<Vec3>(World& world, int scale)> build;
    /// For a level that grows by being copied side by side, the bounds of the first copy.
    Box copied_bounds{};
};

/// Loads each file, and generates each level that is named: `town`, `forest`, `cave` or `tower`.
/// With no names, it generates all four.
[[nodiscard]] std::vector<SoundLevel> sound_levels(std::span<const std::filesystem::path> names);

} // namespace atrium::measure
