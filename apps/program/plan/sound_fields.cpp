// Painted fields, and the emitters that stand for them.

#include <cmath>

#include <atrium/ambience.hpp>

#include "layers.hpp"

namespace atrium::plan {
namespace {

/// Water, wood and fire come first.
Colour field_colour(std::size_t index)
{
    const std::array<Colour, 6> colours{Colour(0, 114, 178), {0, 128, 70},  {213, 94, 0},
                                        {150, 70, 170},      {170, 140, 0}, {0, 150, 160}};
    return colours[index % colours.size()];
}

void draw_paint(Canvas& canvas, Ambience& ambience, std::string_view name, const Colour& colour,
                const Grid& grid)
{
    constexpr int cells_a_pixel = 2;
    const int columns = (grid.columns + 1) / cells_a_pixel;
    const int rows = (grid.rows + 1) / cells_a_pixel;
    const float side = grid.step * cells_a_pixel;
    std::vector<Pixel> pixels;
    pixels.reserve(static_cast<std::size_t>(columns) * rows);
    for (int i = 0; i < columns * rows; ++i) {
        const Point corner =
            grid.origin + side * Eigen::Vector2i(i % columns, i / columns).cast<float>();
        const float strength =
            ambience.painted(name, {corner, corner.array() + side}) / (side * side);
        // By its amplitude, so that a faint or narrow one still shows.
        pixels.emplace_back(colour[0], colour[1], colour[2],
                            0.6F * std::sqrt(std::min(strength, 1.0F)));
    }
    canvas.picture(pixels, columns, cells_a_pixel);
}

void draw_emitter_symbol(Canvas& canvas, const Point& center, float radius,
                         const std::string& colour)
{
    canvas.circle(center, radius, {.fill = "#ffffff", .stroke = colour, .width = 1.6F});
    canvas.circle(center, radius / 2, {.fill = colour});
}

/// Each is as large as its share of what is heard of its field.
void draw_emitters(Drawing& drawing, std::span<const Emitter> emitters, const Point& ear,
                   const std::string& colour, const Grid& grid)
{
    const auto energy_of = [](const Emitter& emitter) {
        return std::pow(10.0F, (emitter.level_db - emitter.loss_db[1]) / 10);
    };
    float total = 0;
    for (const Emitter& emitter : emitters) {
        total += energy_of(emitter);
    }
    for (const Emitter& emitter : emitters) {
        const Point at = grid.to_cells(from_above(emitter.position));
        const float share = energy_of(emitter) / total;
        const bool muffled = emitter.loss_db[1] >= 6;
        drawing.canvas.line(
            {ear, at},
            {.stroke = colour, .width = 0.6F + 2 * share, .dashes = muffled ? "3 4" : ""});
        draw_emitter_symbol(drawing.canvas, at, 3 + 7 * std::sqrt(share), colour);
        drawing.labels.keep_clear(at, 6);
    }
    if (!emitters.empty()) {
        const Emitter& loudest = *std::ranges::max_element(emitters, {}, energy_of);
        drawing.labels.add(grid.to_cells(from_above(loudest.position)), 13,
                           std::string(loudest.field) + ", " +
                               signed_decibels(10 * std::log10(total)),
                           {.colour = colour, .bold = true});
    }
}

} // namespace

void draw_fields(Drawing& drawing, const SceneState& scene_state, const Grid& grid)
{
    if (scene_state.fields.empty()) {
        return;
    }
    auto ambience = scene_state.world.query<Ambience>();
    drawing.legend.add_space();
    for (std::size_t i = 0; i < scene_state.fields.size(); ++i) {
        draw_paint(drawing.canvas, ambience, scene_state.fields[i].name, field_colour(i), grid);
        drawing.legend.add_area(scene_state.fields[i].name,
                                {.fill = css(field_colour(i)), .opacity = 0.6F});
    }
}

void draw_emitters(Drawing& drawing, const SceneState& scene_state, const Grid& grid)
{
    if (!scene_state.listener || scene_state.fields.empty()) {
        return;
    }
    auto ambience = scene_state.world.query<Ambience>();
    const Vec3& ear = scene_state.listener->position;
    for (std::size_t i = 0; i < scene_state.fields.size(); ++i) {
        const auto found = ambience.emitters({ear}, scene_state.fields[i].name);
        std::vector<Emitter> emitters(found.begin(), found.end());
        for (Emitter& emitter : emitters) {
            emitter.level_db += scene_state.fields[i].gain_db;
        }
        draw_emitters(drawing, emitters, grid.to_cells(from_above(ear)),
                      css(field_colour(i) * 0.75F), grid);
    }
    drawing.legend.add_space();
    drawing.legend.add("emitter, larger if louder", [](Canvas& canvas, const Point& center) {
        draw_emitter_symbol(canvas, center, 6, "#444444");
    });
    drawing.legend.add_line("muffled by the terrain", {.stroke = "#444444", .dashes = "3 4"});
}

} // namespace atrium::plan
