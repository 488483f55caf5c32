#pragma once

#include <string_view>

#include "surfaces.hpp"
#include "voxel_model.hpp"

namespace atrium::importers {

/// Puts the blocks of a Sponge schematic, of version 1, 2 or 3, into `model`.
void read_schem(std::string_view bytes, Surfaces& surfaces, VoxelModel& model);

} // namespace atrium::importers
