#include <iostream>

#include <scene/json.hpp>

#include "arguments.hpp"
#include <commands/bake.hpp>
#include <commands/info.hpp>
#include <commands/listen.hpp>
#include <commands/progress.hpp>
#include <commands/query.hpp>
#include <commands/surface_list.hpp>

namespace atrium::cli {
namespace {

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
            play_scene(*load_in_metres(arguments), options);
        } else {
            render_scene(*load_in_metres(arguments), arguments.output, options);
        }
    });
}

void add_info(CLI::App& program, Arguments& arguments)
{
    CLI::App& command =
        add_command(program, arguments, "info", "List a scene's rooms, materials and structures");
    CLI::Option* json = command.add_flag("--json", arguments.json, "Print one JSON object");
    const CLI::Option* tables =
        command.add_flag("--surfaces")
            ->description("Print only each mesh file's `surfaces` table, for a scene")
            ->excludes(json);
    command.footer(R"(Examples:
  atrium info level.obj
  atrium info level.obj --surfaces
  atrium info level.obj --json --bind RayShooting=brute_force)");
    command.callback([&arguments, tables] {
        if (tables->count() > 0) {
            print(surfaces_tables(gather_surfaces(*load(arguments))));
            return;
        }
        const auto scene_world = load_in_metres(arguments);
        const Value info = [&] {
            const Progress progress("Building");
            return gather_info(*scene_world);
        }();
        print(arguments.json ? scene::to_json(info) + '\n' : info_text(info));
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
        write_bake(*load(arguments, scene::Bake::ignore), arguments.output, arguments.spacing);
    });
}

} // namespace

void add_scene_commands(CLI::App& program, Arguments& arguments)
{
    add_query(program, arguments);
    add_listen(program, arguments);
    add_info(program, arguments);
    add_bake(program, arguments);
}

} // namespace atrium::cli
