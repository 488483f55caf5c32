#include "results.hpp"

#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <commands/map.hpp>
#include <plan/chart.hpp>

namespace atrium::peers {
namespace {

std::string with_unit(const Row& row, double cost)
{
    if (row.name.ends_with("bytes")) {
        return fmt::format("{:.2f} MB", cost / 1e6);
    }
    if (cost < 1e-5) {
        return fmt::format("{:.0f} ns", cost * 1e9);
    }
    return cost < 1e-3 ? fmt::format("{:.0f} us", cost * 1e6)
                       : fmt::format("{:.2f} ms", cost * 1e3);
}

/// Calls `visit(scenes, mean_ratio)` for each name that has any rows.
void for_each_name(const std::vector<Row>& rows,
                   FunctionRef<void(const std::vector<Row>&, double)> visit)
{
    for (const std::string_view name : row_names) {
        std::vector<Row> scenes;
        double logarithms = 0;
        for (const Row& row : rows) {
            if (row.name == name) {
                scenes.push_back(row);
                logarithms += std::log(row.ratio());
            }
        }
        if (!scenes.empty()) {
            visit(scenes, std::exp(logarithms / static_cast<double>(scenes.size())));
        }
    }
}

} // namespace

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
    static constexpr std::string_view line = "{:<16}{:<16}{:>11}{:>11}{:>8.2f}  {}\n";
    fmt::print("{:<16}{:<16}{:>11}{:>11}{:>8}\n", "row", "scene", "Atrium", "peer", "ratio");
    for_each_name(rows, [](const std::vector<Row>& scenes, double mean) {
        for (const Row& row : scenes) {
            fmt::print(line, row.name, row.scene, with_unit(row, row.own_cost),
                       with_unit(row, row.peer_cost), row.ratio(), row.peer);
        }
        if (scenes.size() > 1) {
            fmt::print(line, scenes.front().name, "geometric mean", "", "", mean, "");
        }
    });
}

void write_chart(const std::vector<Row>& rows, const std::filesystem::path& picture)
{
    plan::ChartSection section{"Work done for the same time or memory; longer is better"};
    for_each_name(rows, [&](const std::vector<Row>& scenes, double mean) {
        const Row& row = scenes.front();
        const std::string peer = row.peer.substr(0, row.peer.find(','));
        if (peer != "Atrium") {
            section.panels.push_back(
                {row.name + ": " + peer,
                 {{1, "1"}, {mean, fmt::format("{:.{}f}", mean, mean < 10 ? 2 : 0)}}});
        }
    });
    cli::write_picture(
        picture,
        plan::draw_chart({"Atrium against Embree, Bullet and FCL", {"peer", "Atrium"}, {section}}));
}

} // namespace atrium::peers
