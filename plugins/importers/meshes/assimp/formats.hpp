#pragma once

// What files of some formats say about their geometry, and assimp leaves unread.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Geometry>

namespace atrium::importers {

struct FbxOutline {
    /// From the file's axes and unit to metres with Y up.
    Eigen::Affine3d to_world;
    /// For each model, in depth-first order: false if it is hidden or a coarser level of detail.
    std::vector<bool> shown;
};

/// Takes a binary or a text file.
[[nodiscard]] FbxOutline read_fbx_outline(std::string_view bytes);

/// Throws if an IFC file is cut off, or of a schema that assimp would misread. Returns the factor
/// from assimp's lengths to metres, which is 1 unless the file's unit is not metric.
[[nodiscard]] double check_ifc(std::string_view text);

/// Throws if a 3MF file requires an extension that assimp would ignore. Returns the transform from
/// its space to metres with Y up.
[[nodiscard]] Eigen::Affine3d check_3mf(const std::filesystem::path& file);

/// Throws if the header of an OFF file promises more elements than the file could hold.
void check_off(std::string_view bytes);

/// Unpacks the first member of a zip archive whose name ends in `ending`, in any case.
[[nodiscard]] std::string zip_member(const std::filesystem::path& archive, std::string_view ending);

} // namespace atrium::importers
