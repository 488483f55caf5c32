#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "mesh_file.hpp"

namespace atrium::importers {

/// Gives surfaces the diffuse textures that an OBJ file's material libraries name. Each of
/// `libraries` is the rest of an `mtllib` line. A library that cannot be read is passed over, since
/// it holds no geometry.
void add_mtl_textures(const std::filesystem::path& folder,
                      std::span<const std::string_view> libraries,
                      std::span<MeshFile::Surface> surfaces);

} // namespace atrium::importers
