// Draws a scene from above as an SVG floor plan, for `atrium map`. It finds floors, walls and doors
// from the geometry alone. It runs on the world's writer.
//
// 1. columns.cpp casts a vertical line through each cell of a grid, and lists its solid and open
//    spans.
// 2. patches.cpp joins the open spans into patches of floor, and groups those into storeys.
// 3. floor_plan.cpp decides, for one storey, what each cell shows: floor, wall or nothing, and
// which
//    room.
// 4. section.cpp finds the exact lines of the walls, and openings.cpp the doors and windows.
// 5. The functions of layers.hpp draw all that, with the sources and their paths, on a Canvas.
//    png.cpp turns the SVG into PNG.

#include <plan/plan.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "layers.hpp"
#include "sound_paths.hpp"

namespace atrium::plan {
namespace {

/// The cells along the plan's longer side. Each cell is one unit of the picture.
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

/// Extends an area by the faces of an object that stand up from the ground, since one mesh may hold
/// both a town and the land round it. The rim of a slab is steep, but long and low.
void extend_by_upright_faces(Area& area, const Object& object)
{
    constexpr float wall_height = 2;
    for (const auto& part : object.mesh.parts()) {
        for (std::uint32_t triangle = 0; triangle < part->triangles.size(); ++triangle) {
            const auto corners = part->corners(triangle);
            const Vec3 a = object.to_world(corners[0]);
            const Vec3 b = object.to_world(corners[1]);
            const Vec3 c = object.to_world(corners[2]);
            const Box box(a.cwiseMin(b).cwiseMin(c), a.cwiseMax(b).cwiseMax(c));
            const Vec3 normal = (b - a).cross(c - a);
            if (2 * std::abs(normal.y()) < normal.norm() &&
                box.sizes().y() >= std::min(wall_height, area_of(box).sizes().norm() / 10)) {
                area.extend(area_of(box));
            }
        }
    }
}

Area area_of_interest(const SceneState& scene_state)
{
    Area ground;
    Area rest;
    const Snapshot latest = scene_state.world.snapshot();
    latest.frame().for_each_object([&](const Object& object) {
        ground.extend(area_of(object.bounds));
        if (!could_be_ground(object) && !rest.contains(area_of(object.bounds))) {
            extend_by_upright_faces(rest, object);
        }
    });
    const bool only_ground = rest.isEmpty();
    for (const PlacedField& field : scene_state.fields) {
        rest.extend(field.area);
    }
    for (const PlacedSource& source : scene_state.sources) {
        for (const Vec3& place : source.track) {
            rest.extend(from_above(place));
        }
    }
    for (const scene::Pose& stop : scene_state.walk) {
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

/// A viewpoint that gives only a height. It lies off the plan, since a point under the open sky
/// would choose the ground.
Vec3 anywhere_at(float height)
{
    return {-infinity, height, -infinity};
}

std::vector<View> choose_views(const PlanBuilder& builder, const SceneState& scene_state,
                               const PlanOptions& options)
{
    constexpr int most_storeys = 64;
    const std::vector<float> floors = builder.storeys();
    const int count = static_cast<int>(floors.size());
    if (const auto level = builder.plan_height()) {
        if (options.height || options.storey > 1) {
            throw Error(fmt::format("the rooms are those of a plan at y = {:g} m; to see another "
                                    "storey, set their structure's plan_height",
                                    *level));
        }
        return {{.caption = fmt::format("the plan at y = {:g} m", *level)}};
    }
    if (!options.storey) {
        View view{.caption = count > 1 ? fmt::format("one of {} storeys", count) : ""};
        if (options.height) {
            view.viewpoint = anywhere_at(*options.height);
        } else if (options.loudness_of) {
            view.viewpoint = scene_state.sources.front().settings.position;
        } else if (scene_state.listener) {
            view.viewpoint = scene_state.listener->position;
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

std::string caption_of(const View& view, const PlanOptions& options)
{
    std::vector<std::string> parts;
    if (options.loudness_of) {
        parts.push_back(fmt::format("how loud “{}” is at 1 kHz, at ear height and without reverb",
                                    *options.loudness_of));
    }
    if (options.seconds) {
        parts.push_back(fmt::format("at {:g} s", *options.seconds));
    }
    if (!view.caption.empty()) {
        parts.push_back(view.caption);
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

/// What is drawn on every storey.
struct Content {
    SceneState scene_state;
    SoundPaths paths{};
    /// If the floor shows how loud the first source is.
    std::optional<Acoustics> loudness{};
};

Content content_of(scene::SceneWorld& scene_world, const PlanOptions& options)
{
    World& world = scene_world.world();
    Content content{scene_state_at(scene_world, options.seconds)};
    SceneState& scene_state = content.scene_state;
    if (options.loudness_of) {
        std::vector<std::string> shown = options.paths_of.value_or(std::vector<std::string>());
        shown.insert(shown.begin(), *options.loudness_of);
        scene_state.sources = scene_state.sources_named(shown);
        content.loudness = settled_acoustics(world);
    }
    if (options.paths_of) {
        if (!options.paths_of->empty() && !scene_state.listener) {
            throw Error("the scene has no `listener` to draw paths to");
        }
        content.paths =
            SoundPaths::of_all(scene_state, scene_state.sources_named(*options.paths_of));
    } else {
        content.paths = SoundPaths::of_loudest(scene_state);
    }
    content.paths.thin_out(scene_state.sources);
    return content;
}

/// Draws one storey with its rulers and legend, and returns their size.
Point draw_storey(Canvas canvas, Content& content, const FloorPlan& storey,
                  const RoomColours& colours, const std::string& caption,
                  const std::function<void(double)>& progress)
{
    World& world = content.scene_state.world;
    const Snapshot snapshot = world.snapshot();
    const Section section = cut_section(snapshot.frame(), storey);
    const Point corner(64, caption.empty() ? 8 : 32);
    const Point size = Eigen::Vector2i(storey.grid.columns, storey.grid.rows).cast<float>();
    canvas.text(corner - Point(0, 12), caption, {.size = 15});
    Drawing drawing{canvas.viewport({corner, corner + size}), Labels(storey)};
    if (content.loudness) {
        draw_loudness(drawing, *content.loudness, content.scene_state.sources.front(), storey,
                      section, progress);
    } else {
        draw_relief(drawing, storey);
        draw_floors(drawing, storey, colours);
        draw_fields(drawing, content.scene_state, storey.grid);
    }
    draw_walls(drawing, snapshot.frame(), storey, section);
    draw_openings(drawing, find_openings(world, storey), storey.grid);
    content.paths.draw(drawing, storey);
    if (!content.loudness) {
        draw_emitters(drawing, content.scene_state, storey.grid);
    }
    draw_action(drawing, content.scene_state, storey);
    content.paths.label(drawing, storey);
    drawing.labels.draw(drawing.canvas);
    draw_rulers(canvas, corner, storey.grid);

    drawing.legend.append(drawing.rooms);
    const Point legend = drawing.legend.draw(canvas, corner + Point(size.x() + 24, 0),
                                             std::max(size.y() + 50, 760.0F));
    return corner + Point(size.x() + 24 + legend.x(), std::max(size.y() + 68, legend.y() + 16));
}

} // namespace

std::string draw_plan(scene::SceneWorld& scene_world, const PlanOptions& options)
{
    Content content = content_of(scene_world, options);
    const Grid grid =
        grid_over(options.area ? *options.area : area_of_interest(content.scene_state));
    PlanBuilder builder(scene_world.world(), grid,
                        [&](double share) { options.progress(share / 3); });
    const std::vector<View> views = choose_views(builder, content.scene_state, options);
    RoomColours colours(scene_world.world());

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
        // A storey is sampled, and then perhaps painted.
        const auto progress_of = [&](int half) {
            return [&, half](double share) {
                options.progress((1 + (2 * i + half + share) / views.size()) / 3);
            };
        };
        const FloorPlan storey = builder.build_plan(views[i].viewpoint, progress_of(0));
        colours.add(storey);
        if (i % abreast == 0) {
            corner = {0, size.y()};
        }
        const Point end = corner + draw_storey(page.moved(corner), content, storey, colours,
                                               caption_of(views[i], options), progress_of(1));
        size = size.cwiseMax(end);
        corner.x() = end.x();
    }
    return paper.finish(size.array().ceil());
}

} // namespace atrium::plan
