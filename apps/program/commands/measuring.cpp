#include "measuring.hpp"

#include <cerrno>
#include <fstream>

#include <fmt/core.h>

#include <bench/tune.hpp>

#include "output_file.hpp"
#include "progress.hpp"
#include "request_lines.hpp"

namespace atrium::cli {
namespace {

bench::Workload read_recording(scene::SceneWorld& scene_world, const std::filesystem::path& path)
{
    std::ifstream file(path, std::ios::binary);
    if (!file || std::filesystem::is_directory(path)) {
        throw Error("cannot read " + path.string() + ": " +
                    std::generic_category().message(!file ? errno : EISDIR));
    }
    bench::Recorder recorder(scene_world, path.string());
    for (RequestLines lines(file); lines.advance();) {
        try {
            recorder.add(lines.request(), lines.number());
        } catch (const Error& error) {
            throw Error(fmt::format("{}:{}: {}", path.string(), lines.number(), error.what()));
        }
    }
    return recorder.finish();
}

std::string bindings_text(const bench::Workload& workload, const bench::Results& results,
                          const bench::Choice& choice)
{
    const auto counts = workload.counts();
    std::string text;
    for (const auto& [query, structure] : choice.bindings) {
        text += fmt::format("{:<18} {}", query, structure);
        const auto& cells = results.at(structure).cells;
        if (cells.contains(query) && cells.at(query).requests < counts.at(query)) {
            text += fmt::format(" (within the cap, {} of {} requests were timed)",
                                cells.at(query).requests, counts.at(query));
        }
        text += '\n';
    }
    for (const auto& entry : counts) {
        if (bench::is_idle(results, entry.first)) {
            text += entry.first + " had nothing to work on, so its requests were not counted\n";
        }
    }
    return text;
}

std::string totals_text(const bench::Costs& costs, const bench::Choice& choice)
{
    std::string text =
        fmt::format("At the measured rates, the workload takes\n{:>12.2f} ms so bound\n",
                    choice.seconds * 1000);
    for (const auto& entry : costs.upkeep) {
        double seconds = entry.second;
        for (const bench::Costs::Group& group : costs.groups) {
            seconds +=
                group.seconds.contains(entry.first) ? group.seconds.at(entry.first) : infinity;
        }
        if (seconds < infinity) {
            text += fmt::format("{:>12.2f} ms on {} alone\n", seconds * 1000, entry.first);
        }
    }
    return text;
}

} // namespace

bench::BenchSetup prepare_setup(const Value& config, const std::filesystem::path& scene,
                                const std::filesystem::path& requests)
{
    const Progress progress("Loading");
    scene::SceneWorld scene_world(config, scene,
                                  [](const Warning& warning) { print_warning(warning.text); });
    return {config, scene, bench::Inventory::of(config),
            requests.empty() ? bench::sample_workload(scene_world.world())
                             : read_recording(scene_world, requests)};
}

bench::Results run_benchmark(const bench::BenchSetup& setup, bench::Options options)
{
    Progress progress("Timing");
    options.progress = [&](double share) { progress.set(share); };
    bench::Results results = bench::measure(setup, options);
    for (const auto& [structure, column] : results) {
        for (const auto& [query, seconds] : column.left_out) {
            print_warning(fmt::format("{} on {} is left out, as it might take {:.0f} s; a higher "
                                      "--cap lets it run",
                                      query, structure, seconds));
        }
        for (const auto& [query, cell] : column.cells) {
            if (cell.differs) {
                print_warning(fmt::format("{} gives other answers on {}, so it is not bound there",
                                          query, structure));
            }
        }
    }
    return results;
}

std::string tune(const bench::BenchSetup& setup, double cap, const std::filesystem::path& output)
{
    const bench::Results results = run_benchmark(setup, {.cap = cap, .compare_answers = true});
    const bench::Costs costs = bench::costs_of(setup.inventory, setup.workload, results);
    const bench::Choice choice = bench::cheapest(costs);
    OutputFile(output).commit(
        bench::tuned_config(setup.config, setup.inventory, choice, output.parent_path()));
    return bindings_text(setup.workload, results, choice) + '\n' + totals_text(costs, choice);
}

} // namespace atrium::cli
