#include "room_routes.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <sound/diffraction.hpp>

// Finds the weak spots by which sound gets through heavy walls, and tells which rooms are
// inaudible.
//
// It is Dijkstra's algorithm over the room graph, from the listener's room, with the loss through
// each portal as the cost. The routes know only the portals' own layers, and not the props or other
// walls on the way. So they are only proposals, and the solver measures their real loss. The
// outside counts as a room whose only portals are those into the one building that is searched.
//
// Invariant: a step's parent has a lower index, and every room that a step leads to has a best step
// once the search ends.

namespace atrium::sound::acoustics {
namespace {

/// A small cost for length, so that the shortest wins among routes that are about equally occluded.
constexpr float db_per_metre = 0.05F;
/// How many routes into a room are compared, and how many of them are proposed for one source.
/// Measuring a proposal costs several queries for each leg.
constexpr std::size_t max_entries = 6;
constexpr std::size_t max_proposed = 2;
/// How many ways out of the listener's building are tried toward another, and what is held against
/// one that faces away from it. Its route would have to go round the building.
constexpr std::size_t max_ways_out = 2;
constexpr float facing_away_db = 20;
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

void RoomRoutes::begin(RoomGraph& graph, const Building& building, RegionId from,
                       const Vec3& listener, float transmission_scale)
{
    building_ = &building;
    from_ = from;
    origin_ = listener;
    transmission_scale_ = transmission_scale;
    enter(graph, from, none);
}

void RoomRoutes::begin_beyond(RoomGraph& graph, const Building& building, const RoomRoutes& home)
{
    const auto outside = home.rooms_.find(graph.outside());
    if (outside == home.rooms_.end()) {
        return;
    }
    building_ = &building;
    from_ = home.from_;
    transmission_scale_ = home.transmission_scale_;
    std::vector<std::pair<float, int>> ways_out;
    for (const int step : home.ways_out_) {
        const Step& out = home.steps_[step];
        const Vec3 onward = building.bounds.center() - out.portal->center;
        ways_out.emplace_back(out.wall_db[mid_band] +
                                  10 * db_per_metre * (out.length + onward.norm()) +
                                  (onward.dot(out.portal->normal) < 0 ? facing_away_db : 0),
                              step);
    }
    graph.count_work(ways_out.size() / 8);
    const auto kept = static_cast<std::ptrdiff_t>(std::min(ways_out.size(), max_ways_out));
    std::ranges::partial_sort(ways_out, ways_out.begin() + kept);
    ways_out.resize(kept);
    // The least occluded way counts wherever it faces, since `least_db` must be a lower bound.
    if (const int best = outside->second.best.value_or(none);
        std::ranges::count(ways_out, best, &std::pair<float, int>::second) == 0) {
        ways_out.emplace_back(0, best);
    }
    for (const auto& [rank, step] : ways_out) {
        enter(graph, graph.outside(), copy_route(home, step));
    }
}

/// Copies the steps up to `last` from another search, and returns the index of that one's copy.
int RoomRoutes::copy_route(const RoomRoutes& other, int last)
{
    const std::size_t first = steps_.size();
    for (int step = last; step != none; step = other.steps_[step].parent) {
        steps_.push_back(other.steps_[step]);
    }
    std::ranges::reverse(std::span(steps_).subspan(first));
    for (std::size_t i = first + 1; i < steps_.size(); ++i) {
        steps_[i].parent = static_cast<int>(i) - 1;
    }
    return static_cast<int>(steps_.size()) - 1;
}

bool RoomRoutes::step(RoomGraph& graph)
{
    while (!open_.empty()) {
        const int step = open_.top().second;
        open_.pop();
        if (const RegionId room = steps_[step].portal->to; !rooms_[room].best) {
            enter(graph, room, step);
            return true;
        }
    }
    return false;
}

void RoomRoutes::enter(RoomGraph& graph, RegionId id, int by)
{
    rooms_[id].best = by;
    const Step last = by == none ? Step{nullptr, none, Spectrum::Zero(), 0} : steps_[by];
    const Vec3& here = by == none ? origin_ : last.portal->center;
    const RegionId behind = last.parent == none ? from_ : steps_[last.parent].portal->to;
    const auto cross = [&](const Portal& portal) {
        Step next{&portal, by, last.wall_db + portal.wall_db * transmission_scale_,
                  last.length + (portal.center - here).norm()};
        if (portal.to == from_ || portal.to == behind || next.wall_db.minCoeff() >= silence_db) {
            return;
        }
        const auto index = static_cast<int>(steps_.size());
        Room& room = rooms_[portal.to];
        if (!next.wall_db.isZero(0)) {
            next.rival = std::exchange(room.last_entry, index);
        }
        steps_.push_back(next);
        if (graph.is_outside(portal.to)) {
            ways_out_.push_back(index);
        }
        if (const float cost = next.wall_db.minCoeff() + db_per_metre * next.length;
            !room.best && cost < room.cost) {
            room.cost = cost;
            open_.emplace(cost, index);
        }
    };
    const std::size_t known = steps_.size();
    if (graph.is_outside(id)) {
        for (const Portal* portal : building_->facade) {
            cross(*portal);
        }
    } else {
        std::ranges::for_each(building_->rooms.at(id)->portals, cross);
    }
    graph.count_work(2 + (steps_.size() - known) / 2);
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
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return;
    }
    std::vector<std::pair<float, Route>> candidates;
    // The entries with the least loss and the shortest way by their portals' centres.
    std::vector<std::pair<float, int>> entries;
    const Spectrum most_db = -10 * to_beat.log10();
    for (int step = found->second.last_entry; step != none; step = steps_[step].rival) {
        if (const Step& entry = steps_[step]; (entry.wall_db < most_db).any()) {
            const float length = entry.length + (source - entry.portal->center).norm();
            entries.emplace_back(entry.wall_db[mid_band] + 10 * db_per_metre * length, step);
        }
    }
    const auto promising = std::span(entries).first(std::min(entries.size(), max_entries));
    std::ranges::partial_sort(entries, entries.begin() + std::ssize(promising));
    for (const auto& [rank, step] : promising) {
        Route route = route_along(step, listener, source);
        const Spectrum energy = from_loss_db(steps_[step].wall_db) *
                                diffracted_energy(route.length, (source - listener).norm());
        if ((energy > to_beat).any()) {
            candidates.emplace_back(-energy[mid_band], std::move(route));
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
