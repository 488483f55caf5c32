#include <plan/chart.hpp>

#include <algorithm>

#include "canvas.hpp"
#include "series_colours.hpp"

namespace atrium::plan {
namespace {

constexpr float bar_pitch = 19;
constexpr float longest_bar = 150;
constexpr std::size_t panels_abreast = 3;

/// `axis` is the top of the line that the bars start from.
void draw_panel(Canvas& canvas, const Point& axis, const Panel& panel,
                const std::vector<std::string>& series)
{
    double highest = std::numeric_limits<double>::min();
    for (const Bar& bar : panel.bars) {
        highest = std::max(highest, bar.value);
    }
    for (std::size_t i = 0; i < panel.bars.size(); ++i) {
        const Point start = axis + Point(0, i * bar_pitch + 2);
        const float length = longest_bar * panel.bars[i].value / highest;
        canvas.rectangle({start, start + Point(length, bar_pitch - 4)},
                         {.fill = series_colours[i % series_colours.size()]});
        canvas.text(start + Point(-6, 12), series[i], {.size = 12, .anchor = "end"});
        canvas.text(start + Point(length + 5, 12), panel.bars[i].label, {.size = 12});
    }
    canvas.line({axis, axis + Point(0, bar_pitch * panel.bars.size())}, {.stroke = "#2b303b"});
}

} // namespace

std::string draw_chart(const Chart& chart)
{
    constexpr float margin = 28;
    float names_width = 0;
    for (const std::string& name : chart.series) {
        names_width = std::max(names_width, text_width(name, 12) + 6);
    }
    const Point panel_size(names_width + longest_bar + 84, bar_pitch * chart.series.size() + 40);

    Page page;
    Canvas canvas = page.canvas();
    canvas.text({margin, 42}, chart.title, {.size = 21, .bold = true});
    float top = 58;
    for (const ChartSection& section : chart.sections) {
        canvas.text({margin, top + 20}, section.title, {.size = 16, .bold = true});
        top += 32;
        for (std::size_t i = 0; i < section.panels.size(); ++i) {
            const std::size_t column = i % panels_abreast;
            const Point corner(margin + column * panel_size.x(), top);
            canvas.text(corner + Point(0, 14), section.panels[i].title, {.bold = true});
            draw_panel(canvas, corner + Point(names_width, 22), section.panels[i], chart.series);
            if (column + 1 == panels_abreast || i + 1 == section.panels.size()) {
                top += panel_size.y();
            }
        }
    }
    return page.finish(
        {2 * margin + std::max(panels_abreast * panel_size.x(), text_width(chart.title, 23)),
         top + 10});
}

} // namespace atrium::plan
