#include <bench/report.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <plan/chart.hpp>

namespace atrium::bench {
namespace {

/// To four digits, which is more than a timing is good for.
double rounded(double number)
{
    return Value::parse(fmt::format("{:.4g}", number), "").number();
}

/// Three digits, and the prefix that keeps them below 1000.
std::string with_prefix(double number, std::initializer_list<std::string_view> units)
{
    const auto* unit = units.begin();
    for (; number >= 999.5 && unit + 1 != units.end(); ++unit) {
        number /= 1000;
    }
    return number >= 999.5 ? fmt::format("{:.0f}{}", number, *unit)
                           : fmt::format("{:.3g}{}", number, *unit);
}

plan::Bar count_bar(double count)
{
    return {count, with_prefix(count, {"", " k", " M", " G"})};
}

plan::Bar time_bar(double seconds)
{
    return {seconds, with_prefix(seconds * 1e6, {" us", " ms", " s"})};
}

plan::Panel panel_of(std::string title, const Results& results,
                     FunctionRef<plan::Bar(const StructureResults&)> bar_of)
{
    plan::Panel panel{std::move(title)};
    for (const auto& entry : results) {
        panel.bars.push_back(bar_of(entry.second));
    }
    return panel;
}

plan::Bar no_bar(const StructureResults& column, const std::string& query)
{
    return {0, column.left_out.contains(query) ? "left out" : "-"};
}

plan::Bar rate_bar(const Measurement& cell)
{
    return cell.is_idle ? plan::Bar{0, "no work"} : count_bar(1 / cell.seconds);
}

/// Marks a figure that is for the rooms of a plan, which are less work.
plan::Bar marked(plan::Bar bar, const StructureResults& column, const std::string& query)
{
    if (column.cells.contains(query) && column.cells.at(query).plan_height) {
        bar.label += " (2D)";
    }
    return bar;
}

void add_query_panels(const Results& results, plan::ChartSection& rates, plan::ChartSection& nodes)
{
    std::map<std::string, bool> has_visits;
    for (const auto& entry : results) {
        for (const auto& [query, cell] : entry.second.cells) {
            has_visits[query] |= cell.visits && !cell.is_idle;
        }
    }
    for (const auto& entry : has_visits) {
        const std::string& query = entry.first;
        rates.panels.push_back(panel_of(query, results, [&](const StructureResults& column) {
            return column.cells.contains(query)
                       ? marked(rate_bar(column.cells.at(query)), column, query)
                       : no_bar(column, query);
        }));
        if (entry.second) {
            nodes.panels.push_back(panel_of(query, results, [&](const StructureResults& column) {
                return column.cells.contains(query) && column.cells.at(query).visits
                           ? count_bar(column.cells.at(query).visits->nodes)
                           : no_bar(column, query);
            }));
        }
    }
}

plan::ChartSection cost_section(const Results& results)
{
    plan::ChartSection costs{
        "Costs",
        {panel_of(
             "build", results,
             [](const StructureResults& column) { return time_bar(column.upkeep.build_seconds); }),
         panel_of(
             "update, a frame", results,
             [](const StructureResults& column) { return time_bar(column.upkeep.update_seconds); }),
         panel_of("memory", results, [](const StructureResults& column) {
             const double bytes = column.bytes;
             return plan::Bar{bytes, with_prefix(bytes, {" B", " kB", " MB", " GB"})};
         })}};
    std::set<std::string> stored;
    for (const auto& entry : results) {
        for (const auto& store : entry.second.stores) {
            stored.insert(store.first);
        }
    }
    for (const std::string& query : stored) {
        for (const auto& part : {std::pair(" store, build", &Upkeep::build_seconds),
                                 std::pair(" store, update", &Upkeep::update_seconds)}) {
            plan::Panel panel =
                panel_of(query + part.first, results, [&](const StructureResults& column) {
                    return column.stores.contains(query)
                               ? marked(time_bar(column.stores.at(query).*part.second), column,
                                        query)
                               : no_bar(column, query);
                });
            // Queries that share a store share its figures.
            if (std::ranges::find(costs.panels, panel.bars, &plan::Panel::bars) ==
                costs.panels.end()) {
                costs.panels.push_back(std::move(panel));
            }
        }
    }
    return costs;
}

plan::Chart chart_of(const Results& results)
{
    plan::Chart chart;
    for (const auto& entry : results) {
        chart.series.push_back(entry.first);
    }
    chart.sections = {{"Requests a second"}, {"Nodes visited a request"}, cost_section(results)};
    add_query_panels(results, chart.sections[0], chart.sections[1]);
    std::erase_if(chart.sections,
                  [](const plan::ChartSection& section) { return section.panels.empty(); });
    return chart;
}

Value upkeep_value(const Upkeep& upkeep)
{
    return Value::map({{"build_ms", rounded(upkeep.build_seconds * 1000)},
                       {"update_ms", rounded(upkeep.update_seconds * 1000)}});
}

} // namespace

Value report_value(const Results& results)
{
    Value rows = Value::list();
    Value structures = Value::map();
    Value left_out = Value::list();
    Value no_work = Value::list();
    for (const auto& [structure, column] : results) {
        for (const auto& [query, cell] : column.cells) {
            const Value store =
                column.stores.contains(query) ? upkeep_value(column.stores.at(query)) : Value();
            if (cell.is_idle) {
                no_work.push(
                    Value::map({{"query", query}, {"structure", structure}, {"store", store}}));
                continue;
            }
            rows.push(Value::map(
                {{"query", query},
                 {"structure", structure},
                 {"per_second", rounded(1 / cell.seconds)},
                 {"requests", cell.requests},
                 {"nodes_visited", cell.visits ? rounded(cell.visits->nodes) : Value()},
                 {"triangles_offered", cell.visits ? rounded(cell.visits->triangles) : Value()},
                 {"plan_height", cell.plan_height ? Value(*cell.plan_height) : Value()},
                 {"store", store}}));
        }
        for (const auto& [query, seconds] : column.left_out) {
            left_out.push(Value::map(
                {{"query", query}, {"structure", structure}, {"predicted_s", rounded(seconds)}}));
        }
        Value costs = upkeep_value(column.upkeep);
        costs.set("bytes", column.bytes);
        structures.set(structure, std::move(costs));
    }
    return Value::map(
        {{"rows", rows}, {"structures", structures}, {"left_out", left_out}, {"no_work", no_work}});
}

std::string report_text(const Results& results)
{
    const plan::Chart chart = chart_of(results);
    std::size_t margin = 0;
    std::vector<std::size_t> widths(chart.series.size(), 8);
    for (const plan::ChartSection& section : chart.sections) {
        margin = std::max(margin, section.title.size());
        for (const plan::Panel& panel : section.panels) {
            margin = std::max(margin, 2 + panel.title.size());
            for (std::size_t i = 0; i < widths.size(); ++i) {
                widths[i] =
                    std::max({widths[i], chart.series[i].size(), panel.bars[i].label.size()});
            }
        }
    }
    std::string text;
    const auto add_line = [&](const std::string& title, const auto& entry_at) {
        text += fmt::format("{:<{}}", title, margin);
        for (std::size_t i = 0; i < chart.series.size(); ++i) {
            text += fmt::format("  {:>{}}", entry_at(i), widths[i]);
        }
        text += '\n';
    };
    for (const plan::ChartSection& section : chart.sections) {
        text += text.empty() ? "" : "\n";
        add_line(section.title, [&](std::size_t i) { return chart.series[i]; });
        for (const plan::Panel& panel : section.panels) {
            add_line("  " + panel.title, [&](std::size_t i) { return panel.bars[i].label; });
        }
    }
    return text;
}

std::string report_chart(const Results& results, const std::string& title)
{
    plan::Chart chart = chart_of(results);
    chart.title = title;
    return plan::draw_chart(chart);
}

} // namespace atrium::bench
