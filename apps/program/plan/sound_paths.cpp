#include "sound_paths.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <plan/loudness.hpp>

#include "outlines.hpp"

namespace atrium::plan {
namespace {

constexpr std::size_t most_sources_with_paths = 12;
/// If there are more, each shows only its loudest way.
constexpr std::size_t most_sources_with_lesser_ways = 6;
constexpr std::size_t most_ways_of_a_source = 3;
constexpr float lesser_ways_within_db = 10;
constexpr float least_labelled_db = 0.5F;

struct PathLook {
    const char* meaning;
    const char* colour;
    const char* dashes;
};
/// By PathKind.
constexpr std::array<PathLook, 3> path_looks{{{"sound, direct", "#15171c", ""},
                                              {"sound, round edges", "#007c85", ""},
                                              {"sound, through matter", "#b3123f", "6 5"}}};

/// A fainter path is thinner.
void draw_way(Canvas& canvas, const Line& line, PathKind kind, float loss_db)
{
    const PathLook& look = path_looks[static_cast<std::size_t>(kind)];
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

SoundPaths SoundPaths::of_all(const Moment& moment, std::span<const PlacedSource> sources)
{
    SoundPaths paths;
    if (sources.empty() || !moment.listener) {
        return paths;
    }
    const Vec3& ear = moment.listener->position;
    Acoustics acoustics = settled_acoustics(moment.world);
    for (const PlacedSource& source : sources) {
        const SourceSettings& settings = source.settings;
        const Propagation heard = acoustics.propagate({settings.position, settings.object}, {ear});
        std::vector<Way> ways;
        for (const SoundPath& path : heard.paths) {
            if (path.loss_db[1] < silence_db && path.points.size() >= 2) {
                ways.push_back(
                    {path.kind, path.loss_db[1], {path.points.begin(), path.points.end()}});
            }
        }
        if (ways.empty()) {
            ++paths.left_out_;
            continue;
        }
        std::ranges::stable_sort(ways, {}, &Way::loss_db);
        const float faintest = ways.front().loss_db + lesser_ways_within_db;
        std::erase_if(ways, [&](const Way& way) { return way.loss_db > faintest; });
        paths.sources_.push_back({source.name, level_db(settings, ear, heard), std::move(ways)});
    }
    std::ranges::stable_sort(paths.sources_, std::greater(), &Heard::level_db);
    return paths;
}

SoundPaths SoundPaths::of_loudest(const Moment& moment)
{
    SoundPaths paths;
    try {
        paths = of_all(moment, moment.sources);
    } catch (const Error& error) {
        moment.world.send(Warning{std::string("the plan has no sound paths: ") + error.what()});
    }
    std::vector<Heard>& heard = paths.sources_;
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
            source.is_minor = std::ranges::count(sources_, source.name, &Heard::name) == 0;
        }
    }
}

std::vector<const SoundPaths::Way*> SoundPaths::ways_on(const Survey& survey) const
{
    const std::size_t each =
        sources_.size() > most_sources_with_lesser_ways ? 1 : most_ways_of_a_source;
    std::vector<const Way*> ways;
    for (const Heard& source : sources_) {
        std::vector<Line> shown;
        for (const Way& way : source.ways) {
            Line line = seen_from_above(way.points, survey.grid);
            const auto hides = [&](const Line& louder) {
                const Line& fainter = line;
                return lies_along(fainter, louder) && lies_along(louder, fainter);
            };
            if (shown.size() < each && is_on_storey(survey, way.points.front()) &&
                std::ranges::none_of(shown, hides)) {
                shown.push_back(std::move(line));
                ways.push_back(&way);
            }
        }
    }
    return ways;
}

void SoundPaths::draw(Sheet& sheet, const Survey& survey) const
{
    const std::vector<const Way*> ways = ways_on(survey);
    // The loudest come last, and lie on top.
    std::for_each(ways.rbegin(), ways.rend(), [&](const Way* way) {
        const Line line = seen_from_above(way->points, survey.grid);
        draw_way(sheet.canvas, line, way->kind, way->loss_db);
        sheet.labels.keep_clear(line);
    });
    if (ways.empty()) {
        return;
    }
    sheet.legend.add_space();
    for (const PathKind kind : {PathKind::direct, PathKind::diffracted, PathKind::transmitted}) {
        if (std::ranges::count(ways, kind, &Way::kind) > 0) {
            sheet.legend.add(path_looks[static_cast<std::size_t>(kind)].meaning,
                             [kind](Canvas& canvas, const Point& center) {
                                 Line line{center - Point(12, 0), center + Point(12, 0)};
                                 if (kind == PathKind::diffracted) {
                                     line.insert(line.begin() + 1, center - Point(0, 6));
                                 }
                                 draw_way(canvas, line, kind, 10);
                             });
        }
    }
    if (std::ranges::any_of(ways,
                            [](const Way* way) { return way->loss_db >= least_labelled_db; })) {
        sheet.legend.add("its loss at 1 kHz", [](Canvas& canvas, const Point& center) {
            canvas.text(center + Point(0, 4), "dB", {.size = 11, .bold = true, .anchor = "middle"});
        });
    }
    if (left_out_ > 0) {
        sheet.legend.add(
            fmt::format("for the loudest {} of {}", sources_.size(), sources_.size() + left_out_),
            {});
    }
}

void SoundPaths::label(Sheet& sheet, const Survey& survey) const
{
    for (const Way* way : ways_on(survey)) {
        if (way->loss_db >= least_labelled_db) {
            sheet.labels.add(label_place(seen_from_above(way->points, survey.grid)), 3,
                             signed_decibels(-way->loss_db),
                             {.size = 11,
                              .colour = path_looks[static_cast<std::size_t>(way->kind)].colour,
                              .bold = true});
        }
    }
}

} // namespace atrium::plan
