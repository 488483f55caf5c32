// atrium-reports: times Atrium alone. Each option prints one report, and reports.hpp lists those.
// The timers, tables and scenes are in the folder above.

#include <CLI/CLI.hpp>

#include "reports.hpp"

namespace {

int run(int argc, char** argv)
{
    CLI::App app("Prints one report on what Atrium's own work costs.");
    std::vector<std::filesystem::path> files;
    atrium::measure::Effort effort;
    std::vector<std::string> only;
    app.add_option(
        "MESH", files,
        "Meshes or height maps; without any, scenes are generated. --rooms and --sound also take "
        "scene files that have a listener, and --sound the names of its own: town, forest, cave "
        "and tower");
    CLI::Option_group& report = *app.add_option_group("Reports");
    report.require_option(1);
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
    app.add_option("--only", only,
                   "Parts of --sound, with commas between them:\n"
                   "cold: the first answer of a new handle\n"
                   "walk: the cost and smoothness of follow, for 2 s a round\n"
                   "settled: the smoothness of propagate, and how far follow is from it\n"
                   "slices: a simulation's steps, as its worker takes them, for 1 s a round\n"
                   "mix: Audio::mix on a host's audio thread, for 1 s of real time a round\n"
                   "doors: how soon a door that opens is heard\n"
                   "large: the walk in a world ten times as large\n"
                   "props: the walk and the slices among 16 walking props\n"
                   "sealed: the walk with 32 sources sealed off\n"
                   "memory: what the caches hold on a walk through ten copies of a mesh\n"
                   "reverb: the smoothness of the decay time, and the cost of reverb\n"
                   "hearing: the cost and the error of Hearing, for one shot a round\n"
                   "clicks: the share of short sounds that are heard, of up to 20 a round\n"
                   "stream: the build that adds a prepared chunk, for one chunk a round")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(std::vector<std::string>(atrium::measure::sound_parts.begin(),
                                                       atrium::measure::sound_parts.end())))
        ->needs(sound);
    app.add_option("--scale", effort.scale, "How many times as large the levels of --sound are")
        ->check(CLI::Range(1, 20))
        ->needs(sound);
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
    }
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "atrium-reports: " << error.what() << '\n';
        return 1;
    }
}
