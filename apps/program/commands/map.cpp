#include "map.hpp"

#include <plan/png.hpp>
#include <scene/extension.hpp>

#include "output_file.hpp"
#include "progress.hpp"

namespace atrium::cli {

bool is_picture_file(const std::filesystem::path& file)
{
    return scene::extension_of(file) == ".png" || scene::extension_of(file) == ".svg";
}

void write_picture(const std::filesystem::path& picture, const std::string& svg)
{
    OutputFile(picture).commit(scene::extension_of(picture) == ".png" ? plan::svg_to_png(svg)
                                                                      : svg);
}

void write_map(scene::SceneWorld& scene_world, const std::filesystem::path& picture,
               plan::PlanOptions options)
{
    OutputFile::require_writable(picture);
    Progress progress("Drawing");
    options.progress = [&](double share) { progress.set(share); };
    write_picture(picture, plan::draw_plan(scene_world, options));
}

} // namespace atrium::cli
