#include <iostream>
#include <optional>

#include <CLI/CLI.hpp>

#include <scene/extension.hpp>
#include <scene/json.hpp>

#include "configure.hpp"
#include "info.hpp"
#include "listen.hpp"
#include "map.hpp"
#include "progress.hpp"
#include "query.hpp"

namespace atrium::cli {
namespace {

enum ExitStatus : std::uint8_t { exit_done, exit_failure, exit_usage };

struct Arguments {
    std::string scene;
    std::string config;
    std::vector<std::string> bindings;
    std::vector<std::string> settings;
    std::string output;
    std::optional<double> seconds;
    bool json = false;
    std::optional<float> height;
    std::vector<float> area;
};

std::unique_ptr<scene::Stage> load(const Arguments& arguments)
{
    const Progress progress("Loading");
    return std::make_unique<scene::Stage>(
        configure({arguments.config, arguments.bindings, arguments.settings}), arguments.scene,
        [](const Warning& warning) { print_warning(warning.text); });
}

/// Unlike CLI::Range, it refuses "nan".
CLI::Validator number_within(double min, double max, const std::string& wanted)
{
    return {[=](const std::string& text) {
                double number = 0;
                const bool right =
                    CLI::detail::lexical_cast(text, number) && number >= min && number <= max;
                return right ? std::string() : "\"" + text + "\" is not " + wanted;
            },
            ""};
}

const CLI::Validator& not_empty()
{
    static const CLI::Validator validator(
        [](const std::string& text) { return text.empty() ? "the name is empty" : ""; }, "");
    return validator;
}

CLI::App& add_command(CLI::App& program, Arguments& arguments, const std::string& name,
                      const std::string& purpose)
{
    CLI::App& command = *program.add_subcommand(name, purpose);
    command.add_option("SCENE", arguments.scene, "A scene file (YAML or JSON), or a mesh file")
        ->type_name("")
        ->check(not_empty())
        ->required();
    const std::string group = "Configuration";
    command.add_option("--config", arguments.config, "Use this in place of the default")
        ->type_name("FILE")
        ->check(not_empty())
        ->group(group);
    command.add_option("--bind", arguments.bindings, "Choose what answers a query, or `all`")
        ->type_name("QUERY=STRUCTURE")
        ->check(binding_problem)
        ->allow_extra_args(false)
        ->group(group);
    command.add_option("--set", arguments.settings, "Change a setting of a structure or a plugin")
        ->type_name("NAME.KEY=VALUE")
        ->check(setting_problem)
        ->allow_extra_args(false)
        ->group(group);
    return command;
}

void add_query(CLI::App& program, Arguments& arguments)
{
    CLI::App& command =
        add_command(program, arguments, "query", "Answer JSON Lines requests from standard input");
    command.get_option("SCENE")->required(false);
    command.footer(R"(Requests, one a line (docs/command-line.md has them all):
  {"query": "RayShooting", "origin": [0, 1, 0], "direction": [1, 0, 0]}
  {"query": "RegionLookup", "point": [0, 1, 0]}
  {"op": "add", "name": "wall", "box": {"min": [2, 0, -1], "max": [2.2, 3, 1]}}
  {"op": "build"}

Examples:
  atrium query level.obj < requests.jsonl
  atrium query house.yaml --bind all=octree --set octree.cell_size=0.5)");
    command.callback([&arguments] {
        if (!answer_requests(*load(arguments), std::cin, std::cout, std::cerr)) {
            throw CLI::RuntimeError(exit_failure);
        }
    });
}

void add_listen(CLI::App& program, Arguments& arguments)
{
    CLI::App& command =
        add_command(program, arguments, "listen", "Play a scene, or render it to a WAV file");
    command
        .add_option("-o,--output", arguments.output, "Write 48 kHz stereo here, and play nothing")
        ->type_name("OUT.wav")
        ->check(not_empty())
        ->check([](const std::string& name) {
            const std::string extension = scene::extension_of(name);
            return extension.empty() || extension == ".wav" ? "" : "the name must end in .wav";
        });
    command.add_option("--seconds", arguments.seconds, "How long; by default, to the scene's end")
        ->type_name("N")
        ->check(number_within(0.001, scene::scene_seconds.max, "a time from 0.001 to 86400"));
    command.footer(
        R"(The sound is made for headphones. For loudspeakers, add --set audio.hrtf=false.

Examples:
  atrium listen house.yaml
  atrium listen house.yaml -o walk.wav --seconds 20 --set audio.reverb=false)");
    command.callback([&arguments] {
        if (arguments.output.empty()) {
            play_scene(*load(arguments), arguments.seconds);
        } else {
            render_scene(*load(arguments), arguments.output, arguments.seconds);
        }
    });
}

void add_info(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_command(program, arguments, "info",
                                    "Count a scene's contents, and say what each structure costs");
    command.add_flag("--json", arguments.json, "Print one JSON object");
    command.footer(R"(Examples:
  atrium info level.obj
  atrium info level.obj --json --bind RayShooting=brute_force)");
    command.callback([&arguments] {
        const auto stage = load(arguments);
        const Value info = [&] {
            const Progress progress("Building");
            return gather_info(*stage);
        }();
        if (!(std::cout << (arguments.json ? scene::to_json(info) + '\n' : info_text(info))
                        << std::flush)) {
            throw Error("cannot write to standard output");
        }
    });
}

plan::Area area_from(const std::vector<float>& corners)
{
    plan::Area area(plan::Point(corners[0], corners[1]));
    area.extend(plan::Point(corners[2], corners[3]));
    if (area.volume() == 0) {
        throw CLI::ValidationError("--area", "the corners must differ in both x and z");
    }
    return area;
}

void add_map(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_command(program, arguments, "map", "Draw a plan of a scene");
    const CLI::Validator coordinate =
        number_within(-max_coordinate, max_coordinate, "a coordinate");
    command.add_option("-o,--output", arguments.output, "The picture, .png or .svg")
        ->type_name("OUT.png")
        ->check([](const std::string& name) {
            return is_picture_file(name) ? "" : "the name must end in .png or .svg";
        })
        ->required();
    command
        .add_option("--height", arguments.height, "Show the storey at this y, not the listener's")
        ->type_name("Y")
        ->check(coordinate);
    command.add_option("--area", arguments.area, "Show only what lies between two corners")
        ->option_text("X0,Z0,X1,Z1")
        ->delimiter(',')
        ->expected(4)
        ->check(coordinate);
    command.footer(R"(Examples:
  atrium map level.obj -o plan.png
  atrium map house.yaml -o upstairs.svg --height 4.5 --area 0,0,12,8)");
    command.callback([&arguments] {
        plan::PlanOptions options{.title = std::filesystem::path(arguments.scene).stem().string(),
                                  .height = arguments.height};
        if (!arguments.area.empty()) {
            options.area = area_from(arguments.area);
        }
        write_map(*load(arguments), arguments.output, options);
    });
}

int run(int count, const char* const* words)
{
    Arguments arguments;
    CLI::App program("Atrium keeps one copy of a world's geometry, and answers questions about it.",
                     "atrium");
    program.set_version_flag("--version", "atrium " ATRIUM_VERSION);
    program.require_subcommand(0, 1);
    program.get_formatter()->column_width(32);
    add_query(program, arguments);
    add_listen(program, arguments);
    add_info(program, arguments);
    add_map(program, arguments);
    program.footer(R"(Examples:
  atrium info level.obj
  atrium map house.yaml -o plan.png
  atrium listen house.yaml -o walk.wav

`atrium SUBCOMMAND --help` says more. The exit status is 0 when done, 1 for bad input or a
failure, and 2 for wrong usage.)");
    try {
        program.parse(count, words);
    } catch (const CLI::RuntimeError& error) {
        return error.get_exit_code();
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? exit_done : exit_usage;
    }
    if (program.get_subcommands().empty()) {
        std::cerr << program.help();
        return exit_usage;
    }
    return exit_done;
}

} // namespace
} // namespace atrium::cli

int main(int count, char** words)
{
    try {
        std::ios::sync_with_stdio(false);
        return atrium::cli::run(count, words);
    } catch (const std::exception& error) {
        std::cerr << "atrium: " << error.what() << '\n';
        return atrium::cli::exit_failure;
    }
}
