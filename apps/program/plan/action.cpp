#include <algorithm>
#include <map>
#include <numbers>

#include <fmt/core.h>

#include "layers.hpp"

namespace atrium::plan {
namespace {

constexpr const char* source_colour = "#d9480f";
constexpr const char* listener_colour = "#1c5fd4";
constexpr const char* change_colour = "#a22bb0";

void draw_source_symbol(Canvas& canvas, const Point& center)
{
    canvas.circle(center, 8, {.fill = "#ffffff", .stroke = source_colour, .width = 1.2F});
    canvas.circle(center, 4.5F, {.fill = source_colour});
}

void draw_minor_source_symbol(Canvas& canvas, const Point& center)
{
    canvas.circle(center, 3, {.fill = source_colour, .stroke = "#ffffff"});
}

void draw_listener_symbol(Canvas& canvas, const Point& center, const Point& facing)
{
    const Point side(-facing.y(), facing.x());
    canvas.line({center + 13 * facing, center - 8 * facing + 8 * side, center - 3 * facing,
                 center - 8 * facing - 8 * side},
                {.fill = listener_colour, .stroke = "#ffffff", .width = 1.5F});
}

void draw_hidden_source_symbol(Canvas& canvas, const Point& center)
{
    canvas.circle(center, 5, {.stroke = source_colour, .width = 1.2F, .dashes = "2 3"});
}

/// A fan as wide as its cone is where half of the loss is reached.
void draw_cone_symbol(Canvas& canvas, const Point& center, const Point& facing, float degrees,
                      float radius)
{
    constexpr int pieces = 16;
    const float half = degrees * std::numbers::pi_v<float> / 360;
    Line fan{center};
    for (int piece = 0; piece <= pieces; ++piece) {
        const Eigen::Rotation2Df turn(std::lerp(-half, half, static_cast<float>(piece) / pieces));
        fan.emplace_back(center + radius * (turn * facing));
    }
    canvas.line(fan, {.fill = source_colour, .stroke = source_colour, .opacity = 0.3F});
}

void draw_cones(Drawing& drawing, const SceneState& scene_state, const FloorPlan& floor_plan)
{
    bool any_shown = false;
    for (const PlacedSource& source : scene_state.sources) {
        const SourceSettings& settings = source.settings;
        const Point facing = from_above(settings.facing);
        if (settings.cone.inner_angle < Cone().inner_angle && facing.norm() > 0.1F &&
            !source.is_minor && is_on_storey(floor_plan, settings.position)) {
            draw_cone_symbol(drawing.canvas,
                             floor_plan.grid.to_cells(from_above(settings.position)),
                             facing.normalized(),
                             (settings.cone.inner_angle + settings.cone.outer_angle) / 2, 22);
            any_shown = true;
        }
    }
    if (any_shown) {
        drawing.legend.add("its cone", [](Canvas& canvas, const Point& center) {
            draw_cone_symbol(canvas, center - Point(7, 0), {1, 0}, 80, 14);
        });
    }
}

void draw_sources(Drawing& drawing, const SceneState& scene_state, const FloorPlan& floor_plan)
{
    std::vector<Line> tracks;
    bool any_moves = false;
    for (const PlacedSource& source : scene_state.sources) {
        Line& track = tracks.emplace_back();
        for (const Vec3& place : source.track) {
            track.push_back(floor_plan.grid.to_cells(from_above(place)));
        }
        any_moves = any_moves || track.size() > 1;
    }
    if (!tracks.empty()) {
        drawing.legend.add("source", draw_source_symbol);
    }
    if (std::ranges::any_of(scene_state.sources, &PlacedSource::is_minor)) {
        drawing.legend.add("source with no path drawn", draw_minor_source_symbol);
    }
    draw_cones(drawing, scene_state, floor_plan);
    if (any_moves) {
        const Style dotted{.stroke = source_colour, .width = 1.6F, .dashes = "1 5"};
        drawing.canvas.lines(tracks, dotted);
        drawing.legend.add_line("where it goes", dotted);
    }
    bool any_hidden = false;
    const bool crowded = tracks.size() > 20;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        const bool is_here = is_on_storey(floor_plan, scene_state.sources[i].settings.position);
        if (scene_state.sources[i].is_minor) {
            if (is_here) {
                draw_minor_source_symbol(drawing.canvas, tracks[i].front());
            }
            continue;
        }
        if (!is_here) {
            draw_hidden_source_symbol(drawing.canvas, tracks[i].front());
            drawing.labels.add(tracks[i].front(), 9, scene_state.sources[i].name,
                               {.size = 11, .colour = "#b9826b"});
            if (!std::exchange(any_hidden, true)) {
                drawing.legend.add("source above or below", draw_hidden_source_symbol);
            }
            continue;
        }
        draw_source_symbol(drawing.canvas, tracks[i].front());
        drawing.labels.keep_clear(tracks[i].front(), 8);
        drawing.labels.add(
            tracks[i].front(), 12, scene_state.sources[i].name,
            {.size = crowded ? 11.0F : 14.0F, .colour = "#a63507", .bold = !crowded});
    }
}

void draw_walk(Drawing& drawing, std::span<const scene::Pose> stops, const Grid& grid)
{
    Line path;
    for (const scene::Pose& stop : stops) {
        path.push_back(grid.to_cells(from_above(stop.position)));
    }
    const Style solid{.stroke = listener_colour, .width = 2.2F};
    drawing.canvas.line(path, solid);
    drawing.legend.add_line("their walk, with times", solid);

    constexpr float least_apart = 45;
    Point last_marked = Point::Constant(infinity);
    for (std::size_t first = 0, last = 0; first < path.size(); first = ++last) {
        while (last + 1 < path.size() && path[last + 1] == path[first]) {
            ++last;
        }
        if ((path[first] - last_marked).norm() >= least_apart) {
            last_marked = path[first];
            drawing.canvas.circle(last_marked, 3.5F,
                                  {.fill = "#ffffff", .stroke = listener_colour, .width = 1.8F});
            drawing.labels.keep_clear(last_marked, 4);
            drawing.labels.add(last_marked, first == 0 ? 15 : 8,
                               first == last
                                   ? fmt::format("{:g} s", stops[first].at)
                                   : fmt::format("{:g}–{:g} s", stops[first].at, stops[last].at),
                               {.size = 11, .colour = listener_colour});
        }
    }
    drawing.labels.keep_clear(path);
}

void draw_listener(Drawing& drawing, const SceneState& scene_state, const Grid& grid)
{
    const std::span<const scene::Pose> stops = scene_state.walk;
    drawing.legend.add("listener", [](Canvas& canvas, const Point& center) {
        draw_listener_symbol(canvas, center, {1, 0});
    });
    if (stops.size() > 1) {
        draw_walk(drawing, stops, grid);
    }
    const Point center = grid.to_cells(from_above(scene_state.listener->position));
    const Point facing = from_above(scene_state.listener->facing);
    draw_listener_symbol(drawing.canvas, center,
                         facing.isZero() ? Point(0, -1) : Point(facing.normalized()));
    drawing.labels.keep_clear(center, 11);
}

/// A ring in cells, a little larger than the object. Empty if that has no triangles.
Line footprint(const ObjectSettings& object, const Grid& grid)
{
    if (object.mesh.bounds().isEmpty()) {
        return {};
    }
    // It is drawn along the object's own x axis, which is exact for a turn about y.
    const Point along = from_above(object.rotation * Vec3::UnitX());
    const Eigen::Rotation2Df turn(std::atan2(along.y(), along.x()));
    Area area;
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 local = object.mesh.bounds().corner(static_cast<Box::CornerType>(corner));
        const Vec3 placed = object.rotation * object.scale.cwiseProduct(local) + object.position;
        area.extend(turn.inverse() * grid.to_cells(from_above(placed)));
    }
    area = {area.min() - Point::Constant(4), area.max() + Point::Constant(4)};
    Line ring;
    for (const auto corner :
         {Area::BottomLeft, Area::BottomRight, Area::TopRight, Area::TopLeft, Area::BottomLeft}) {
        ring.push_back(turn * area.corner(corner));
    }
    return ring;
}

void draw_changes(Drawing& drawing, const SceneState& scene_state, const FloorPlan& floor_plan)
{
    const Style dashed{.stroke = change_colour, .width = 1.5F, .dashes = "5 4"};
    std::map<std::string, bool> marked;
    bool any_shown = false;
    for (const scene::Event& event : scene_state.pending_events) {
        const auto* edit = std::get_if<scene::Edit>(&event.action);
        if (edit == nullptr) {
            continue;
        }
        const auto [name, verb] = scene::describe(*edit);
        if (name.empty() || std::exchange(marked[name], true)) {
            continue;
        }
        const Object* object = scene_state.world.find(name);
        const ObjectSettings placed = object == nullptr
                                          ? std::get<scene::AddObject>(*edit).settings
                                          : ObjectSettings{.mesh = object->mesh,
                                                           .position = object->position,
                                                           .rotation = object->rotation,
                                                           .scale = object->scale};
        const Line ring = footprint(placed, floor_plan.grid);
        const Vec3 middle = placed.scale.cwiseProduct(placed.mesh.bounds().center());
        if (!ring.empty() && is_on_storey(floor_plan, placed.rotation * middle + placed.position)) {
            any_shown = true;
            drawing.canvas.line(ring, dashed);
            drawing.labels.add((ring[0] + ring[2]) / 2, 16,
                               fmt::format("{} {} at {:g} s", name, verb, event.at),
                               {.colour = change_colour});
        }
    }
    if (any_shown) {
        drawing.legend.add_area("changed by the timeline", dashed);
    }
}

} // namespace

bool is_on_storey(const FloorPlan& floor_plan, const Vec3& point)
{
    constexpr float slack = 0.15F;
    const int index = floor_plan.grid.index(from_above(point));
    if (index < 0 || floor_plan.plan_height || floor_plan.cells[index].fill == Fill::nothing ||
        floor_plan.cells[index].bare) {
        return true;
    }
    const Cell& cell = floor_plan.cells[index];
    return point.y() >= cell.floor - slack && point.y() <= cell.ceiling + slack;
}

void draw_action(Drawing& drawing, const SceneState& scene_state, const FloorPlan& floor_plan)
{
    drawing.legend.add_space();
    draw_sources(drawing, scene_state, floor_plan);
    draw_changes(drawing, scene_state, floor_plan);
    if (std::ranges::any_of(scene_state.walk, [&](const scene::Pose& stop) {
            return is_on_storey(floor_plan, stop.position);
        })) {
        draw_listener(drawing, scene_state, floor_plan.grid);
    }
}

} // namespace atrium::plan
