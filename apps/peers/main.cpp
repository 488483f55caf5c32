#include <cmath>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "rows.hpp"

namespace {

using atrium::peers::Row;

void print_json(const std::vector<Row>& rows)
{
    auto list = nlohmann::ordered_json::array();
    for (const Row& row : rows) {
        list.push_back(
            {{"name", row.name}, {"scene", row.scene}, {"peer", row.peer}, {"ratio", row.ratio()}});
    }
    const nlohmann::ordered_json all{{"rows", list}};
    fmt::print("{}\n", all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_table(const std::vector<Row>& rows)
{
    fmt::print("{:<12}{:<16}{:>10}{:>11}{:>9}{:>7}  {}\n", "row", "scene", "triangles", "Atrium ns",
               "peer ns", "ratio", "peer");
    std::map<std::string, std::vector<double>> ratios;
    for (const Row& row : rows) {
        fmt::print("{:<12}{:<16}{:>10}{:>11.0f}{:>9.0f}{:>7.2f}  {}\n", row.name, row.scene,
                   row.triangles, row.own_seconds * 1e9, row.peer_seconds * 1e9, row.ratio(),
                   row.peer);
        ratios[row.name].push_back(row.ratio());
    }
    for (const auto& [name, each] : ratios) {
        double logarithms = 0;
        for (const double ratio : each) {
            logarithms += std::log(ratio);
        }
        fmt::print("\n{}: geometric mean {:.2f}, worst {:.2f}\n", name,
                   std::exp(logarithms / static_cast<double>(each.size())), std::ranges::min(each));
    }
}

int run(int argc, char** argv)
{
    CLI::App app(
        "Times Atrium and its peers on the same work, on one thread, and compares their answers.\n"
        "A ratio is the peer's time over Atrium's, so above 1 is a win.");
    std::vector<std::filesystem::path> files;
    atrium::peers::Effort effort;
    bool json = false;
    std::string only;
    app.add_option("MESH", files, "Meshes or height maps; without any, scenes are generated");
    CLI::Option_group& report = *app.add_option_group("In place of the table");
    report.require_option(0, 1);
    report.add_flag("--json", json, "Print it as JSON");
    const auto* structures =
        report.add_flag("--structures")->description("Compare Atrium's structures with each other");
    const auto* rooms = report.add_flag("--rooms")->description("Time Atrium's rooms");
    auto* sound = report.add_flag("--sound")->description("Time Atrium's paths of sound");
    const auto* fields = report.add_flag("--fields")
                             ->description("Compare sound fields with the sum over every pixel");
    const auto* terrain =
        report.add_flag("--terrain")->description("Time paths, rooms and fields on height maps");
    app.add_option("--only", only, "One part of --sound")
        ->check(CLI::IsMember(std::vector<std::string>(atrium::peers::sound_parts.begin(),
                                                       atrium::peers::sound_parts.end())))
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
    if (*structures) {
        atrium::peers::compare_structures(files, effort);
    } else if (*rooms) {
        atrium::peers::time_rooms(files, effort);
    } else if (*sound) {
        atrium::peers::time_sound(files, only, effort);
    } else if (*fields) {
        atrium::peers::time_fields(effort);
    } else if (*terrain) {
        files.resize(std::max<std::size_t>(files.size(), 1));
        for (const std::filesystem::path& file : files) {
            atrium::peers::time_terrain(file, effort);
        }
    } else {
        (json ? print_json : print_table)(atrium::peers::measure(files, effort));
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
