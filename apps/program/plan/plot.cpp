#include <plan/chart.hpp>

#include <cmath>

#include <fmt/core.h>

#include "canvas.hpp"
#include "legend.hpp"
#include "series_colours.hpp"

namespace atrium::plan {

std::string draw_plot(const Plot& plot)
{
    const Area frame(Point(70, 56), Point(670, 396));
    const auto place = [&](float x, float y) {
        const Point share((x - plot.x.min) / (plot.x.max - plot.x.min),
                          (plot.y.max - y) / (plot.y.max - plot.y.min));
        return Point(frame.min() + share.cwiseProduct(frame.sizes()));
    };
    Page page;
    Canvas canvas = page.canvas();
    canvas.text({24, 26}, plot.title, {.size = 16, .bold = true});
    canvas.text(frame.min() - Point(46, 10), plot.y.title, {.size = 12});
    canvas.text({frame.center().x(), frame.max().y() + 38}, plot.x.title,
                {.size = 12, .anchor = "middle"});

    const Style rule{.stroke = "#d9dce2"};
    const auto for_each_tick = [](const Axis& axis, const auto& mark) {
        for (auto tick = std::lround(std::ceil(axis.min / axis.step));
             static_cast<float>(tick) * axis.step <= axis.max; ++tick) {
            const float value = static_cast<float>(tick) * axis.step;
            mark(value, fmt::format("{:g}", value));
        }
    };
    for_each_tick(plot.x, [&](float x, const std::string& label) {
        canvas.line({place(x, plot.y.min), place(x, plot.y.max)}, rule);
        canvas.text(place(x, plot.y.min) + Point(0, 17), label, {.size = 12, .anchor = "middle"});
    });
    for_each_tick(plot.y, [&](float y, const std::string& label) {
        canvas.line({place(plot.x.min, y), place(plot.x.max, y)}, rule);
        canvas.text(place(plot.x.min, y) + Point(-7, 4), label, {.size = 12, .anchor = "end"});
    });

    Legend legend;
    for (const Curve& curve : plot.curves) {
        Line line;
        for (const auto& [x, y] : curve.points) {
            line.push_back(place(x, y));
        }
        const Style style{.stroke = series_colours[curve.series % series_colours.size()],
                          .width = curve.dashed ? 1.4F : 2.2F,
                          .dashes = curve.dashed ? "5 5" : ""};
        canvas.line(line, style);
        legend.add_line(curve.name, style);
    }
    const Point corner(frame.max().x() + 20, frame.min().y());
    const float width = legend.draw(canvas, corner, frame.sizes().y()).x();
    return page.finish({std::ceil(corner.x() + width), frame.max().y() + 52});
}

} // namespace atrium::plan
