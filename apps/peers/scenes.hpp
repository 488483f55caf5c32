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

/// A mesh file, or a 16-bit PNG height map with its scale in a JSON file beside it.
[[nodiscard]] Scene load_scene(const std::filesystem::path& file);

[[nodiscard]] std::vector<Scene> generated_scenes();

} // namespace atrium::peers
