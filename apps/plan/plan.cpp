#include <plan/plan.hpp>

#include <algorithm>
#include <cmath>

#include "layers.hpp"

namespace atrium::plan {
namespace {

/// Along the plan's longer side. Each is one unit of the picture.
constexpr float most_cells = 960;

Area area_of(const Box& box)
{
    return box.isEmpty() ? Area() : Area(from_above(box.min()), from_above(box.max()));
}

/// Terrain, or a flat box or sheet.
bool could_be_ground(const Object& object)
{
    return object.role == Role::terrain ||
           (object.mesh.triangle_count() <= 12 && !object.mesh.faces_inward() &&
            10 * object.bounds.sizes().y() < area_of(object.bounds).sizes().minCoeff());
}

Area area_of_interest(scene::Stage& stage)
{
    Area ground;
    Area rest;
    stage.world().snapshot().frame().for_each_object([&](const Object& object) {
        (could_be_ground(object) ? ground : rest).extend(area_of(object.bounds));
    });
    const bool only_ground = rest.isEmpty();
    for (const scene::Source& source : stage.scene().sources) {
        rest.extend(from_above(source_position(stage.world(), source)));
    }
    for (const scene::Event& event : stage.scene().timeline) {
        if (const auto* update = std::get_if<scene::UpdateSource>(&event.action);
            update != nullptr && update->position) {
            rest.extend(from_above(*update->position));
        }
    }
    for (const scene::Pose& stop : stage.scene().listener.stops()) {
        rest.extend(from_above(stop.position));
    }
    if (only_ground || ground.sizes().maxCoeff() < 3 * rest.sizes().maxCoeff()) {
        rest.extend(ground);
    }
    if (rest.isEmpty()) {
        rest.extend(Point::Zero());
    }
    const float longest = rest.sizes().maxCoeff();
    const float margin = longest > 0 ? 0.04F * longest : 5;
    // A long, thin scene still leaves room for labels.
    const Point half = (rest.sizes() / 2).cwiseMax(longest / 8) + Point::Constant(margin);
    return {rest.center() - half, rest.center() + half};
}

Grid grid_over(const Area& area)
{
    const float step = std::max(area.sizes().maxCoeff() / most_cells, 1e-5F);
    const Eigen::Array2i cells = (area.sizes() / step).array().round().max(1.0F).cast<int>();
    return {area.min(), step, cells.x(), cells.y()};
}

std::optional<Vec3> viewpoint_of(const scene::Scene& scene, std::optional<float> height)
{
    const std::span<const scene::Pose> stops = scene.listener.stops();
    if (height) {
        // Off the plan, since the listener may be under the open sky at that height.
        return Vec3(-infinity, *height, -infinity);
    }
    return stops.empty() ? std::nullopt : std::optional(stops.front().position);
}

} // namespace

std::string draw_plan(scene::Stage& stage, const PlanOptions& options)
{
    World& world = stage.world();
    const Grid grid = grid_over(options.area ? *options.area : area_of_interest(stage));
    const Survey storey =
        survey(world, grid, viewpoint_of(stage.scene(), options.height), options.progress);

    Page paper;
    Canvas page = paper.canvas();
    const Point corner(64, 60);
    const Point size = Eigen::Vector2i(grid.columns, grid.rows).cast<float>();
    page.text(corner - Point(0, 18), options.title, {.size = 21, .bold = true});
    Sheet sheet{page.viewport({corner, corner + size}), Labels(storey), {}};
    draw_building(sheet, world.snapshot().frame(), storey);
    draw_action(sheet, world, stage.scene(), grid);
    sheet.labels.draw(sheet.canvas);
    draw_rulers(page, corner, grid);
    sheet.legend.draw(page, corner + Point(size.x() + 24, 0));

    const float width = corner.x() + size.x() + 24 + Legend::width;
    const float height = corner.y() + std::max(size.y() + 68, sheet.legend.height() + 16);
    return paper.finish({width, height});
}

} // namespace atrium::plan
