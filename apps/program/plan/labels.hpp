#pragma once

#include <string>
#include <vector>

#include "canvas.hpp"

namespace atrium::plan {

/// Places each label beside its point, as clear of the symbols, walls and earlier labels as can be.
class Labels {
public:
    explicit Labels(const FloorPlan& floor_plan);

    void keep_clear(const Point& center, float radius);
    void keep_clear(const Line& path);
    /// `gap` is the room that the point's symbol needs. With 0, the label may lie on the point.
    void add(const Point& at, float gap, std::string text, Font font);
    void draw(Canvas& canvas);

private:
    struct Label {
        Point at;
        float gap;
        std::string text;
        Font font;
    };

    [[nodiscard]] Area best_place(const Label& label) const;

    [[nodiscard]] float wall_under(const Area& place) const;

    const FloorPlan* floor_plan_;
    Area page_;
    std::vector<Area> taken_;
    std::vector<Label> labels_;
};

} // namespace atrium::plan
