#include "sound_paths.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <plan/loudness.hpp>

#include "outlines.hpp"

namespace atrium::plan {
namespace {

constexpr std::size_t most_sources_with_paths = 12;
/// If there are more, each shows only its loudest path.
constexpr std::size_t most_sources_with_lesser_paths = 6;
constexpr std::size_t most_paths_per_source = 3;
constexpr float lesser_paths_within_db = 10;
constexpr float least_labelled_db = 0.5F;

struct PathStyle {
    const char* meaning;
    const char* colour;
    const char* dashes;
};
/// By PathKind.
constexpr std::array<PathStyle, 3> path_styles{{{"sound, direct", "#15171c", ""},
                                                {"sound, round edges", "#007c85", ""},
                                                {"sound, through matter", "#b3123f", "6 5"}}};

/// A fainter path is thinner.
void draw_path(Canvas& canvas, const Line& line, PathKind kind, float loss_db)
{
    const PathStyle& look = path_styles[static_cast<std::size_t>(kind)];
    const float width = std::max(1.0F, 2.4F - loss_db / 40);
    canvas.line(line, {.stroke = "#ffffff", .width = width + 1.6F});
    canvas.line(line, {.stroke = look.colour, .width = width, .dashes = look.dashes});
    for (std::size_t bend = 1; bend + 1 < line.size(); ++bend) {
        canvas.circle(line[bend], width + 0.8F, {.fill = look.colour});
    }
}

Line seen_from_above(std::span<const Vec3> points, const Grid& grid)
{
    Line line;
    for (const Vec3& point : points) {
        line.push_back(grid.to_cells(from_above(point)));
    }
    return line;
}

/// Toward the source, where paths have fanned out.
Point label_place(const Line& line)
{
    float left = 0;
    for (std::size_t i = 1; i < line.size(); ++i) {
        left += (line[i] - line[i - 1]).norm();
    }
    constexpr float farthest_from_source = 50;
    left -= std::min(left / 3, farthest_from_source);
    for (std::size_t i = 1; i < line.size(); ++i) {
        const Point leg = line[i] - line[i - 1];
        if (leg.norm() > left) {
            return line[i - 1] + left * leg.normalized();
        }
        left -= leg.norm();
    }
    return line.back();
}

/// Whether every bend of `line` lies within a few cells of `other`.
bool lies_along(const Line& line, const Line& other)
{
    constexpr float near = 6;
    return std::ranges::all_of(line, [&](const Point& point) {
        for (std::size_t i = 1; i < other.size(); ++i) {
            if (distance_to_segment(point, other[i - 1], other[i]) < near) {
                return true;
            }
        }
        return false;
    });
}

} // namespace

SoundPaths SoundPaths::of_all(const SceneState& scene_state, std::span<const PlacedSource> sources)
{
    SoundPaths result;
    if (sources.empty() || !scene_state.listener) {
        return result;
    }
    const Vec3& ear = scene_state.listener->position;
    Acoustics acoustics = settled_acoustics(scene_state.world);
    for (const PlacedSource& source : sources) {
        const SourceSettings& settings = source.settings;
        const Propagation heard = acoustics.propagate({settings.position, settings.object}, {ear});
        std::vector<Path> paths;
        for (const SoundPath& path : heard.paths) {
            if (path.loss_db[1] < silence_db && path.points.size() >= 2) {
                paths.push_back(
                    {path.kind, path.loss_db[1], {path.points.begin(), path.points.end()}});
            }
        }
        if (paths.empty()) {
            ++result.left_out_;
            continue;
        }
        std::ranges::stable_sort(paths, {}, &Path::loss_db);
        const float faintest = paths.front().loss_db + lesser_paths_within_db;
        std::erase_if(paths, [&](const Path& path) { return path.loss_db > faintest; });
        result.sources_.push_back({source.name, level_db(settings, ear, heard), std::move(paths)});
    }
    std::ranges::stable_sort(result.sources_, std::greater(), &SourcePaths::level_db);
    return result;
}

SoundPaths SoundPaths::of_loudest(const SceneState& scene_state)
{
    SoundPaths paths;
    try {
        paths = of_all(scene_state, scene_state.sources);
    } catch (const Error& error) {
        scene_state.world.send(
            Warning{std::string("the plan has no sound paths: ") + error.what()});
    }
    std::vector<SourcePaths>& heard = paths.sources_;
    while (!heard.empty() &&
           (heard.size() > most_sources_with_paths || heard.back().level_db < -silence_db)) {
        heard.pop_back();
        ++paths.left_out_;
    }
    return paths;
}

void SoundPaths::thin_out(std::span<PlacedSource> sources) const
{
    constexpr std::size_t most_named = 40;
    if (sources.size() > most_named && !sources_.empty()) {
        for (PlacedSource& source : sources) {
            source.is_minor = std::ranges::count(sources_, source.name, &SourcePaths::name) == 0;
        }
    }
}

std::vector<const SoundPaths::Path*> SoundPaths::paths_on(const FloorPlan& floor_plan) const
{
    const std::size_t each =
        sources_.size() > most_sources_with_lesser_paths ? 1 : most_paths_per_source;
    std::vector<const Path*> paths;
    for (const SourcePaths& source : sources_) {
        std::vector<Line> shown;
        for (const Path& path : source.paths) {
            Line line = seen_from_above(path.points, floor_plan.grid);
            const auto hides = [&](const Line& louder) {
                const Line& fainter = line;
                return lies_along(fainter, louder) && lies_along(louder, fainter);
            };
            if (shown.size() < each && is_on_storey(floor_plan, path.points.front()) &&
                std::ranges::none_of(shown, hides)) {
                shown.push_back(std::move(line));
                paths.push_back(&path);
            }
        }
    }
    return paths;
}

void SoundPaths::draw(Drawing& drawing, const FloorPlan& floor_plan) const
{
    const std::vector<const Path*> paths = paths_on(floor_plan);
    // The loudest come last, and lie on top.
    std::for_each(paths.rbegin(), paths.rend(), [&](const Path* path) {
        const Line line = seen_from_above(path->points, floor_plan.grid);
        draw_path(drawing.canvas, line, path->kind, path->loss_db);
        drawing.labels.keep_clear(line);
    });
    if (paths.empty()) {
        return;
    }
    drawing.legend.add_space();
    for (const PathKind kind : {PathKind::direct, PathKind::diffracted, PathKind::transmitted}) {
        if (std::ranges::count(paths, kind, &Path::kind) > 0) {
            drawing.legend.add(path_styles[static_cast<std::size_t>(kind)].meaning,
                               [kind](Canvas& canvas, const Point& center) {
                                   Line line{center - Point(12, 0), center + Point(12, 0)};
                                   if (kind == PathKind::diffracted) {
                                       line.insert(line.begin() + 1, center - Point(0, 6));
                                   }
                                   draw_path(canvas, line, kind, 10);
                               });
        }
    }
    if (std::ranges::any_of(paths,
                            [](const Path* path) { return path->loss_db >= least_labelled_db; })) {
        drawing.legend.add("its loss at 1 kHz", [](Canvas& canvas, const Point& center) {
            canvas.text(center + Point(0, 4), "dB", {.size = 11, .bold = true, .anchor = "middle"});
        });
    }
    if (left_out_ > 0) {
        drawing.legend.add(
            fmt::format("for the loudest {} of {}", sources_.size(), sources_.size() + left_out_),
            {});
    }
}

void SoundPaths::label(Drawing& drawing, const FloorPlan& floor_plan) const
{
    for (const Path* path : paths_on(floor_plan)) {
        if (path->loss_db >= least_labelled_db) {
            drawing.labels.add(label_place(seen_from_above(path->points, floor_plan.grid)), 3,
                               signed_decibels(-path->loss_db),
                               {.size = 11,
                                .colour = path_styles[static_cast<std::size_t>(path->kind)].colour,
                                .bold = true});
        }
    }
}

} // namespace atrium::plan
