#pragma once

#include <array>
#include <string_view>

#include "meshes/mesh_file.hpp"

namespace atrium::importers {

inline constexpr std::array<std::string_view, 3> gltf_extensions{".gltf", ".glb", ".vrm"};

/// Reads the default scene of a glTF 2 file, which may be JSON or GLB. Returns nothing for a file
/// of glTF 1.0, which is a different format under the same extensions.
[[nodiscard]] std::optional<MeshFile> read_gltf(const std::filesystem::path& file);

} // namespace atrium::importers
