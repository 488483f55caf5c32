#include "route_estimator.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <sound/diffraction.hpp>

#include "room_routes.hpp"

// Estimates how sound gets from a listener to a hidden source, in tens of microseconds and in a
// place that has never been searched. Hearing answers from it, and so does Acoustics::follow for a
// source that is new.
//
// 1. portal_search gives chains of portals, and each is straightened within its portals. Two are
//    kept: the loudest through openings, and the loudest that crosses a door or a wall.
// 2. The shut portals divide a route into stretches through the air. The loss goes with the
//    logarithm of the detour, so a small detour must be known exactly. AirRoutes::go_round finds
//    it, within a small budget of rays.
// 3. If that fails, or the route winds anyway, detour_estimator leads the stretch roughly round its
//    obstacles. Whatever has no way round counts as a wall.
//
// A settled answer of Acoustics takes the route through walls from here too, and guesses nothing:
// where the rays fail, it searches the air between the stretch's ends.
//
// While the rooms are not known, there are only steps 2 and 3, from the straight line.
//
// Invariant: a route passes an obstacle free of charge only if something has shown a way
// round it. So a source that is sealed in stays sealed.

namespace atrium::sound::acoustics {
namespace {

/// The rays that may be spent on the silhouettes of one stretch, with rooms and without.
constexpr std::uint64_t work_per_stretch = 140;
constexpr std::uint64_t work_without_rooms = 260;
/// Metres. The rays of a longer stretch are slow, so it gets half as many. With rooms, one of twice
/// the length gets none.
constexpr float long_stretch = 100;
/// The rays that a settled answer tries on a stretch, before it resorts to a search.
constexpr std::uint64_t work_before_a_search = 3000;
/// A stretch is taken to need this many times the detour that a search has shown it to need.
constexpr float detour_factor = 1.25F;
/// Metres. Beside a longer detour, the slack of a rough stretch costs about a decibel or less.
constexpr float long_detour = 6;
/// A route through walls is not worth rays if it brings less than this share of what the air does.
constexpr float negligible_share = 0.05F;
/// If it brings less than this share, it is worth only a few.
constexpr float faint_share = 0.3F;
/// Metres from a wall's faces to the stretches before and behind it.
constexpr float wall_margin = 0.02F;

/// The share of the energy that passes an opening, by the law of narrow gaps. Only a crack
/// counts, since the outline of a wider opening is often narrower than its air.
float openness_of(const Portal& portal)
{
    const std::vector<Vec3>& outline = portal.outline;
    float width = open_width;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vec3 edge = (outline[(i + 1) % outline.size()] - outline[i]).normalized();
        float across = 0;
        for (const Vec3& corner : outline) {
            across = std::max(across, edge.cross(corner - outline[i]).norm());
        }
        width = across > 0 ? std::min(width, across) : width;
    }
    return width < crack_width ? width / open_width : 1;
}

} // namespace

RouteEstimator::RouteEstimator(GeometryQueries& geometry, RoomGraph& graph,
                               float transmission_scale)
    : geometry_(geometry), graph_(graph),
      through_openings_(geometry, graph, PortalSearch::Through::openings, transmission_scale),
      through_walls_(geometry, graph, PortalSearch::Through::walls_too, transmission_scale),
      detours_(geometry, graph)
{
}

std::span<const EstimatedRoute> RouteEstimator::estimate(const Endpoint& listener,
                                                         const Endpoint& source, RouteEffort effort)
{
    if (listener_ != listener || graph_version_ != graph_.version()) {
        graph_version_ = graph_.version();
        listener_ = listener;
        listeners_room_ = room_of(listener);
        through_openings_.begin(listeners_room_, listener.position);
        through_walls_.begin(listeners_room_, listener.position);
    }
    source_ = source;
    effort_ = effort;
    routes_.clear();
    const RegionId room = room_of(source);
    const bool has_rooms = room != no_region && listeners_room_ != no_region;
    // The rooms of a plan say nothing about what is over and under its cut.
    const Trust trust = has_rooms && !graph_.is_a_plan() ? Trust::rooms : Trust::rays_only;
    if (has_rooms && choose_chain(room, false, 0)) {
        add_route(trust);
    }
    const auto has_barriers = [&](RegionId each) {
        return !graph_.is_outside(each) && graph_.building_of(each)->has_barriers;
    };
    const bool has_tried_straight = has_rooms && room == listeners_room_;
    if (routes_.empty() && !has_tried_straight &&
        (trust == Trust::rays_only || has_barriers(room) || has_barriers(listeners_room_))) {
        chain_.clear();
        points_ = {listener.position, source.position};
        known_detour_ = 0;
        add_route(Trust::rays_only);
    }
    const bool has_air = !routes_.empty() && routes_.front().wall_db.isZero(0);
    const float in_air =
        has_air ? energy_along(routes_.front().route.length) * routes_.front().route.openness : 0;
    if (has_rooms && choose_chain(room, true, negligible_share * in_air)) {
        // A faint route counts as having a long detour already, so few rays are spent on it.
        known_detour_ = energy_ < faint_share * in_air ? infinity : known_detour_;
        add_route(trust);
    }
    return routes_;
}

// The rooms do not see a small box, and RoomGraph::room_near may look through a wall. Either would
// unseal a source, so an end must have a clear way out.
RegionId RouteEstimator::room_of(const Endpoint& end)
{
    // Metres. The rooms do see a hollow that is wider than this.
    constexpr float reach = 0.5F;
    RegionId room = no_region;
    for (int side = 0; side < 6 && room == no_region; ++side) {
        const Vec3 way = Vec3::Unit(side / 2) * (side % 2 == 0 ? reach : -reach);
        if (!geometry_.rays.any({end.position, way, reach, all_layers, end.object})) {
            room = graph_.room_at(end.position);
            room = room != no_region ? room : graph_.room_at(end.position + way);
        }
    }
    return room;
}

float RouteEstimator::energy_along(float length) const
{
    return diffracted_energy(length, (source_.position - listener_->position).norm())[mid_band];
}

bool RouteEstimator::choose_chain(RegionId room, bool shut, float to_beat)
{
    energy_ = to_beat;
    (shut ? through_walls_ : through_openings_).reach(room, source_.position, [&](Chain chain) {
        float wall_db = 0;
        bool is_shut = false;
        portals_.clear();
        for (const Crossing& crossing : chain) {
            portals_.push_back(crossing.portal);
            wall_db += crossing.shut_db.value_or(0);
            is_shut = is_shut || crossing.shut_db.has_value();
        }
        const float passed = energy_from_db(-wall_db);
        if (is_shut != shut || passed <= energy_) {
            return;
        }
        std::vector<Vec3> points =
            straighten_through(portals_, listener_->position, source_.position);
        if (const float energy = passed * energy_along(length_of(points)); energy > energy_) {
            energy_ = energy;
            known_detour_ = length_of(points) - (points.back() - points.front()).norm();
            chain_.assign(chain.begin(), chain.end());
            points_ = std::move(points);
        }
    });
    return energy_ > to_beat;
}

void RouteEstimator::add_route(Trust trust)
{
    EstimatedRoute estimated{{.listener = points_.front(), .source = points_.back()}};
    Route stretch{.listener = points_.front()};
    rooms_.assign(1, listeners_room_);
    for (std::size_t i = 0; i < chain_.size(); ++i) {
        if (!chain_[i].shut_db) {
            stretch.bends.push_back({points_[i + 1]});
            estimated.route.openness =
                std::min(estimated.route.openness, openness_of(*chain_[i].portal));
            rooms_.push_back(chain_[i].portal->to);
            continue;
        }
        const Route across = cross(i, stretch.point(stretch.bends.size()), estimated.wall_db);
        stretch.source = across.listener;
        if (!append_stretch(stretch, trust, estimated)) {
            return;
        }
        estimated.route.length += across.length;
        for (std::size_t k = 0; k < across.bends.size() + 2; ++k) {
            estimated.route.bends.push_back({across.point(k)});
        }
        stretch = {.listener = across.source};
        rooms_.assign(1, chain_[i].portal->to);
    }
    stretch.source = points_.back();
    if (append_stretch(stretch, trust, estimated)) {
        routes_.push_back(std::move(estimated));
    }
}

Route RouteEstimator::cross(std::size_t index, const Vec3& from, Spectrum& wall_db)
{
    const Portal& portal = *chain_[index].portal;
    const Vec3& point = points_[index + 1];
    const Vec3& next = points_[index + 2];
    Route across;
    if (portal.open) {
        // Sound takes the thinnest way through a door, which is along its normal.
        const auto facing = [&](const Vec3& end) -> Vec3 {
            return point + portal.normal * std::clamp(portal.normal.dot(end - point),
                                                      -doorway_depth, doorway_depth);
        };
        walls_.find(geometry_, {facing(from), listener_->object}, {facing(next), source_.object});
        wall_db += walls_.loss_db(geometry_.occlusion.frame());
        across = {toward(point, from, 2 * doorway_depth),
                  {{point}},
                  toward(point, next, 2 * doorway_depth)};
    } else {
        across = {.listener = point - portal.normal * wall_margin,
                  .source = point + portal.normal * (portal.depth + wall_margin)};
        wall_db += portal.wall_db;
    }
    across.measure_length();
    return across;
}

bool RouteEstimator::append_stretch(const Route& stretch, Trust trust, EstimatedRoute& estimated)
{
    Route& route = estimated.route;
    Route taut = stretch;
    taut.measure_length();
    const float straight_length = taut.length;
    const bool is_shut =
        std::ranges::any_of(chain_, [](const Crossing& each) { return each.shut_db.has_value(); });
    const bool searches = is_shut && effort_ == RouteEffort::settle;
    const std::uint64_t work = searches ? work_before_a_search : work_for(taut, trust, is_shut);
    if ((work > 0 && go_round(taut, work)) || (searches && search_for(taut))) {
        taut.measure_length();
        route.length += taut.length;
        route.bends.insert(route.bends.end(), taut.bends.begin(), taut.bends.end());
        return true;
    }
    if (searches) {
        return false;
    }
    const std::array ignored{listener_->object, source_.object};
    const std::uint64_t before = detours_.work();
    auto rough = detours_.estimate(stretch, detour_factor * (taut.length - straight_length),
                                   {ignored, rooms_, trust, known_detour_});
    graph_.count_work(detours_.work() - before);
    if (!rough || (!rough->was_blocked && trust == Trust::rays_only)) {
        return false;
    }
    if (!rough->was_blocked && (work > 0 || stretch.bends.empty())) {
        // No face is on the legs, so they may slip through a seam.
        walls_.find_along(geometry_, stretch, ignored);
        rough->wall_db = walls_.loss_db(geometry_.occlusion.frame());
    }
    route.length += length_of(rough->points) + rough->guess;
    for (std::size_t i = 1; i + 1 < rough->points.size(); ++i) {
        route.bends.push_back({rough->points[i]});
    }
    estimated.wall_db += rough->wall_db;
    estimated.rough = estimated.rough || rough->guess > 0;
    return true;
}

std::uint64_t RouteEstimator::work_for(const Route& stretch, Trust trust, bool is_shut)
{
    const std::uint64_t share = is_shut ? 4 : stretch.length > long_stretch ? 2 : 1;
    if (trust == Trust::rays_only) {
        return work_without_rooms / share;
    }
    const bool is_long =
        known_detour_ > long_detour || stretch.length > 2 * long_stretch ||
        (stretch.bends.empty() && detours_.winds(rooms_.front(), stretch.listener, stretch.source));
    return is_long ? 0 : work_per_stretch / share;
}

bool RouteEstimator::go_round(Route& route, std::uint64_t work)
{
    return geometry_.air.go_round(route, {listener_->object, source_.object}, work);
}

bool RouteEstimator::search_for(Route& stretch)
{
    std::vector<Route> found;
    geometry_.air.update_routes({stretch.listener, listener_->object},
                                {stretch.source, source_.object}, Passage::air, RouteEffort::settle,
                                found);
    const auto open =
        std::ranges::find_if(found, [](const Route& route) { return route.openness >= 0.5F; });
    if (open != found.end()) {
        stretch = std::move(*open);
    }
    return open != found.end();
}

} // namespace atrium::sound::acoustics
