#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "layers.hpp"

namespace atrium::plan {
namespace {

constexpr const char* source_colour = "#d9480f";
constexpr const char* listener_colour = "#1c5fd4";
constexpr const char* change_colour = "#a22bb0";

/// False for what a floor or a ceiling hides from this storey.
bool is_on_storey(const Survey& survey, const Vec3& point)
{
    constexpr float slack = 0.15F;
    const int index = survey.grid.index(from_above(point));
    if (index < 0 || survey.plan_height || survey.cells[index].fill == Fill::nothing) {
        return true;
    }
    const Cell& cell = survey.cells[index];
    return point.y() >= cell.floor - slack && point.y() <= cell.ceiling + slack;
}

void draw_source_symbol(Canvas& canvas, const Point& center)
{
    canvas.circle(center, 8, {.fill = "#ffffff", .stroke = source_colour, .width = 1.2F});
    canvas.circle(center, 4.5F, {.fill = source_colour});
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

void draw_sources(Sheet& sheet, const World& world, const scene::Scene& scene, const Survey& survey)
{
    const Grid& grid = survey.grid;
    std::vector<Line> tracks;
    tracks.reserve(scene.sources.size());
    for (const scene::Source& source : scene.sources) {
        tracks.push_back({grid.to_cells(from_above(source_position(world, source)))});
    }
    bool any_moves = false;
    for (const scene::Event& event : scene.timeline) {
        if (const auto* update = std::get_if<scene::UpdateSource>(&event.action);
            update != nullptr && update->position) {
            tracks[update->source].push_back(grid.to_cells(from_above(*update->position)));
            any_moves = true;
        }
    }
    if (!tracks.empty()) {
        sheet.legend.add("source", draw_source_symbol);
    }
    if (any_moves) {
        const Style dotted{.stroke = source_colour, .width = 1.6F, .dashes = "1 5"};
        sheet.canvas.lines(tracks, dotted);
        sheet.legend.add_line("its path", dotted);
    }
    bool any_hidden = false;
    const bool crowded = tracks.size() > 20;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        if (!is_on_storey(survey, source_position(world, scene.sources[i]))) {
            draw_hidden_source_symbol(sheet.canvas, tracks[i].front());
            sheet.labels.add(tracks[i].front(), 9, scene.sources[i].name,
                             {.size = 11, .colour = "#b9826b"});
            if (!std::exchange(any_hidden, true)) {
                sheet.legend.add("source above or below", draw_hidden_source_symbol);
            }
            continue;
        }
        draw_source_symbol(sheet.canvas, tracks[i].front());
        sheet.labels.keep_clear(tracks[i].front(), 8);
        sheet.labels.add(tracks[i].front(), 12, scene.sources[i].name,
                         {.size = crowded ? 11.0F : 14.0F, .colour = "#a63507", .bold = !crowded});
    }
}

void draw_walk(Sheet& sheet, std::span<const scene::Pose> stops, const Grid& grid)
{
    Line path;
    for (const scene::Pose& stop : stops) {
        path.push_back(grid.to_cells(from_above(stop.position)));
    }
    const Style solid{.stroke = listener_colour, .width = 2.2F};
    sheet.canvas.line(path, solid);
    sheet.legend.add_line("their walk, with times", solid);

    constexpr float least_apart = 45;
    Point last_marked = Point::Constant(infinity);
    for (std::size_t first = 0, last = 0; first < path.size(); first = ++last) {
        while (last + 1 < path.size() && path[last + 1] == path[first]) {
            ++last;
        }
        if ((path[first] - last_marked).norm() >= least_apart) {
            last_marked = path[first];
            sheet.canvas.circle(last_marked, 3.5F,
                                {.fill = "#ffffff", .stroke = listener_colour, .width = 1.8F});
            sheet.labels.keep_clear(last_marked, 4);
            sheet.labels.add(last_marked, first == 0 ? 15 : 8,
                             first == last
                                 ? fmt::format("{:g} s", stops[first].at)
                                 : fmt::format("{:g}–{:g} s", stops[first].at, stops[last].at),
                             {.size = 11, .colour = listener_colour});
        }
    }
    for (std::size_t i = 1; i < path.size(); ++i) {
        const int marks = static_cast<int>(std::min((path[i] - path[i - 1]).norm() / 12, 200.0F));
        for (int mark = 1; mark < marks; ++mark) {
            const float share = static_cast<float>(mark) / static_cast<float>(marks);
            sheet.labels.keep_clear(path[i - 1] + share * (path[i] - path[i - 1]), 1.5F);
        }
    }
}

void draw_listener(Sheet& sheet, std::span<const scene::Pose> stops, const Grid& grid)
{
    sheet.legend.add("listener", [](Canvas& canvas, const Point& center) {
        draw_listener_symbol(canvas, center, {1, 0});
    });
    if (stops.size() > 1) {
        draw_walk(sheet, stops, grid);
    }
    const Point center = grid.to_cells(from_above(stops.front().position));
    const Point facing = from_above(stops.front().facing);
    draw_listener_symbol(sheet.canvas, center,
                         facing.isZero() ? Point(0, -1) : Point(facing.normalized()));
    sheet.labels.keep_clear(center, 11);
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

void draw_changes(Sheet& sheet, const World& world, const scene::Scene& scene, const Survey& survey)
{
    const Style dashed{.stroke = change_colour, .width = 1.5F, .dashes = "5 4"};
    std::map<std::string, bool> marked;
    bool any_shown = false;
    for (const scene::Event& event : scene.timeline) {
        const auto* edit = std::get_if<scene::Edit>(&event.action);
        if (edit == nullptr) {
            continue;
        }
        const auto [name, verb] = scene::describe(*edit);
        if (name.empty() || std::exchange(marked[name], true)) {
            continue;
        }
        const Object* object = world.find(name);
        const ObjectSettings placed = object == nullptr
                                          ? std::get<scene::AddObject>(*edit).settings
                                          : ObjectSettings{.mesh = object->mesh,
                                                           .position = object->position,
                                                           .rotation = object->rotation,
                                                           .scale = object->scale};
        const Line ring = footprint(placed, survey.grid);
        const Vec3 middle = placed.scale.cwiseProduct(placed.mesh.bounds().center());
        if (!ring.empty() && is_on_storey(survey, placed.rotation * middle + placed.position)) {
            any_shown = true;
            sheet.canvas.line(ring, dashed);
            sheet.labels.add((ring[0] + ring[2]) / 2, 16,
                             fmt::format("{} {} at {:g} s", name, verb, event.at),
                             {.colour = change_colour});
        }
    }
    if (any_shown) {
        sheet.legend.add_area("changed by the timeline", dashed);
    }
}

} // namespace

Vec3 source_position(const World& world, const scene::Source& source)
{
    const Object* carrier = world.find(source.settings.object);
    return carrier != nullptr ? carrier->to_world(source.settings.position)
                              : source.settings.position;
}

void draw_action(Sheet& sheet, const World& world, const scene::Scene& scene, const Survey& survey)
{
    sheet.legend.add_space();
    draw_sources(sheet, world, scene, survey);
    draw_changes(sheet, world, scene, survey);
    if (std::ranges::any_of(scene.listener.stops(), [&](const scene::Pose& stop) {
            return is_on_storey(survey, stop.position);
        })) {
        draw_listener(sheet, scene.listener.stops(), survey.grid);
    }
}

} // namespace atrium::plan
