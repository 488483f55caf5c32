#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <atrium/object.hpp>
#include <atrium/value.hpp>

namespace atrium::peers {

/// A mesh of one part, so that both sides get the same flat list of triangles.
struct Scene {
    std::string name;
    Mesh mesh;
};

/// A square of this many vertices a side, a metre apart.
[[nodiscard]] Mesh hills(std::uint32_t side);

/// Round 5 by 3 by 4 m of air.
[[nodiscard]] std::vector<ObjectSettings> hut_walls();

/// For a PNG height map, the scale that the JSON file beside it gives.
[[nodiscard]] Value import_options(const std::filesystem::path& file);

/// If there are no files, scenes are generated.
[[nodiscard]] std::vector<Scene> load_scenes(std::span<const std::filesystem::path> files);

} // namespace atrium::peers
