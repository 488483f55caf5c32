#include "legend.hpp"

#include <cmath>

#include <fmt/core.h>

namespace atrium::plan {
namespace {

constexpr const char* ruler_colour = "#7a8190";

/// The least of 1, 2, 5, 10 and so on that is at least `least`.
double round_length(double least)
{
    const double power = std::pow(10.0, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= least) {
            return factor * power;
        }
    }
    return 10 * power;
}

} // namespace

void Legend::add(std::string meaning, Symbol symbol)
{
    rows_.push_back({std::move(meaning), std::move(symbol)});
}

void Legend::add_area(std::string meaning, const Style& style)
{
    add(std::move(meaning), [style](Canvas& canvas, const Point& center) {
        canvas.rectangle({center - Point(12, 7), center + Point(12, 7)}, style);
    });
}

void Legend::add_line(std::string meaning, const Style& style)
{
    add(std::move(meaning), [style](Canvas& canvas, const Point& center) {
        canvas.line({center - Point(12, 0), center + Point(12, 0)}, style);
    });
}

void Legend::add_space()
{
    if (!rows_.empty() && !rows_.back().meaning.empty()) {
        rows_.emplace_back();
    }
}

void Legend::append(const Legend& other)
{
    add_space();
    rows_.insert(rows_.end(), other.rows_.begin(), other.rows_.end());
}

Point Legend::draw(Canvas& canvas, const Point& top_left, float height) const
{
    Point size = Point::Zero();
    Point corner = Point::Zero();
    for (const Row& row : rows_) {
        if (corner.y() + row_height > height) {
            corner = {size.x(), 0};
        }
        const Point center = top_left + corner + Point(12, 9);
        if (row.symbol) {
            row.symbol(canvas, center);
        }
        if (!row.meaning.empty()) {
            canvas.text(center + Point(22, 4.5F), row.meaning, {});
            size = size.cwiseMax(corner +
                                 Point(text_width(row.meaning, Font().size) + 48, row_height));
        }
        corner.y() += row.meaning.empty() && corner.y() == 0 ? 0 : row_height;
    }
    return size;
}

void draw_rulers(Canvas& canvas, const Point& top_left, const Grid& grid)
{
    const Point size = Eigen::Vector2i(grid.columns, grid.rows).cast<float>();
    const Style thin{.stroke = ruler_colour, .width = 0.8F};
    canvas.rectangle({top_left, top_left + size}, thin);

    const double interval = round_length(80 * grid.step);
    for (const int axis : {0, 1}) {
        const double origin = grid.origin[axis];
        for (auto count = std::llround(std::ceil(origin / interval));; ++count) {
            const double metres = static_cast<double>(count) * interval;
            const auto along = static_cast<float>((metres - origin) / grid.step);
            if (along > size[axis]) {
                break;
            }
            const Point at = top_left + (axis == 0 ? Point(along, size.y()) : Point(0, along));
            canvas.line({at, at + (axis == 0 ? Point(0, 5) : Point(-5, 0))}, thin);
            canvas.text(
                at + (axis == 0 ? Point(0, 19) : Point(-9, 4)), fmt::format("{:g}", metres),
                {.size = 11, .colour = ruler_colour, .anchor = axis == 0 ? "middle" : "end"});
        }
    }

    const Point bar = top_left + Point(0, size.y() + 38);
    const auto length = static_cast<float>(interval / grid.step);
    const std::string ink = Font().colour;
    canvas.rectangle({bar, bar + Point(length, 7)}, {.fill = "#ffffff", .stroke = ink});
    canvas.rectangle({bar, bar + Point(length / 2, 7)}, {.fill = ink});
    const std::string label = fmt::format("{:g} m", interval);
    canvas.text(bar + Point(length + 8, 8), label, {});

    const std::string axes = "metres; x to the right, z down the page";
    const Font small{.size = 11, .colour = ruler_colour};
    const float start = size.x() - text_width(axes, small.size);
    if (start > length + 24 + text_width(label, Font().size)) {
        canvas.text(bar + Point(size.x(), 8), axes,
                    {.size = small.size, .colour = ruler_colour, .anchor = "end"});
    } else {
        canvas.text(bar + Point(0, 24), axes, small);
    }
}

} // namespace atrium::plan
