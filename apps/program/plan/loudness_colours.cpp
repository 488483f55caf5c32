#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <plan/loudness.hpp>

#include "layers.hpp"
#include "outlines.hpp"

namespace atrium::plan {
namespace {

constexpr float db_per_tone = 3;
/// Numbered from 1, the loudest. One more stands for all that is fainter.
constexpr int tone_count = static_cast<int>(loudness_range_db / db_per_tone);

/// Louder is darker, so that the order survives colour blindness and grey print.
std::string tone_colour(int tone)
{
    static const std::array<Colour, 8> ramp{{{88, 28, 120},
                                             {156, 48, 134},
                                             {211, 78, 114},
                                             {241, 126, 92},
                                             {250, 176, 92},
                                             {240, 218, 118},
                                             {210, 236, 176},
                                             {214, 240, 238}}};
    if (tone > tone_count) {
        return "#e6e8ec";
    }
    const float along = static_cast<float>(tone - 1) * (ramp.size() - 1) / (tone_count - 1);
    const auto stop = std::min(static_cast<std::size_t>(along), ramp.size() - 2);
    return css(ramp[stop] + (along - static_cast<float>(stop)) * (ramp[stop + 1] - ramp[stop]));
}

/// A bar with two tones to a row of the legend, whose figure stands at the border between them.
void explain_tones(Legend& legend, float top_db)
{
    for (int above = 0; above <= tone_count; above += 2) {
        const float level = top_db - db_per_tone * static_cast<float>(above);
        legend.add(signed_decibels(level), [above](Canvas& canvas, const Point& center) {
            const Point half(12, Legend::row_height / 2);
            const auto fill = [&](int tone, const Area& area) {
                canvas.rectangle(area, {.fill = tone_colour(tone), .stroke = tone_colour(tone)});
            };
            if (above > 0) {
                fill(above, {center - half, center + Point(half.x(), 0)});
            }
            fill(above + 1, {center - Point(half.x(), 0), center + half});
            canvas.line({center + Point(half.x(), 0), center + Point(half.x() + 5, 0)},
                        {.stroke = Font().colour});
        });
    }
    legend.add_space();
}

} // namespace

std::string signed_decibels(float level)
{
    const auto whole = std::lround(level);
    const char* plus = whole > 0 ? "+" : "";
    return fmt::format("{}{} dB", whole < 0 ? "−" : plus, std::abs(whole));
}

void draw_loudness(Drawing& drawing, Acoustics& acoustics, const PlacedSource& source,
                   const FloorPlan& floor_plan, const Section& section,
                   const std::function<void(double)>& progress)
{
    const float top_db = 2 * db_per_tone * std::ceil(source.settings.gain_db / (2 * db_per_tone));
    const std::vector<float> levels =
        loudness(acoustics, source.settings, floor_plan, section.walls, progress);
    std::vector<int> tones(levels.size());
    std::ranges::transform(levels, tones.begin(), [&](float level) {
        const float below = std::clamp<float>((top_db - level) / db_per_tone, 0, tone_count);
        return std::isnan(level) ? 0 : 1 + static_cast<int>(below);
    });
    for (const auto& [tone, rings] : outlines(floor_plan.grid, tones)) {
        // The stroke closes the seams between neighbours.
        drawing.canvas.lines(rings,
                             {.fill = tone_colour(tone), .stroke = tone_colour(tone), .width = 2});
    }
    if (std::ranges::max(tones) == 0) {
        drawing.legend.add("there is no floor to paint", {});
    } else {
        explain_tones(drawing.legend, top_db);
    }
}

} // namespace atrium::plan
