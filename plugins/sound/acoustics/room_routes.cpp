#include "room_routes.hpp"

#include <queue>

namespace atrium::acoustics {
namespace {

/// Among ways that are about as occluded, this picks the shortest.
constexpr float db_per_metre = 0.05F;
constexpr std::size_t most_entries = 6;
constexpr std::size_t most_proposed = 2;
/// An outline is only as exact as the rooms' cells, so a route keeps this far within it.
constexpr float outline_margin = 0.15F;
constexpr float wall_clearance = 0.02F;

} // namespace

void RoomWays::spread(RoomGraph& graph, RegionId from, const Vec3& listener,
                      float transmission_scale)
{
    steps_.clear();
    rooms_.clear();
    using Open = std::pair<float, int>;
    std::priority_queue<Open, std::vector<Open>, std::greater<>> open;
    const auto enter = [&](RegionId id, int by) {
        rooms_[id].best = by;
        const Step last = by == none ? Step{nullptr, none, sound::Spectrum::Zero(), 0} : steps_[by];
        const Vec3& here = by == none ? listener : last.border->center;
        const RegionId behind = last.parent == none ? from : steps_[last.parent].border->to;
        for (const Border* each : graph.borders_of(id)) {
            const Border& border = *each;
            const Step next{&border, by, last.wall_db + border.wall_db * transmission_scale,
                            last.length + (border.center - here).norm()};
            if (border.to == from || border.to == behind || next.wall_db.minCoeff() >= silence_db) {
                continue;
            }
            const auto index = static_cast<int>(steps_.size());
            steps_.push_back(next);
            Room& room = rooms_[border.to];
            note_entry(room, index);
            if (!room.best) {
                open.emplace(next.wall_db.minCoeff() + db_per_metre * next.length, index);
            }
        }
    };
    enter(from, none);
    while (!open.empty()) {
        const int step = open.top().second;
        open.pop();
        if (const RegionId room = steps_[step].border->to; !rooms_[room].best) {
            enter(room, step);
        }
    }
}

void RoomWays::note_entry(Room& room, int step)
{
    if (steps_[step].wall_db.isZero(0)) {
        return;
    }
    const auto rank = [&](int each) {
        return steps_[each].wall_db[sound::mid_band] + 10 * db_per_metre * steps_[each].length;
    };
    room.entries.insert(std::ranges::upper_bound(room.entries, rank(step), {}, rank), step);
    room.entries.resize(std::min(room.entries.size(), most_entries));
}

float RoomWays::least_db(RegionId room) const
{
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return infinity;
    }
    const int best = *found->second.best;
    return best == none ? 0 : steps_[best].wall_db.minCoeff();
}

void RoomWays::propose(RegionId room, const Vec3& listener, const Vec3& source,
                       const sound::Spectrum& to_beat, std::vector<Route>& routes) const
{
    routes.clear();
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return;
    }
    std::vector<std::pair<float, Route>> hopeful;
    for (const int step : found->second.entries) {
        sound::Spectrum energy = sound::from_loss_db(steps_[step].wall_db);
        if ((energy > to_beat).any()) {
            Route route = route_along(step, listener, source);
            energy *= sound::diffracted_energy(route.length, (source - listener).norm());
            if ((energy > to_beat).any()) {
                hopeful.emplace_back(-energy[sound::mid_band], std::move(route));
            }
        }
    }
    std::ranges::stable_sort(hopeful, {}, &std::pair<float, Route>::first);
    for (auto& each : std::span(hopeful).first(std::min(hopeful.size(), most_proposed))) {
        routes.push_back(std::move(each.second));
    }
}

Route RoomWays::route_along(int last, const Vec3& listener, const Vec3& source) const
{
    std::vector<const Border*> borders;
    for (int step = last; step != none; step = steps_[step].parent) {
        borders.push_back(steps_[step].border);
    }
    std::ranges::reverse(borders);
    std::vector<Vec3> points{listener};
    for (const Border* border : borders) {
        points.push_back(border->center);
    }
    points.push_back(source);

    // Each crossing slides toward the line between its neighbours.
    for (int sweep = 0; sweep < 3; ++sweep) {
        for (std::size_t i = 0; i < borders.size(); ++i) {
            const Border& border = *borders[i];
            const float before = std::abs(border.normal.dot(points[i] - border.center)) + 1e-3F;
            const float after = std::abs(border.normal.dot(points[i + 2] - border.center)) + 1e-3F;
            const Vec3 between = (points[i] * after + points[i + 2] * before) / (before + after);
            points[i + 1] =
                border.clamped(between - border.normal * border.normal.dot(between - border.center),
                               outline_margin);
        }
    }

    Route route{.listener = listener, .source = source};
    for (std::size_t i = 0; i < borders.size(); ++i) {
        const Border& border = *borders[i];
        route.bends.push_back({points[i + 1] - border.normal * wall_clearance});
        if (!border.open) {
            route.bends.push_back(
                {points[i + 1] + border.normal * (border.depth + wall_clearance)});
        }
    }
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        route.length += (route.point(i + 1) - route.point(i)).norm();
    }
    return route;
}

} // namespace atrium::acoustics
