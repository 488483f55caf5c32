#include "room_routes.hpp"

#include <algorithm>
#include <queue>

#include <atrium/detail/platform.hpp>
#include <sound/diffraction.hpp>

#include "spare_capacity.hpp"

// Finds the weak spots by which sound gets through heavy walls, and tells which rooms are
// inaudible.
//
// It is Dijkstra's algorithm over the room graph, from the listener's room, with the loss through
// each portal as the cost. The routes know only the portals' own layers, and not the props or other
// walls on the way. So they are only proposals, and the solver measures their real loss.
//
// Invariant: a step's parent has a lower index, and every room that a step leads to has a best step
// once the search ends.

namespace atrium::sound::acoustics {
namespace {

/// A small cost for length, so that the shortest wins among routes that are about equally occluded.
constexpr float db_per_metre = 0.05F;
/// How many routes into a room are kept, and how many of them are proposed for one source.
/// Measuring a proposal costs several queries for each leg.
constexpr std::size_t max_entries = 6;
constexpr std::size_t max_proposed = 2;
/// Metres. An outline is only as exact as the rooms' cells, so a route keeps this far within it.
constexpr float outline_margin = 0.15F;
/// Metres from a portal's faces to the bends before and behind it.
constexpr float wall_clearance = 0.02F;

} // namespace

std::vector<Vec3> straighten_through(std::span<const Portal* const> portals, const Vec3& listener,
                                     const Vec3& source)
{
    std::vector<Vec3> points{listener};
    for (const Portal* portal : portals) {
        points.push_back(portal->center);
    }
    points.push_back(source);

    // Each crossing moves toward the line between its neighbours, within its portal.
    for (int sweep = 0; sweep < 3; ++sweep) {
        for (std::size_t i = 0; i < portals.size(); ++i) {
            const Portal& portal = *portals[i];
            const float before = std::abs(portal.normal.dot(points[i] - portal.center)) + 1e-3F;
            const float after = std::abs(portal.normal.dot(points[i + 2] - portal.center)) + 1e-3F;
            const Vec3 between = (points[i] * after + points[i + 2] * before) / (before + after);
            points[i + 1] =
                portal.clamped(between - portal.normal * portal.normal.dot(between - portal.center),
                               outline_margin);
        }
    }
    return points;
}

void RoomRoutes::compute(RoomGraph& graph, RegionId from, const Vec3& listener,
                         float transmission_scale)
{
    release_spare_capacity(steps_);
    release_spare_capacity(rooms_);
    steps_.clear();
    rooms_.clear();
    using Open = std::pair<float, int>;
    std::priority_queue<Open, std::vector<Open>, std::greater<>> open;
    const auto enter = [&](RegionId id, int by) {
        rooms_[id].best = by;
        const Step last = by == none ? Step{nullptr, none, Spectrum::Zero(), 0} : steps_[by];
        const Vec3& here = by == none ? listener : last.portal->center;
        const RegionId behind = last.parent == none ? from : steps_[last.parent].portal->to;
        for (const Portal* each : graph.portals_of(id)) {
            const Portal& portal = *each;
            const Step next{&portal, by, last.wall_db + portal.wall_db * transmission_scale,
                            last.length + (portal.center - here).norm()};
            if (portal.to == from || portal.to == behind || next.wall_db.minCoeff() >= silence_db) {
                continue;
            }
            const auto index = static_cast<int>(steps_.size());
            steps_.push_back(next);
            Room& room = rooms_[portal.to];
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
        if (const RegionId room = steps_[step].portal->to; !rooms_[room].best) {
            enter(room, step);
        }
    }
}

void RoomRoutes::note_entry(Room& room, int step)
{
    if (steps_[step].wall_db.isZero(0)) {
        return;
    }
    const auto rank = [&](int each) {
        return steps_[each].wall_db[mid_band] + 10 * db_per_metre * steps_[each].length;
    };
    room.entries.insert(std::ranges::upper_bound(room.entries, rank(step), {}, rank), step);
    room.entries.resize(std::min(room.entries.size(), max_entries));
}

float RoomRoutes::least_db(RegionId room) const
{
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return infinity;
    }
    ATRIUM_ASSERT(found->second.best.has_value());
    const int best = *found->second.best;
    return best == none ? 0 : steps_[best].wall_db.minCoeff();
}

void RoomRoutes::propose(RegionId room, const Vec3& listener, const Vec3& source,
                         const Spectrum& to_beat, std::vector<Route>& routes) const
{
    routes.clear();
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return;
    }
    std::vector<std::pair<float, Route>> candidates;
    for (const int step : found->second.entries) {
        Spectrum energy = from_loss_db(steps_[step].wall_db);
        if ((energy > to_beat).any()) {
            Route route = route_along(step, listener, source);
            energy *= diffracted_energy(route.length, (source - listener).norm());
            if ((energy > to_beat).any()) {
                candidates.emplace_back(-energy[mid_band], std::move(route));
            }
        }
    }
    std::ranges::stable_sort(candidates, {}, &std::pair<float, Route>::first);
    for (auto& each : std::span(candidates).first(std::min(candidates.size(), max_proposed))) {
        routes.push_back(std::move(each.second));
    }
}

Route RoomRoutes::route_along(int last, const Vec3& listener, const Vec3& source) const
{
    std::vector<const Portal*> portals;
    for (int step = last; step != none; step = steps_[step].parent) {
        ATRIUM_ASSERT(steps_[step].parent < step);
        portals.push_back(steps_[step].portal);
    }
    std::ranges::reverse(portals);
    const std::vector<Vec3> points = straighten_through(portals, listener, source);
    Route route{.listener = listener, .source = source};
    for (std::size_t i = 0; i < portals.size(); ++i) {
        const Portal& portal = *portals[i];
        route.bends.push_back({points[i + 1] - portal.normal * wall_clearance});
        if (!portal.open) {
            route.bends.push_back(
                {points[i + 1] + portal.normal * (portal.depth + wall_clearance)});
        }
    }
    route.measure_length();
    return route;
}

} // namespace atrium::sound::acoustics
