#include "results.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include <commands/map.hpp>
#include <measure/table.hpp>
#include <plan/chart.hpp>

namespace atrium::measure {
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
    const Table table = Table::aligned(
        {{"row", -16}, {"scene", -16}, {"Atrium", 11}, {"peer", 11}, {"ratio", 8}, {"", 0}});
    for_each_name(rows, [&](const std::vector<Row>& scenes, double mean) {
        for (const Row& row : scenes) {
            table.print_row({row.name, row.scene, with_unit(row, row.own_cost),
                             with_unit(row, row.peer_cost), fixed(row.ratio(), 2),
                             "  " + row.peer});
        }
        if (scenes.size() > 1) {
            table.print_row({scenes.front().name, "geometric mean", "", "", fixed(mean, 2), "  "});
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
                {row.name + ": " + peer, {{1, "1"}, {mean, fixed(mean, mean < 10 ? 2 : 0)}}});
        }
    });
    cli::write_picture(
        picture,
        plan::draw_chart({"Atrium against Embree, Bullet and FCL", {"peer", "Atrium"}, {section}}));
}

} // namespace atrium::measure
