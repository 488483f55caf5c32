#pragma once

#include "../rows.hpp"

namespace atrium::measure {

void print_json(const std::vector<Row>& rows);
/// With the geometric mean of each row that has several scenes.
void print_table(const std::vector<Row>& rows);
/// Of those means, as PNG or SVG by the file's extension.
void write_chart(const std::vector<Row>& rows, const std::filesystem::path& picture);

} // namespace atrium::measure
