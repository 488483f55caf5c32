// atrium-peers: the benchmark, which compares Atrium with Embree, Jolt, Bullet and FCL. Start at
// benchmark.cpp, which lists the rows. The timers, tables and scenes are in the folder above.

#include <CLI/CLI.hpp>

#include "rows.hpp"

namespace {

using namespace atrium::measure;

/// Names each row that failed, and returns the program's exit status.
int report_failures(const std::vector<Row>& rows)
{
    int status = 0;
    for (const Row& row : rows) {
        if (!row.error.empty()) {
            std::cerr << "atrium-peers: " << row.name << " on " << row.scene << ": " << row.error
                      << '\n';
            status = 1;
        }
    }
    return status;
}

int run(int argc, char** argv)
{
    CLI::App app(
        "Times Atrium and its peers on the same work, on one thread, and compares their answers.\n"
        "A ratio is the peer's time over Atrium's, so above 1 is a win.");
    Options options;
    std::string chart;
    app.add_option("MESH", options.files,
                   "Meshes or height maps, to run beside the props; without any, all scenes are "
                   "generated");
    app.add_option("--scene", options.scenes,
                   "Only these scenes: files, or offices, hills, atrium, props or cubes")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->excludes("MESH");
    app.add_option("--row", options.rows, "Only these rows, with commas between")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(row_names()));
    app.add_option("--rays", options.rays, "Rays in each round; other requests are in proportion")
        ->check(CLI::Range(1, 10'000'000))
        ->capture_default_str();
    app.add_option("--rounds", options.rounds, "Turns that each side takes")
        ->check(CLI::Range(1, 10'000))
        ->capture_default_str();
    app.add_option("--frames", options.frames, "Frames in which props move")
        ->check(CLI::Range(1, 1'000'000))
        ->capture_default_str();
    app.add_flag("--avx2", options.avx2, "Keep both sides from using AVX-512");
    auto* picture = app.add_option("-o", chart, "Also draw the table as a chart, PNG or SVG");
    CLI::Option_group& report = *app.add_option_group("In place of the table");
    report.require_option(0, 1);
    const auto* json = report.add_flag("--json")->description("Print it as JSON");
    const auto* markdown = report.add_flag("--markdown")->description("Print it as Markdown");
    const auto* spikes = report.add_flag("--spikes")
                             ->description("Time the worst build among 100,000 props")
                             ->excludes(picture);
    try {
        app.parse(argc, argv);
        const auto kind = std::filesystem::path(chart).extension();
        if (*picture && kind != ".png" && kind != ".svg") {
            throw CLI::ValidationError("-o", chart + " must end in .png or .svg");
        }
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    const std::string instruction_set = choose_instruction_set(options);
    if (!*json) {
        std::cout << "Instruction set: " << instruction_set << "\n\n" << std::flush;
    }
    if (*spikes) {
        print_spikes(options);
        return 0;
    }
    const std::vector<Row> rows = run_rows(options);
    if (*json) {
        print_json(rows, instruction_set);
    } else {
        (*markdown ? print_markdown : print_table)(rows);
    }
    if (*picture) {
        write_chart(rows, chart);
    }
    return report_failures(rows);
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "atrium-peers: " << error.what() << '\n';
        return 1;
    }
}
