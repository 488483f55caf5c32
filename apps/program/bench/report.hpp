#pragma once

#include <bench/measure.hpp>

namespace atrium::bench {

/// What `atrium bench --json` prints.
[[nodiscard]] Value report_value(const Results& results);

/// The same, as tables with a column for each structure.
[[nodiscard]] std::string report_text(const Results& results);

/// The same, as SVG.
[[nodiscard]] std::string report_chart(const Results& results, const std::string& title);

} // namespace atrium::bench
