#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::peers {

/// A mesh of one part, so that both sides get the same flat list of triangles.
struct Scene {
    std::string name;
    Mesh mesh;
};

/// Each file is a mesh, or a 16-bit PNG height map with its scale in a JSON file beside it. If
/// there are none, scenes are generated.
[[nodiscard]] std::vector<Scene> load_scenes(std::span<const std::filesystem::path> files);

} // namespace atrium::peers
