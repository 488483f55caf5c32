#pragma once

#include <string>
#include <utility>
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

struct Axis {
    std::string title{};
    float min = 0;
    float max = 1;
    /// Between its ticks.
    float step = 1;
};

struct Curve {
    std::string name{};
    /// Curves of one series have one colour.
    std::size_t series = 0;
    bool dashed = false;
    std::vector<std::pair<float, float>> points{};
};

struct Plot {
    std::string title{};
    Axis x{};
    Axis y{};
    std::vector<Curve> curves{};
};

/// These give SVG.
[[nodiscard]] std::string draw_chart(const Chart& chart);
[[nodiscard]] std::string draw_plot(const Plot& plot);

} // namespace atrium::plan
