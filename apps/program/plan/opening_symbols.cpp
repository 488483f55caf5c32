#include <algorithm>

#include "layers.hpp"

namespace atrium::plan {
namespace {

constexpr const char* open_colour = "#008a45";

/// A rectangle along the line between two ends.
Line bar(const Line& ends, float half_width)
{
    const Point along = (ends[1] - ends[0]).normalized();
    const Point side = half_width * Point(-along.y(), along.x());
    return {ends[0] + side, ends[1] + side, ends[1] - side, ends[0] - side};
}

/// Crossed, as a hole in a floor is on an architect's plan.
void draw_hole(Canvas& canvas, const Line& ring, float weight)
{
    canvas.line(
        ring, {.fill = "#ffffff", .stroke = open_colour, .width = 0.6F * weight, .opacity = 0.45F});
    for (const Point& way : {Point(1, 1), Point(1, -1)}) {
        const auto [first, last] =
            std::ranges::minmax(ring, {}, [&](const Point& corner) { return corner.dot(way); });
        canvas.line({first, last}, {.stroke = open_colour});
    }
}

void draw_opening(Canvas& canvas, Opening::Kind kind, const Line& outline, float weight)
{
    switch (kind) {
    case Opening::Kind::doorway:
        canvas.line(bar(outline, 0.65F * weight),
                    {.fill = open_colour, .stroke = "#ffffff", .width = 0.8F});
        break;
    case Opening::Kind::open_window:
        canvas.line(bar(outline, 0.7F * weight),
                    {.fill = "#ffffff", .stroke = open_colour, .width = 1.6F});
        break;
    case Opening::Kind::stairwell:
        draw_hole(canvas, outline, weight);
        break;
    case Opening::Kind::shut_door:
        canvas.line(bar(outline, 0.8F * weight), {.fill = "#e08a2e", .stroke = "#6b3a0c"});
        break;
    case Opening::Kind::shut_window:
        canvas.line(bar(outline, 0.7F * weight), {.fill = "#9fe0ff", .stroke = "#1673a6"});
        break;
    }
}

} // namespace

void draw_openings(Drawing& drawing, std::span<const Opening> openings, const Grid& grid)
{
    static constexpr std::array names{"shut window", "shut door", "stairwell or hatch",
                                      "open window", "open doorway"};
    const float weight = std::clamp(0.14F / grid.step, 3.0F, 5.0F);
    drawing.legend.add_space();
    for (std::size_t index = 0; index < names.size(); ++index) {
        const auto kind = static_cast<Opening::Kind>(index);
        bool any = false;
        for (const Opening& opening : openings) {
            if (opening.kind != kind || opening.outline.empty()) {
                continue;
            }
            Line outline;
            for (const Point& point : opening.outline) {
                outline.push_back(grid.to_cells(point));
            }
            draw_opening(drawing.canvas, kind, outline, weight);
            for (const float share : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F}) {
                drawing.labels.keep_clear(outline[0] + share * (outline.back() - outline[0]),
                                          weight);
            }
            any = true;
        }
        if (any) {
            drawing.legend.add(names.at(index), [kind](Canvas& canvas, const Point& center) {
                const Line ends{center - Point(11, 0), center + Point(11, 0)};
                draw_opening(canvas, kind, kind == Opening::Kind::stairwell ? bar(ends, 7) : ends,
                             4);
            });
        }
    }
}

} // namespace atrium::plan
