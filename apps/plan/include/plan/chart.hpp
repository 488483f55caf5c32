#pragma once

#include <string>
#include <vector>

namespace atrium::plan {

struct Bar {
    double value = 0;
    std::string label{};

    friend bool operator==(const Bar&, const Bar&) = default;
};

/// A bar for each series, on a linear scale of its own from zero.
struct Panel {
    std::string title{};
    std::vector<Bar> bars{};
};

struct ChartSection {
    std::string title{};
    std::vector<Panel> panels{};
};

struct Chart {
    std::string title{};
    std::vector<std::string> series{};
    std::vector<ChartSection> sections{};
};

/// As SVG.
[[nodiscard]] std::string draw_chart(const Chart& chart);

} // namespace atrium::plan
