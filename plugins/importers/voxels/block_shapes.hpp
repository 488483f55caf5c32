#pragma once

#include <string_view>
#include <vector>

#include "chunk_mesh.hpp"

namespace atrium::importers {

/// Block::pieces for a Minecraft block, such as "oak_slab" with "[type=top,waterlogged=false]".
[[nodiscard]] std::vector<StepBox> block_pieces(std::string_view name, std::string_view properties);

} // namespace atrium::importers
