// Terrain, as a shaded picture with contours.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "layers.hpp"

namespace atrium::plan {
namespace {

Colour tint_at(float share)
{
    const std::array<Colour, 3> tints{Colour(196, 216, 178), {232, 226, 190}, {244, 238, 232}};
    const float place = 2 * std::clamp(share, 0.0F, 1.0F);
    const int below = std::min(static_cast<int>(place), 1);
    return tints[below] + (place - static_cast<float>(below)) * (tints[below + 1] - tints[below]);
}

/// 1, 2 or 5 times a power of ten, such that there are at most twenty.
float contour_interval(float range)
{
    const float power = std::pow(10.0F, std::floor(std::log10(range / 20)));
    for (const float factor : {1.0F, 2.0F, 5.0F}) {
        if (range <= 20 * factor * power) {
            return factor * power;
        }
    }
    return 10 * power;
}

/// The rise in metres from one cell to the next, along x and along z.
Point rise_at(const FloorPlan& floor_plan, int cell)
{
    const std::array<int, 4> around = floor_plan.grid.neighbours(cell);
    Point rise;
    for (const int axis : {0, 1}) {
        const auto or_self = [&](int other) {
            return other >= 0 && floor_plan.cells[other].bare ? other : cell;
        };
        const int after = or_self(around[axis]);
        const int before = or_self(around[axis + 2]);
        rise[axis] = (floor_plan.cells[after].floor - floor_plan.cells[before].floor) /
                     (after != cell && before != cell ? 2 : 1);
    }
    return rise;
}

} // namespace

void draw_relief(Drawing& drawing, const FloorPlan& floor_plan)
{
    Eigen::AlignedBox1f heights;
    for (const Cell& cell : floor_plan.cells) {
        if (cell.bare) {
            heights.extend(Eigen::Vector<float, 1>(cell.floor));
        }
    }
    if (heights.isEmpty()) {
        return;
    }
    const float low = heights.min()[0];
    const float range = std::max(heights.sizes()[0], 1.0F);
    const float interval = contour_interval(range);
    const Colour contour(120, 96, 64);
    const Vec3 light = Vec3(-1, 1.6F, -1).normalized();
    std::vector<Pixel> pixels(floor_plan.cells.size(), Pixel::Zero());
    for (int index = 0; index < floor_plan.grid.size(); ++index) {
        if (const Cell& cell = floor_plan.cells[index]; cell.bare) {
            const Point rise = rise_at(floor_plan, index);
            const Vec3 normal = Vec3(-rise.x(), floor_plan.grid.step, -rise.y()).normalized();
            const Colour shaded = tint_at((cell.floor - low) / range) *
                                  (0.62F + 0.38F * normal.dot(light) / light.y());
            const float cells_off = std::abs(std::remainder(cell.floor, interval)) / rise.norm();
            const float ink = cells_off < 0.8F ? 0.45F * (1 - cells_off / 0.8F) : 0;
            pixels[index] << (shaded + ink * (contour - shaded)).min(255), 1;
        }
    }
    drawing.canvas.picture(pixels, floor_plan.grid.columns, 1);

    drawing.legend.add_space();
    if (heights.sizes()[0] >= 1) {
        drawing.legend.add_area(fmt::format("terrain at y = {:.0f} m", heights.max()[0]),
                                {.fill = css(tint_at(1))});
    }
    drawing.legend.add_area(fmt::format("terrain at y = {:.0f} m", low + 0.0F),
                            {.fill = css(tint_at(0))});
    if (heights.sizes()[0] >= interval) {
        drawing.legend.add_line(fmt::format("a contour each {:g} m", interval),
                                {.stroke = css(contour)});
    }
}

} // namespace atrium::plan
