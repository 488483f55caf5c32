#pragma once

#include <string_view>

#include "surfaces.hpp"
#include "voxel_model.hpp"

namespace atrium::importers {

/// Puts what a MagicaVoxel file shows in its first frame into `model`, with Y up, and with the
/// corner of its models' bounds at the origin.
void read_vox(std::string_view bytes, Surfaces& surfaces, VoxelModel& model);

} // namespace atrium::importers
