#pragma once

#include <map>
#include <string>
#include <string_view>

#include "chunk_mesh.hpp"
#include "surfaces.hpp"

namespace atrium::importers {

/// Gives Minecraft's blocks a shape and a material. A block that is not known here is a cube.
class BlockNames {
public:
    explicit BlockNames(Surfaces& surfaces) : surfaces_(&surfaces) {}

    /// `state` is as in "minecraft:oak_slab[type=top]". Nothing for a block that is not solid.
    [[nodiscard]] std::optional<Block> block_for(std::string_view state);

private:
    MaterialId usual_material(const std::string& name);

    Surfaces* surfaces_;
    std::map<std::string, MaterialId> materials_;
};

} // namespace atrium::importers
