#pragma once

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

namespace atrium::importers {

/// The importer of `tiles:`, which raises walls from a Tiled map, between a floor and a ceiling.
[[nodiscard]] Importer tile_importer(World& world);

} // namespace atrium::importers
