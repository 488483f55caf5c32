#include <cmath>
#include <fstream>

#include <nlohmann/json.hpp>

#include <atrium/error.hpp>
#include <measure/table.hpp>
#include <plan/chart.hpp>
#include <plan/png.hpp>

#include "rows.hpp"

namespace atrium::measure {
namespace {

/// The results of one name.
struct Summary {
    std::vector<Row> rows;

    /// The geometric mean of the ratios, on one scene or on all. It is not a number if there are
    /// none.
    [[nodiscard]] double mean(std::string_view scene = {}) const
    {
        double logarithms = 0;
        double count = 0;
        for (const Row& row : rows) {
            if (scene.empty() || row.scene == scene) {
                logarithms += std::log(row.ratio());
                ++count;
            }
        }
        return std::exp(logarithms / count);
    }

    [[nodiscard]] const Row& worst() const
    {
        return *std::ranges::min_element(rows, {}, &Row::ratio);
    }
    [[nodiscard]] const std::string& name() const { return rows.front().name; }
    [[nodiscard]] std::string peer() const
    {
        return rows.front().peer.substr(0, rows.front().peer.find(','));
    }
};

/// One for each name of which no result has failed.
std::vector<Summary> summaries(const std::vector<Row>& rows)
{
    std::vector<Summary> all;
    for (const Row& row : rows) {
        if (all.empty() || all.back().name() != row.name) {
            all.emplace_back();
        }
        all.back().rows.push_back(row);
    }
    std::erase_if(all, [](const Summary& summary) {
        return std::ranges::any_of(summary.rows, [](const Row& row) { return !row.error.empty(); });
    });
    return all;
}

std::string as_time(double seconds)
{
    if (seconds < 1e-5) {
        return fmt::format("{:.0f} ns", seconds * 1e9);
    }
    return seconds < 1e-3 ? fmt::format("{:.0f} us", seconds * 1e6)
                          : fmt::format("{:.2f} ms", seconds * 1e3);
}

std::string as_cost(const Row& row, double cost)
{
    return row.name.ends_with("bytes") ? fmt::format("{:.2f} MB", cost / 1e6) : as_time(cost);
}

std::string as_ratio(double ratio)
{
    return std::isnan(ratio) ? "" : fixed(ratio, ratio < 10 ? 2 : 0);
}

std::string scene_and_work(const Row& row)
{
    return row.work.empty() ? row.scene : row.scene + ", " + row.work;
}

std::string remarks(const Row& row)
{
    std::string text = (row.error.empty() ? "  " : "  FAILED; ") + row.peer;
    for (const auto& [name, value] : row.figures) {
        constexpr std::string_view unit = "_seconds";
        text +=
            name.ends_with(unit)
                ? fmt::format("; {} {}", name.substr(0, name.size() - unit.size()), as_time(value))
                : fmt::format("; {} {}", name,
                              value < 100 ? fmt::format("{:.2g}", value) : fixed(value));
    }
    return text;
}

} // namespace

void print_json(const std::vector<Row>& rows, std::string_view instruction_set)
{
    using Json = nlohmann::ordered_json;
    Json all{{"rows", Json::array()},
             {"means", Json::array()},
             {"failures", Json::array()},
             {"instruction_set", instruction_set}};
    for (const Row& row : rows) {
        Json entry{
            {"name", row.name}, {"scene", row.scene}, {"work", row.work}, {"peer", row.peer}};
        if (!row.error.empty()) {
            entry["error"] = row.error;
            all["failures"].push_back(entry);
            continue;
        }
        const std::string unit = row.name.ends_with("bytes") ? "bytes" : "seconds";
        entry["ratio"] = row.ratio();
        entry[unit] = row.own_cost;
        entry["peer_" + unit] = row.peer_cost;
        for (const auto& [name, value] : row.figures) {
            entry[name] = value;
        }
        all["rows"].push_back(entry);
    }
    for (const Summary& summary : summaries(rows)) {
        all["means"].push_back({{"name", summary.name()},
                                {"ratio", summary.mean()},
                                {"worst_ratio", summary.worst().ratio()},
                                {"worst_scene", summary.worst().scene}});
    }
    fmt::print("{}\n", all.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void print_table(const std::vector<Row>& rows)
{
    const Table table = Table::aligned(
        {{"row", -16}, {"scene", -26}, {"Atrium", 10}, {"peer", 11}, {"ratio", 8}, {"", 0}});
    const std::vector<Summary> all = summaries(rows);
    auto summary = all.begin();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Row& row = rows[i];
        table.print_row({row.name, scene_and_work(row), as_cost(row, row.own_cost),
                         as_cost(row, row.peer_cost), as_ratio(row.ratio()), remarks(row)});
        const bool is_last = i + 1 == rows.size() || rows[i + 1].name != row.name;
        if (is_last && summary != all.end() && summary->name() == row.name) {
            if (summary->rows.size() > 1) {
                table.print_row({row.name, "geometric mean", "", "", as_ratio(summary->mean()),
                                 fmt::format("  worst {} on {}", as_ratio(summary->worst().ratio()),
                                             scene_and_work(summary->worst()))});
            }
            ++summary;
        }
    }
}

void print_markdown(const std::vector<Row>& rows)
{
    std::vector<std::string> scenes;
    for (const Row& row : rows) {
        if (std::ranges::count(scenes, row.scene) == 0) {
            scenes.push_back(row.scene);
        }
    }
    std::vector<std::string> titles{"Row", "Peer", "Geometric mean", "Worst case"};
    titles.insert(titles.end(), scenes.begin(), scenes.end());
    const Table table = Table::markdown(titles);
    const auto cell = [](double ratio) {
        return ratio < 1 ? "*" + as_ratio(ratio) + "*" : as_ratio(ratio);
    };
    for (const Summary& summary : summaries(rows)) {
        std::vector<std::string> cells{"`" + summary.name() + "`", summary.peer(),
                                       "**" + cell(summary.mean()) + "**",
                                       cell(summary.worst().ratio())};
        for (const std::string& scene : scenes) {
            cells.push_back(cell(summary.mean(scene)));
        }
        table.print_row(cells);
    }
}

void write_chart(const std::vector<Row>& rows, const std::filesystem::path& picture)
{
    plan::ChartSection section{"Work done for the same time or memory; longer is better"};
    for (const Summary& summary : summaries(rows)) {
        const double worst = summary.worst().ratio();
        section.panels.push_back(
            {summary.name() + ": " + summary.peer(),
             {{1, "1"}, {summary.mean(), as_ratio(summary.mean())}, {worst, as_ratio(worst)}}});
    }
    const std::string svg = plan::draw_chart({"Atrium against Embree, Jolt, Bullet and FCL",
                                              {"peer", "Atrium", "its worst case"},
                                              {section}});
    std::ofstream file(picture, std::ios::binary);
    file << (picture.extension() == ".png" ? plan::svg_to_png(svg) : svg) << std::flush;
    if (!file) {
        throw Error("cannot write " + picture.string());
    }
}

} // namespace atrium::measure
