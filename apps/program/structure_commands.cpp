#include <check/check.hpp>
#include <scene/json.hpp>

#include "arguments.hpp"
#include <commands/configure.hpp>
#include <commands/map.hpp>
#include <commands/measuring.hpp>
#include <commands/output_file.hpp>
#include <commands/plugins.hpp>
#include <commands/progress.hpp>

namespace atrium::cli {
namespace {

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
bench::BenchSetup load_setup(const Arguments& arguments)
{
    if (!arguments.output.empty()) {
        OutputFile::require_writable(arguments.output);
    }
    return prepare_setup(config_from(arguments), arguments.scene, arguments.requests);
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
        const bench::Results results = run_benchmark(load_setup(arguments), arguments.bench);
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
        print(tune(load_setup(arguments), arguments.bench.cap, arguments.output));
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

} // namespace

void add_structure_commands(CLI::App& program, Arguments& arguments)
{
    add_bench(program, arguments);
    add_tune(program, arguments);
    add_plugins(program, arguments);
    add_check(program, arguments);
}

} // namespace atrium::cli
