#pragma once

#include <functional>
#include <string>
#include <vector>

#include "canvas.hpp"

namespace atrium::plan {

/// Explains what has been drawn, and nothing else.
class Legend {
public:
    using Symbol = std::function<void(Canvas&, const Point& center)>;

    static constexpr float row_height = 23;

    void add(std::string meaning, Symbol symbol);
    void add_area(std::string meaning, const Style& style);
    void add_line(std::string meaning, const Style& style);
    /// Leaves a row empty, unless it would be the first.
    void add_space();

    void append(const Legend& other);

    /// In as many columns as it takes to keep within `height`. Returns its size.
    Point draw(Canvas& canvas, const Point& top_left, float height) const;

private:
    struct Row {
        std::string meaning;
        Symbol symbol;
    };

    std::vector<Row> rows_;
};

/// Frames the plan, which lies at `top_left`, with coordinates on two sides and a scale below.
void draw_rulers(Canvas& canvas, const Point& top_left, const Grid& grid);

} // namespace atrium::plan
