#include <charconv>
#include <iostream>

#include <view/window/window.hpp>

#include "arguments.hpp"
#include <commands/map.hpp>
#include <commands/output_file.hpp>

namespace atrium::cli {
namespace {

plan::Area area_from(const std::vector<float>& corners)
{
    plan::Area area(plan::Point(corners[0], corners[1]));
    area.extend(plan::Point(corners[2], corners[3]));
    if (area.volume() == 0) {
        throw CLI::ValidationError("--area", "the corners must differ in both x and z");
    }
    return area;
}

std::optional<int> storey_from(const std::string& text)
{
    int number = 0;
    if (text == "all") {
        return plan::all_storeys;
    }
    return CLI::detail::lexical_cast(text, number) && number >= 1 ? std::optional(number)
                                                                  : std::nullopt;
}

void add_map(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_command(program, arguments, "map", "Draw a plan of a scene");
    const CLI::Validator coordinate =
        number_within(-max_coordinate, max_coordinate, "a coordinate");
    command.add_option("-o,--output", arguments.output, "The picture, .png or .svg")
        ->type_name("OUT.png")
        ->check(picture_problem)
        ->required();
    command
        .add_option("--height", arguments.height, "Show the storey at this y, not the listener's")
        ->type_name("Y")
        ->check(coordinate);
    command
        .add_option("--storey", arguments.storey, "Show this storey, from 1 at the bottom, or all")
        ->type_name("N|all")
        ->check([](const std::string& text) {
            return storey_from(text) ? "" : "\"" + text + "\" is not `all` or a number from 1";
        })
        ->excludes("--height");
    command.add_option("--area", arguments.area, "Show only what lies between two corners")
        ->option_text("X0,Z0,X1,Z1")
        ->delimiter(',')
        ->expected(4)
        ->check(coordinate);
    command.add_option("--at", arguments.seconds, "Show the scene at this time of its timeline")
        ->type_name("SECONDS")
        ->check(number_within(0, scene::scene_seconds.max, "a time from 0 to 86400"));
    command
        .add_option("--paths", arguments.paths, "Draw this source's paths, not the loudest ones'")
        ->type_name("SOURCE")
        ->allow_extra_args(false);
    command.add_flag("--no-paths", arguments.no_paths, "Draw no sound paths")->excludes("--paths");
    command
        .add_option("--loudness", arguments.loudness, "Paint how loud this source is everywhere")
        ->type_name("SOURCE");
    command.footer(R"(Examples:
  atrium map level.obj -o plan.png
  atrium map house.ifc -o storeys.png --storey all
  atrium map house.yaml -o upstairs.svg --height 4.5 --area 0,0,12,8
  atrium map house.yaml -o radio.png --loudness radio --at 12)");
    command.callback([&arguments] {
        plan::PlanOptions options{.title = std::filesystem::path(arguments.scene).stem().string(),
                                  .height = arguments.height,
                                  .storey = storey_from(arguments.storey),
                                  .seconds = arguments.seconds,
                                  .loudness_of = arguments.loudness};
        if (arguments.no_paths || !arguments.paths.empty()) {
            options.paths_of = arguments.paths;
        }
        if (!arguments.area.empty()) {
            options.area = area_from(arguments.area);
        }
        write_map(*load(arguments), arguments.output, options);
    });
}

/// Columns and rows, from "1280x720".
std::optional<std::pair<int, int>> size_from(const std::string& text)
{
    const char* const end = text.data() + text.size();
    std::pair<int, int> size;
    const char* const cross = std::from_chars(text.data(), end, size.first).ptr;
    const bool is_whole = cross != end && (*cross == 'x' || *cross == 'X') &&
                          std::from_chars(cross + 1, end, size.second).ptr == end;
    const auto [least, most] = std::minmax(size.first, size.second);
    return is_whole && least >= 1 && most <= Picture::max_side ? std::optional(size) : std::nullopt;
}

void add_size(CLI::App& command, Arguments& arguments, const std::string& fallback,
              const std::string& purpose)
{
    command.add_option("--size", arguments.size, purpose)
        ->option_text("WxH=" + fallback)
        ->check([](const std::string& text) {
            return size_from(text)
                       ? ""
                       : "\"" + text + "\" is not WxH, as in 1280x720, with each from 1 to 8192";
        });
}

void add_render(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_command(program, arguments, "render", "Ray-trace the listener's view");
    RenderOptions& options = arguments.render;
    command.add_option("-o,--output", arguments.output, "The picture")
        ->type_name("OUT.png")
        ->check(not_empty())
        ->check(ends_in(".png"))
        ->required();
    add_size(command, arguments, "1280x720", "In pixels");
    const auto add_vector = [&](const char* name, std::vector<float>& numbers,
                                const char* purpose) {
        command.add_option(name, numbers, purpose)
            ->option_text("X,Y,Z")
            ->delimiter(',')
            ->expected(3)
            ->allow_extra_args(false)
            ->check(number_within(-max_coordinate, max_coordinate, "a coordinate"));
    };
    add_vector("--position", arguments.position, "Look from here, not from the listener");
    add_vector("--facing", arguments.facing, "Look in this direction");
    command.add_option("--fov", options.fov, "From the top to the bottom")
        ->option_text("DEGREES=60")
        ->check(number_within(1, 170, "an angle from 1 to 170"));
    command.add_option("--at", options.seconds, "Show the scene at this time of its timeline")
        ->type_name("SECONDS")
        ->check(number_within(0, scene::scene_seconds.max, "a time from 0 to 86400"));
    const std::vector<std::string> colourings(colouring_names.begin(), colouring_names.end());
    command
        .add_option_function<std::string>(
            "--colour,--color",
            [&options, colourings](const std::string& name) {
                options.settings.colouring = static_cast<Colouring>(
                    std::ranges::find(colourings, name) - colourings.begin());
            },
            "natural, material, room, or nodes visited")
        ->option_text("BY=natural")
        ->check(CLI::IsMember(colourings));
    command.add_flag("--collisions", options.marks_collisions,
                     "Mark the objects that collide yellow");
    command.add_option("--samples", options.settings.samples, "In each pixel")
        ->option_text("N=16")
        ->check(number_within(1, 4096, "a count from 1 to 4096"));
    command.add_flag_callback(
        "--no-shadows", [&options] { options.settings.shadows = false; },
        "Leave out the sun's shadows");
    command.add_flag_callback(
        "--no-occlusion", [&options] { options.settings.occlusion_rays = 0; },
        "... ambient occlusion");
    command.add_flag_callback(
        "--no-reflections", [&options] { options.settings.reflections = false; },
        "... mirrors, and the view through glass");
    command.add_flag_callback(
        "--no-grid", [&options] { options.settings.grid = false; }, "... the lines a metre apart");
    command.footer(R"(A scene with no listener is seen from its largest room, or else from outside.

Examples:
  atrium render house.yaml -o hall.png --at 36
  atrium render level.obj -o cost.png --colour nodes --bind RayShooting=kdtree
  atrium render house.ifc -o outside.png --position=20,8,10 --facing=-1,-0.3,-1)");
    command.callback([&arguments, &options] {
        std::tie(options.columns, options.rows) =
            size_from(arguments.size).value_or(std::pair(options.columns, options.rows));
        if (!arguments.position.empty()) {
            options.position = Vec3(arguments.position.data());
        }
        if (!arguments.facing.empty() &&
            options.facing.emplace(arguments.facing.data()).isZero(0)) {
            throw CLI::ValidationError("--facing", "a direction cannot be 0,0,0");
        }
        OutputFile::require_writable(arguments.output);
        const std::string png = to_png(render_view(*load(arguments), options));
        OutputFile(arguments.output).commit(png);
    });
}

void add_view(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_command(program, arguments, "view",
                                    "Walk in a scene, listen to it and edit it, in a window");
    add_size(command, arguments, "1000x640", "Of the view, without the panels");
    command.footer(R"(In the window, F1 lists the keys. What its console says is also printed.

Examples:
  atrium view house.yaml
  atrium view level.obj --size 1600x900 --set audio.hrtf=false)");
    command.callback([&arguments] {
        view::WindowOptions options;
        std::tie(options.columns, options.rows) =
            size_from(arguments.size).value_or(std::pair(options.columns, options.rows));
#ifdef ATRIUM_VIEWER
        view::run_window(config_from(arguments), arguments.scene, options, &std::cout);
#else
        throw Error("this was built with ATRIUM_VIEWER off; `atrium render` and `atrium map` write "
                    "pictures to files");
#endif
    });
}

} // namespace

void add_picture_commands(CLI::App& program, Arguments& arguments)
{
    add_map(program, arguments);
    add_render(program, arguments);
    add_view(program, arguments);
}

} // namespace atrium::cli
