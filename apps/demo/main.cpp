// atrium-demo: writes two scenes and their sounds into a folder, renders a walk through each to a
// WAV file, and draws their plans. The scenes are config/demo/house.yaml and valley.yaml.
// sounds.cpp synthesises the sounds, valley.cpp generates the valley's maps, and commentary.cpp
// describes what is heard.

#include <cstdio>
#include <future>

#include <fmt/core.h>

#include <commands/configure.hpp>
#include <commands/listen.hpp>
#include <commands/map.hpp>
#include <commands/output_file.hpp>
#include <commands/progress.hpp>
#include <scene/json.hpp>

#include "commentary.hpp"
#include "plain_scene.hpp"
#include "sounds.hpp"
#include "valley.hpp"

namespace atrium::demo {
namespace {

constexpr std::string_view house_scene =
#include "house.inc"
    ;
constexpr std::string_view valley_scene =
#include "valley.inc"
    ;

/// Each use needs a new world, since drawing a plan or playing the timeline changes it.
scene::SceneWorld load(const std::filesystem::path& scene_file,
                       const Value& config = default_config())
{
    return {config, scene_file, [](const Warning& warning) { cli::print_warning(warning.text); }};
}

void draw_pictures(const std::filesystem::path& scene_file, const std::filesystem::path& plan_file,
                   const std::filesystem::path& loudness_file)
{
    const auto draw = [&](const std::filesystem::path& file, plan::PlanOptions options) {
        options.area = plan::Area(plan::Point(-13, -8), plan::Point(20, 7.5F));
        options.seconds = 16.5;
        scene::SceneWorld scene_world = load(scene_file);
        cli::write_picture(file, plan::draw_plan(scene_world, options));
    };
    draw(plan_file, {.title = "A walk through a small house",
                     .paths_of = {{"fountain", "music box", "clock", "tap", "chimes"}}});
    draw(loudness_file, {.title = "The music box, with the front door open",
                         .paths_of = std::vector<std::string>(),
                         .loudness_of = "music box"});
}

/// With distance and direction alone, as a game without Atrium would have it.
void render_plain(const std::filesystem::path& scene_file, const std::filesystem::path& wav)
{
    const std::filesystem::path plain_file = std::filesystem::path(wav).replace_extension(".json");
    cli::OutputFile(plain_file).commit(scene::to_json(plain_scene(Value::load(scene_file))) + '\n');
    scene::SceneWorld scene_world = load(
        plain_file,
        cli::configure({.settings = {"audio.reverb=false", "audio.doppler_scale=0",
                                     "audio.air_absorption_scale=0", "audio.travel_time=false"}}));
    cli::render_scene(scene_world, wav);
}

void make_valley(const std::filesystem::path& folder)
{
    write_valley_maps(folder);
    cli::OutputFile(folder / "valley.yaml").commit(valley_scene);
    scene::SceneWorld drawn = load(folder / "valley.yaml");
    cli::write_picture(
        folder / "valley.png",
        plan::draw_plan(drawn, {.title = "A river, a wood and a fire", .seconds = 33}));
    scene::SceneWorld heard = load(folder / "valley.yaml");
    cli::render_scene(heard, folder / "valley.wav");
}

void run(const std::filesystem::path& folder, const std::filesystem::path& atrium_program)
{
    const auto file = [&](const char* name) { return (folder / name).string(); };
    const std::string scene_file = file("house.yaml");
    std::filesystem::create_directories(folder);
    write_sounds(folder);
    cli::OutputFile(scene_file).commit(house_scene);

    auto pictures = std::async(std::launch::async, draw_pictures, scene_file, file("plan.png"),
                               file("loudness.png"));
    scene::SceneWorld scene_world = load(scene_file);
    Commentary commentary(scene_world);
    const double seconds =
        cli::render_scene(scene_world, file("walk.wav"), {.trace = file("walk.csv")},
                          std::bind_front(&Commentary::observe, &commentary));
    render_plain(scene_file, file("plain.wav"));
    pictures.get();
    make_valley(folder);

    fmt::print(
        R"(A walk through a small house. Nothing was baked, and no room or doorway was marked by hand.

{0}
Listen, on headphones:        {1} ({2:.0f} s)
The same, without Atrium:     {3}
The plan, with sound paths:   {4}
Where the music box is heard: {5}
Every number, over time:      {6}

Outdoors, a run over a ridge to a river, and on through a wood, where a fire spreads, into a hut.

Listen:                       {9}
The map:                      {10}

Change the scenes, which the next demo writes afresh, and try
  {8} view {7}
  {8} listen {7}
  {8} map {7} -o plan.png --at 30 --loudness chimes
)",
        commentary.text(), file("walk.wav"), seconds, file("plain.wav"), file("plan.png"),
        file("loudness.png"), file("walk.csv"), scene_file, atrium_program.string(),
        file("valley.wav"), file("valley.png"));
}

} // namespace
} // namespace atrium::demo

int main(int count, char** words)
{
    if (count != 2 || words[1][0] == '-' || words[1][0] == '\0') {
        std::fputs("usage: atrium-demo FOLDER\n"
                   "Writes two scenes, their sounds, rendered walks and plans into FOLDER.\n",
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
