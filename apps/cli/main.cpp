#include <iostream>
#include <optional>

#include <CLI/CLI.hpp>

#include <bench/report.hpp>
#include <check/check.hpp>
#include <scene/extension.hpp>
#include <scene/json.hpp>

#include "bake.hpp"
#include "configure.hpp"
#include "info.hpp"
#include "listen.hpp"
#include "map.hpp"
#include "measuring.hpp"
#include "output_file.hpp"
#include "plugins.hpp"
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
    std::string trace;
    bool json = false;
    std::optional<float> height;
    std::string storey;
    std::vector<float> area;
    std::vector<std::string> paths;
    bool no_paths = false;
    std::optional<std::string> loudness;
    float spacing = 0;
    std::string requests;
    bench::Options bench{.count_visits = true};
    std::string plugin;
    unsigned rounds = 40;
    unsigned seed = 1;
};

Value config_from(const Arguments& arguments)
{
    return configure({arguments.config, arguments.bindings, arguments.settings});
}

void print(const std::string& text)
{
    if (!(std::cout << text << std::flush)) {
        throw Error("cannot write to standard output");
    }
}

std::unique_ptr<scene::Stage> load(const Arguments& arguments, scene::Bake bake = scene::Bake::use)
{
    const Progress progress("Loading");
    return std::make_unique<scene::Stage>(
        config_from(arguments), arguments.scene,
        [](const Warning& warning) { print_warning(warning.text); }, bake);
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

/// A name with no extension passes too, as a device's does.
CLI::Validator ends_in(const std::string& wanted)
{
    return {[=](const std::string& name) {
                const std::string extension = scene::extension_of(name);
                return extension.empty() || extension == wanted ? std::string()
                                                                : "the name must end in " + wanted;
            },
            ""};
}

std::string picture_problem(const std::string& name)
{
    return is_picture_file(name) ? "" : "the name must end in .png or .svg";
}

CLI::App& add_bare_command(CLI::App& program, Arguments& arguments, const std::string& name,
                           const std::string& purpose)
{
    CLI::App& command = *program.add_subcommand(name, purpose);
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

CLI::App& add_command(CLI::App& program, Arguments& arguments, const std::string& name,
                      const std::string& purpose)
{
    CLI::App& command = add_bare_command(program, arguments, name, purpose);
    command
        .add_option("SCENE", arguments.scene,
                    "A scene file, or a mesh, tile map, voxel file or height map")
        ->type_name("")
        ->check(not_empty())
        ->required();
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
        ->check(ends_in(".wav"));
    command.add_option("--trace", arguments.trace, "Write each source's parameters over time here")
        ->type_name("OUT.csv")
        ->check(not_empty())
        ->check(ends_in(".csv"));
    command.add_option("--seconds", arguments.seconds, "How long; by default, to the scene's end")
        ->type_name("N")
        ->check(number_within(0.001, scene::scene_seconds.max, "a time from 0.001 to 86400"));
    command.footer(
        R"(The sound is made for headphones. For loudspeakers, add --set audio.hrtf=false.

Examples:
  atrium listen house.yaml
  atrium listen house.yaml -o walk.wav --seconds 20 --set audio.reverb=false
  atrium listen house.yaml -o walk.wav --trace walk.csv)");
    command.callback([&arguments] {
        const ListenOptions options{arguments.seconds, arguments.trace};
        if (!arguments.trace.empty() && arguments.trace == arguments.output) {
            throw CLI::ValidationError("--trace", "it needs another file than the sound's");
        }
        if (arguments.output.empty()) {
            play_scene(*load(arguments), options);
        } else {
            render_scene(*load(arguments), arguments.output, options);
        }
    });
}

void add_info(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_command(program, arguments, "info",
                                    "List a scene's rooms, and say what each structure costs");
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
        print(arguments.json ? scene::to_json(info) + '\n' : info_text(info));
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

void add_bake(CLI::App& program, Arguments& arguments)
{
    CLI::App& command =
        add_command(program, arguments, "bake", "Precompute the emitters of a scene's fields");
    command.add_option("-o,--output", arguments.output, "The file, for the scene's `bake` key")
        ->type_name("FILE")
        ->check(not_empty())
        ->required();
    command.add_option("--spacing", arguments.spacing, "Between samples; by default, 64 to a side")
        ->type_name("METRES")
        ->check(number_within(0.01, max_coordinate, "a length from 0.01 to 1e9"));
    command.footer(R"(A bake is only a cache: fields sound the same without one.

Example:
  atrium bake valley.yaml -o valley.bake --spacing 4)");
    command.callback([&arguments] {
        if (std::error_code ignored;
            std::filesystem::equivalent(arguments.scene, arguments.output, ignored)) {
            throw CLI::ValidationError("--output", "it needs another file than the scene's");
        }
        write_bake(*load(arguments, scene::Bake::ignore), arguments.output, arguments.spacing);
    });
}

void add_workload_options(CLI::App& command, Arguments& arguments)
{
    command.add_option("--requests", arguments.requests, "Replay this input of `atrium query`")
        ->type_name("FILE")
        ->check(not_empty());
    command
        .add_option("--cap", arguments.bench.cap,
                    "Time each query on each structure this long at most")
        ->option_text("SECONDS=0.25")
        ->check(number_within(0.001, 3600, "a time from 0.001 to 3600"));
}

/// Fails now, rather than after the work, if the output cannot be written.
bench::Trial load_trial(const Arguments& arguments)
{
    if (!arguments.output.empty()) {
        OutputFile::require_writable(arguments.output);
    }
    return prepare_trial(config_from(arguments), arguments.scene, arguments.requests);
}

void add_bench(CLI::App& program, Arguments& arguments)
{
    CLI::App& command =
        add_command(program, arguments, "bench", "Time every query on every structure");
    command.add_flag("--json", arguments.json, "Print one JSON object");
    command.add_option("-o,--output", arguments.output, "Also draw a chart, .png or .svg")
        ->type_name("OUT.png")
        ->check(picture_problem);
    add_workload_options(command, arguments);
    command.add_option("--queries", arguments.bench.queries, "Time only these")
        ->option_text("NAME,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--structures", arguments.bench.structures, "Time only on these")
        ->option_text("NAME,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.footer(R"(Examples:
  atrium bench level.obj -o chart.png
  atrium bench level.obj --requests game.jsonl --structures bvh,kdtree --json)");
    command.callback([&arguments] {
        const bench::Results results = run_trial(load_trial(arguments), arguments.bench);
        print(arguments.json ? scene::to_json(bench::report_value(results)) + '\n'
                             : bench::report_text(results));
        if (!arguments.output.empty()) {
            const std::string title = std::filesystem::path(arguments.scene).stem().string();
            write_picture(arguments.output, bench::report_chart(results, title));
        }
    });
}

void add_tune(CLI::App& program, Arguments& arguments)
{
    CLI::App& command =
        add_command(program, arguments, "tune", "Write the configuration that is fastest");
    command.add_option("-o,--output", arguments.output, "The configuration to write")
        ->type_name("CONFIG.yaml")
        ->check(not_empty())
        ->required();
    add_workload_options(command, arguments);
    command.footer(R"(Examples:
  atrium tune level.obj -o fast.yaml
  atrium tune level.obj --requests game.jsonl --config mine.yaml -o mine.yaml)");
    command.callback([&arguments] {
        print(tune(load_trial(arguments), arguments.bench.cap, arguments.output));
    });
}

void add_plugins(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_bare_command(
        program, arguments, "plugins", "List structures, queries and settings with their defaults");
    command.add_flag("--json", arguments.json, "Print one JSON object");
    command.callback([&arguments] {
        const Value survey = survey_plugins(config_from(arguments));
        print(arguments.json ? scene::to_json(survey) + '\n' : plugins_text(survey));
    });
}

void check_plugin(const Arguments& arguments)
{
    if (!arguments.output.empty()) {
        OutputFile::require_writable(arguments.output);
    }
    Value config = configure({arguments.config});
    const std::string name = locate_plugin(arguments.plugin, config);
    std::vector<std::string> bindings = arguments.bindings;
    if (!arguments.settings.empty()) {
        bindings.push_back("all=" + name); // So that --set takes the name for a structure's.
    }
    apply_options(config, bindings, arguments.settings);
    const check::Outcome outcome = [&] {
        const Progress progress("Checking");
        return check::against_oracle(config, name,
                                     {.rounds = arguments.rounds, .seed = arguments.seed});
    }();
    if (!outcome.failure) {
        print(name + " agrees with " + bench::oracle + " on all " +
              std::to_string(outcome.requests) + " requests\n");
        for (const std::string& query : outcome.unjudged) {
            print(query + " was not compared, since it makes a plan by a method of its own\n");
        }
        return;
    }
    if (arguments.output.empty()) {
        print(*outcome.failure);
    } else {
        OutputFile(arguments.output).commit(*outcome.failure);
    }
    throw Error(name + " disagrees with " + bench::oracle + "; the smallest case found is " +
                (arguments.output.empty() ? "on standard output" : "in " + arguments.output));
}

void add_check(CLI::App& program, Arguments& arguments)
{
    CLI::App& command = add_bare_command(program, arguments, "check",
                                         "Compare a structure's answers with brute_force's");
    command.add_option("PLUGIN", arguments.plugin, "A structure's name, or its libNAME.so")
        ->type_name("")
        ->check(not_empty())
        ->required();
    command.add_option("--rounds", arguments.rounds, "How many random scenes to try")
        ->option_text("N=40")
        ->check(number_within(1, 1e6, "a count from 1 to 1000000"));
    command.add_option("--seed", arguments.seed, "Another seed gives other scenes")
        ->option_text("N=1")
        ->check(number_within(0, 4294967295.0, "a number from 0 to 4294967295"));
    command.add_option("-o,--output", arguments.output, "Write any failing scene here")
        ->type_name("FILE")
        ->check(not_empty());
    command.footer(R"(Examples:
  atrium check octree --rounds 200
  atrium check build/libgrid.so -o failure.yaml)");
    command.callback([&arguments] { check_plugin(arguments); });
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
    add_bake(program, arguments);
    add_bench(program, arguments);
    add_tune(program, arguments);
    add_plugins(program, arguments);
    add_check(program, arguments);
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
