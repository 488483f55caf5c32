#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

// How the measuring programs print their figures, on standard output.

namespace atrium::measure {

/// Prints its heading when it is made, and each row as soon as that has been measured.
class Table {
public:
    struct Column {
        std::string title;
        /// In characters. Cells are aligned to the right, or to the left if this is negative.
        int width = 0;
    };

    /// Columns of fixed widths, for a terminal.
    [[nodiscard]] static Table aligned(const std::vector<Column>& columns);
    /// A table in Markdown, to be pasted into the manual.
    [[nodiscard]] static Table markdown(const std::vector<std::string>& titles);

    /// Takes one cell for each column.
    void print_row(const std::vector<std::string>& cells) const;

private:
    Table(std::vector<int> widths, bool is_markdown);

    std::vector<int> widths_;
    bool is_markdown_;
};

/// A number with so many decimals, for a cell.
[[nodiscard]] std::string fixed(double value, int decimals = 0);

/// Prints one line of a list of figures: a label and a number.
void print_figure(std::string_view what, double value, int decimals = 0);

} // namespace atrium::measure
