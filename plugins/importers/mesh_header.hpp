#pragma once

#include <filesystem>
#include <string_view>

namespace atrium::importers {

/// Throws if a mesh file is too large, or is an OFF or PLY file that promises more than it could
/// hold. assimp would make room for all of that before it read any.
void check_mesh_header(const std::filesystem::path& file, std::string_view extension);

} // namespace atrium::importers
