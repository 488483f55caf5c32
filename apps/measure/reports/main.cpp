// atrium-peers: the benchmark. By default it prints a table that compares Atrium with Embree,
// Bullet and FCL, whose rows are in the `rows` folder. Each other option prints a report on Atrium
// alone, and rows.hpp lists those. The timers, tables and scenes are in the folder above.

#include <CLI/CLI.hpp>

#include "rows.hpp"
#include "rows/results.hpp"

namespace {

int run(int argc, char** argv)
{
    CLI::App app(
        "Times Atrium and its peers on the same work, on one thread, and compares their answers.\n"
        "A ratio is the peer's time over Atrium's, so above 1 is a win.");
    std::vector<std::filesystem::path> files;
    atrium::measure::Effort effort;
    bool json = false;
    std::string only;
    std::filesystem::path chart;
    std::vector<std::string> rows;
    app.add_option("MESH", files, "Meshes or height maps; without any, scenes are generated");
    CLI::Option_group& report = *app.add_option_group("In place of the table");
    report.require_option(0, 1);
    report.add_flag("--json", json, "Print it as JSON");
    const auto* growth =
        report.add_flag("--growth")->description("Time Atrium as triangles and objects grow");
    const auto* cores =
        report.add_flag("--cores")->description("Time Atrium on all cores, and on one");
    const auto* handle =
        report.add_flag("--handle")->description("Time a query's handle against a direct call");
    const auto* structures =
        report.add_flag("--structures")->description("Compare Atrium's structures with each other");
    const auto* rooms = report.add_flag("--rooms")->description("Time Atrium's rooms");
    auto* sound = report.add_flag("--sound")->description("Time Atrium's paths of sound");
    const auto* fields = report.add_flag("--fields")
                             ->description("Compare sound fields with the sum over every pixel");
    const auto* terrain =
        report.add_flag("--terrain")->description("Time paths, rooms and fields on height maps");
    const auto* view =
        report.add_flag("--view")->description("Time the viewer, on a walk with sound");
    app.add_option("--only", only, "One part of --sound")
        ->check(CLI::IsMember(std::vector<std::string>(atrium::measure::sound_parts.begin(),
                                                       atrium::measure::sound_parts.end())))
        ->needs(sound);
    app.add_option("--row", rows, "Only these rows of the table, with commas between")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(std::vector<std::string>(atrium::measure::row_names.begin(),
                                                       atrium::measure::row_names.end())));
    app.add_option("-o", chart, "Also draw the table as a chart, PNG or SVG");
    app.add_option("--rays", effort.rays, "Rays in each round")
        ->check(CLI::Range(1, 10'000'000))
        ->capture_default_str();
    app.add_option("--rounds", effort.rounds, "Turns that each side takes")
        ->check(CLI::Range(1, 10'000))
        ->capture_default_str();
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (*growth) {
        atrium::measure::time_growth(effort);
    } else if (*cores) {
        atrium::measure::time_cores(files, effort);
    } else if (*handle) {
        atrium::measure::time_handle(files, effort);
    } else if (*structures) {
        atrium::measure::compare_structures(files, effort);
    } else if (*rooms) {
        atrium::measure::time_rooms(files, effort);
    } else if (*sound) {
        atrium::measure::time_sound(files, only, effort);
    } else if (*view) {
#ifdef ATRIUM_VIEWER
        atrium::measure::time_viewer(files, effort);
#else
        throw std::runtime_error("this was built with ATRIUM_VIEWER off");
#endif
    } else if (*fields) {
        atrium::measure::time_fields(effort);
    } else if (*terrain) {
        files.resize(std::max<std::size_t>(files.size(), 1));
        for (const std::filesystem::path& file : files) {
            atrium::measure::time_terrain(file, effort);
        }
    } else {
        const auto results = atrium::measure::run_rows(files, rows, effort);
        (json ? atrium::measure::print_json : atrium::measure::print_table)(results);
        if (!chart.empty()) {
            atrium::measure::write_chart(results, chart);
        }
    }
    return 0;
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
