#include <measure/table.hpp>

#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::measure {

Table::Table(std::vector<int> widths, bool is_markdown)
    : widths_(std::move(widths)), is_markdown_(is_markdown)
{
}

Table Table::aligned(const std::vector<Column>& columns)
{
    Table table({}, false);
    std::vector<std::string> titles;
    for (const Column& column : columns) {
        titles.push_back(column.title);
        table.widths_.push_back(column.width);
    }
    table.print_row(titles);
    return table;
}

Table Table::markdown(const std::vector<std::string>& titles)
{
    Table table(std::vector<int>(titles.size()), true);
    table.print_row(titles);
    fmt::print("|{}|\n", fmt::join(std::vector<std::string>(titles.size(), "---"), "|"));
    return table;
}

void Table::print_row(const std::vector<std::string>& cells) const
{
    ATRIUM_ASSERT(cells.size() == widths_.size());
    if (is_markdown_) {
        fmt::print("| {} |\n", fmt::join(cells, " | "));
        return;
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (widths_[i] < 0) {
            fmt::print("{:<{}}", cells[i], -widths_[i]);
        } else {
            fmt::print("{:>{}}", cells[i], widths_[i]);
        }
    }
    fmt::print("\n");
}

std::string fixed(double value, int decimals)
{
    return fmt::format("{:.{}f}", value, decimals);
}

void print_figure(std::string_view what, double value, int decimals)
{
    fmt::print("  {:<56}{:>10}\n", what, fixed(value, decimals));
}

} // namespace atrium::measure
