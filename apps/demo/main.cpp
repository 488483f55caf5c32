#include <cstdio>

#include <fmt/core.h>

#include <cli/listen.hpp>
#include <cli/map.hpp>
#include <cli/output_file.hpp>
#include <cli/progress.hpp>

#include "commentary.hpp"
#include "sounds.hpp"

namespace atrium::demo {
namespace {

constexpr std::string_view house_scene =
#include "house.inc"
    ;

void run(const std::filesystem::path& folder, const std::filesystem::path& atrium_program)
{
    const std::filesystem::path scene_file = folder / "house.yaml";
    const std::filesystem::path wav = folder / "walk.wav";
    const std::filesystem::path picture = folder / "plan.png";
    std::filesystem::create_directories(folder);
    write_sounds(folder);
    cli::OutputFile(scene_file).commit(house_scene);

    scene::Stage stage(default_config(), scene_file,
                       [](const Warning& warning) { cli::print_warning(warning.text); });
    cli::write_map(stage, picture, {.title = "A walk through a small house"});
    Commentary commentary(stage);
    const double seconds = cli::render_scene(stage, wav, std::nullopt,
                                             std::bind_front(&Commentary::observe, &commentary));

    fmt::print(
        R"(A walk through a small house. Nothing was baked, and no room or doorway was marked by hand.

{0}
Listen, on headphones:  {1} ({2:.0f} s)
Follow it on the plan:  {3}

Change the scene, which the next demo writes afresh, and try
  {5} listen {4}
  {5} map {4} -o plan.png
)",
        commentary.text(), wav.string(), seconds, picture.string(), scene_file.string(),
        atrium_program.string());
}

} // namespace
} // namespace atrium::demo

int main(int count, char** words)
{
    if (count != 2 || words[1][0] == '-' || words[1][0] == '\0') {
        std::fputs("usage: atrium-demo FOLDER\n"
                   "Writes a scene, its sounds, a rendered walk and a plan into FOLDER.\n",
                   stderr);
        return 2;
    }
    try {
        atrium::demo::run(words[1], std::filesystem::path(words[0]).replace_filename("atrium"));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "atrium-demo: %s\n", error.what());
        return 1;
    }
}
