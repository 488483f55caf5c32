#pragma once

#include <atrium/importers.hpp>

namespace atrium::importers {

/// Makes the importer of the `tiles` key, which raises a map's walls between a floor and a ceiling.
[[nodiscard]] Importer tile_importer(World& world);

} // namespace atrium::importers
