#pragma once

#include <filesystem>

#include <plan/plan.hpp>

namespace atrium::cli {

/// Whether its name ends in .png or .svg, in any case.
[[nodiscard]] bool is_picture_file(const std::filesystem::path& file);

/// As PNG or SVG, by the name.
void write_picture(const std::filesystem::path& picture, const std::string& svg);

/// Writes the plan as PNG or SVG, by the file's extension.
void write_map(scene::SceneWorld& scene_world, const std::filesystem::path& picture,
               plan::PlanOptions options);

} // namespace atrium::cli
