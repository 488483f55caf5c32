#pragma once

#include <optional>
#include <vector>

#include <atrium/importers.hpp>

#include "mesh_file.hpp"
#include "surfaces.hpp"

namespace atrium::importers {

struct MeshMaterials {
    /// One for each of the file's surfaces. It is empty if the faces are to be dropped.
    std::vector<std::optional<MaterialId>> of_surface;
    /// See Imported::surfaces.
    std::vector<ImportedSurface> report;
};

/// Chooses a material for each surface that has faces. `metres` is the length of the file's unit.
[[nodiscard]] MeshMaterials choose_materials(const MeshFile& file, double metres,
                                             SurfaceRules& rules);

} // namespace atrium::importers
