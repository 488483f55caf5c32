#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "chunk_mesh.hpp"
#include "surfaces.hpp"

namespace atrium::importers {

/// Returns Block::pieces for a Minecraft block, such as "oak_slab" with the properties
/// "[type=top,waterlogged=false]".
[[nodiscard]] std::vector<SubvoxelBox> block_pieces(std::string_view name,
                                                    std::string_view properties);

/// Gives Minecraft's blocks a shape and a material. A block that is not known here is a cube.
class BlockNames {
public:
    explicit BlockNames(SurfaceRules& surfaces) : surfaces_(&surfaces) {}

    /// Takes a block state, such as "minecraft:oak_slab[type=top]". Returns nothing for a block
    /// that is not solid.
    [[nodiscard]] std::optional<Block> block_for(std::string_view state);

private:
    MaterialId default_material(const std::string& name);

    SurfaceRules* surfaces_;
    std::map<std::string, MaterialId> materials_;
};

} // namespace atrium::importers
