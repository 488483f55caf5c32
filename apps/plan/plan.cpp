#include <plan/plan.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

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

/// One picture on the page.
struct View {
    std::optional<Vec3> viewpoint{};
    std::string caption{};
};

/// Off the plan, since under the open sky a point would choose the ground.
Vec3 anywhere_at(float height)
{
    return {-infinity, height, -infinity};
}

std::vector<View> choose_views(const Site& site, const scene::Scene& scene,
                               const PlanOptions& options)
{
    constexpr int most_storeys = 64;
    const std::vector<float> floors = site.storeys();
    const int count = static_cast<int>(floors.size());
    if (const auto level = site.plan_height()) {
        if (options.height || options.storey > 1) {
            throw Error(fmt::format("the rooms are those of a plan at y = {:g} m; to see another "
                                    "storey, set their structure's plan_height",
                                    *level));
        }
        return {{.caption = fmt::format("the plan at y = {:g} m", *level)}};
    }
    if (!options.storey) {
        const std::span<const scene::Pose> stops = scene.listener.stops();
        View view{.caption = count > 1 ? fmt::format("one of {} storeys", count) : ""};
        if (options.height) {
            view.viewpoint = anywhere_at(*options.height);
        } else if (!stops.empty()) {
            view.viewpoint = stops.front().position;
        }
        return {view};
    }
    if (*options.storey > count) {
        throw Error(fmt::format("there is no storey {}; the scene has {}", *options.storey, count));
    }
    if (*options.storey == all_storeys && count > most_storeys) {
        throw Error(fmt::format("{} storeys are too many for one picture, which holds {}; draw "
                                "them one at a time",
                                count, most_storeys));
    }
    if (count == 1) {
        return {View()};
    }
    std::vector<View> views;
    for (int storey = 1; storey <= count; ++storey) {
        if (*options.storey == all_storeys || *options.storey == storey) {
            const float floor = floors[storey - 1];
            // Adding 0 keeps "-0.0" out.
            views.push_back({anywhere_at(floor + cut_above_floor),
                             fmt::format("storey {} of {}, floor at y = {:.1f} m", storey, count,
                                         std::round(10 * floor) / 10 + 0.0F)});
        }
    }
    return views;
}

/// With its rulers and legend. Returns its size.
Point draw_storey(Canvas canvas, scene::Stage& stage, const Survey& storey,
                  const RoomColours& colours, const std::string& caption)
{
    World& world = stage.world();
    const Point corner(64, caption.empty() ? 8 : 32);
    const Point size = Eigen::Vector2i(storey.grid.columns, storey.grid.rows).cast<float>();
    canvas.text(corner - Point(0, 12), caption, {.size = 15});
    Sheet sheet{canvas.viewport({corner, corner + size}), Labels(storey)};
    draw_floors(sheet, storey, colours);
    draw_walls(sheet, world.snapshot().frame(), storey);
    draw_openings(sheet, find_openings(world, storey), storey.grid);
    draw_action(sheet, world, stage.scene(), storey);
    sheet.labels.draw(sheet.canvas);
    draw_rulers(canvas, corner, storey.grid);

    sheet.legend.append(sheet.rooms);
    const Point legend = sheet.legend.draw(canvas, corner + Point(size.x() + 24, 0),
                                           std::max(size.y() + 50, 560.0F));
    return corner + Point(size.x() + 24 + legend.x(), std::max(size.y() + 68, legend.y() + 16));
}

} // namespace

std::string draw_plan(scene::Stage& stage, const PlanOptions& options)
{
    const Grid grid = grid_over(options.area ? *options.area : area_of_interest(stage));
    Site site(stage.world(), grid, [&](double share) { options.progress(share / 2); });
    const std::vector<View> views = choose_views(site, stage.scene(), options);
    RoomColours colours(stage.world());

    Page paper;
    Canvas page = paper.canvas();
    page.text({64, 42}, options.title, {.size = 21, .bold = true});
    // So that the page is about the shape of a screen.
    const double shape = (grid.rows + 100.0) / (grid.columns + 300.0);
    const auto abreast =
        static_cast<std::size_t>(std::max(1.0, std::round(std::sqrt(1.6 * shape * views.size()))));
    Point corner(0, 52);
    Point size = corner;
    for (std::size_t i = 0; i < views.size(); ++i) {
        const Survey storey = site.survey(views[i].viewpoint, [&](double share) {
            options.progress((1 + (i + share) / views.size()) / 2);
        });
        colours.add(storey);
        if (i % abreast == 0) {
            corner = {0, size.y()};
        }
        const Point end =
            corner + draw_storey(page.moved(corner), stage, storey, colours, views[i].caption);
        size = size.cwiseMax(end);
        corner.x() = end.x();
    }
    return paper.finish(size.array().ceil());
}

} // namespace atrium::plan
