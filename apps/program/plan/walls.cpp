#include "layers.hpp"
#include "material_look.hpp"
#include "outlines.hpp"

namespace atrium::plan {

void draw_walls(Drawing& drawing, const Frame& frame, const FloorPlan& floor_plan,
                const Section& section)
{
    constexpr const char* wall_colour = "#343a46";
    enum Kind : std::uint8_t { none, wall, wood, glass, prop };
    const std::map<int, std::pair<const char*, Style>> kinds{
        {wall, {"wall", {.fill = wall_colour, .stroke = wall_colour}}},
        {wood, {"wood or metal", {.fill = "#6f5238", .stroke = "#6f5238"}}},
        {glass, {"glass", {.fill = "#4db5e8", .stroke = "#4db5e8", .width = 2}}},
        {prop, {"prop", {.fill = "#f6f1e7", .stroke = "#8a8272"}}}};
    std::vector<int> by_material;
    for (const std::string& name : frame.resource_names(material_resource)) {
        const Appearance look = appearance_of(name);
        const Kind opaque = look == Appearance::joinery ? wood : wall;
        by_material.push_back(look == Appearance::glass ? glass : opaque);
    }
    std::vector<int> labels;
    for (const Cell& cell : floor_plan.cells) {
        const Kind open = cell.under_prop ? prop : none;
        labels.push_back(cell.fill == Fill::wall ? by_material[cell.material] : open);
    }

    const auto draw_lines = [&](const char* meaning, const std::vector<Line>& lines,
                                const Style& style, bool explain) {
        drawing.canvas.lines(lines, style);
        if (explain && !lines.empty()) {
            drawing.legend.add_line(meaning, style);
        }
    };
    const auto filled = outlines(floor_plan.grid, labels);
    drawing.legend.add_space();
    draw_lines("step or ledge", section.steps, {.stroke = "#5d6779", .width = 0.7F}, true);
    draw_lines("air object", section.borders, {.stroke = "#1f9e89", .dashes = "4 4"}, true);
    draw_lines("wall", section.walls, {.stroke = wall_colour, .width = 2.2F},
               !filled.contains(wall));
    for (const auto& [kind, rings] : filled) {
        drawing.canvas.lines(rings, kinds.at(kind).second);
        drawing.legend.add_area(kinds.at(kind).first, kinds.at(kind).second);
    }
}

} // namespace atrium::plan
