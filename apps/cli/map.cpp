#include "map.hpp"

#include <scene/extension.hpp>

#include "output_file.hpp"
#include "progress.hpp"

namespace atrium::cli {

bool is_picture_file(const std::filesystem::path& file)
{
    return scene::extension_of(file) == ".png" || scene::extension_of(file) == ".svg";
}

void write_map(scene::Stage& stage, const std::filesystem::path& picture, plan::PlanOptions options)
{
    {
        // Fails now rather than after the work, and leaves no draft behind if that is interrupted.
        const OutputFile trial(picture);
    }
    Progress progress("Drawing");
    options.progress = [&](double share) { progress.set(share); };
    const std::string svg = plan::draw_plan(stage, options);
    OutputFile(picture).commit(scene::extension_of(picture) == ".png" ? plan::svg_to_png(svg)
                                                                      : svg);
}

} // namespace atrium::cli
