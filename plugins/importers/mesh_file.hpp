#pragma once

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

#include "convention.hpp"

namespace atrium::importers {

/// The importer of `mesh:`, which reads whatever assimp does.
[[nodiscard]] Importer mesh_importer(World& world, const Convention& usual);

} // namespace atrium::importers
