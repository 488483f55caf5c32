#include "route_estimator.hpp"

#include <algorithm>

#include <atrium/toolkit/bounds.hpp>

#include "room_routes.hpp"

// Estimates how sound gets from a listener to a hidden source, in tens of microseconds and in a
// place that has never been searched. Hearing answers from it, and so does Acoustics::follow for a
// source that is new.
//
// 1. portal_search gives two chains of portals: the shortest through openings, and the best that
//    may also cross doors and walls. Each is straightened within its portals.
// 2. The shut portals divide a route into stretches through the air. AirRoutes::go_round leads each
//    round its obstacles, within a small budget of rays.
// 3. If that fails, the stretch stays rough. The rooms vouch for a way round architecture, so that
//    only adds a guess to the length. They do not vouch for anything else: a prop that cannot be
//    gone round by itself counts as a wall.
//
// While the rooms are not known, there is only step 2, from the straight line.
//
// Invariant: a route passes an obstacle free of charge only if rays or the rooms have shown a way
// round it. So a source that is sealed in stays sealed.

namespace atrium::sound::acoustics {
namespace {

constexpr std::uint64_t work_per_stretch = 300;
constexpr std::uint64_t work_per_prop = 100;
constexpr float guess_a = 0.3F;
constexpr float guess_b = 0.1F;
/// Metres from a wall's faces to the stretches before and behind it.
constexpr float wall_margin = 0.02F;

/// Returns the point that is `distance` from `from` toward `to`, but not beyond it.
Vec3 toward(const Vec3& from, const Vec3& to, float distance)
{
    const float whole = (to - from).norm();
    return whole <= distance ? to : Vec3(from + (to - from) * (distance / whole));
}

} // namespace

RouteEstimator::RouteEstimator(GeometryQueries& geometry, RoomGraph& graph,
                               float transmission_scale)
    : geometry_(geometry), graph_(graph),
      through_openings_(geometry, graph, PortalSearch::Through::openings, transmission_scale),
      through_walls_(geometry, graph, PortalSearch::Through::walls_too, transmission_scale)
{
}

std::span<const EstimatedRoute> RouteEstimator::estimate(const Endpoint& listener,
                                                         const Endpoint& source)
{
    if (listener_ != listener || graph_version_ != graph_.version()) {
        graph_version_ = graph_.version();
        listener_ = listener;
        listeners_room_ = graph_.room_near(listener.position);
        through_openings_.begin(listeners_room_, listener.position);
        through_walls_.begin(listeners_room_, listener.position);
    }
    source_ = source;
    routes_.clear();
    const RegionId room = graph_.room_near(source.position);
    const bool has_rooms = room != no_region && listeners_room_ != no_region;
    // The rooms of a plan say nothing about what is over and under its cut.
    trusts_rooms_ = has_rooms && !graph_.is_a_plan();
    if (has_rooms && through_openings_.reach(room, source.position, chain_)) {
        add_route();
    }
    if (!trusts_rooms_ && routes_.empty() && !(has_rooms && room == listeners_room_)) {
        chain_.clear();
        add_route();
    }
    if (has_rooms && through_walls_.reach(room, source.position, chain_) &&
        std::ranges::any_of(chain_, &Crossing::shut)) {
        add_route();
    }
    return routes_;
}

void RouteEstimator::add_route()
{
    portals_.clear();
    for (const Crossing& crossing : chain_) {
        portals_.push_back(crossing.portal);
    }
    const std::vector<Vec3> points =
        straighten_through(portals_, listener_->position, source_.position);

    EstimatedRoute estimated{{.listener = points.front(), .source = points.back()}};
    Route stretch{.listener = points.front()};
    for (std::size_t i = 0; i < chain_.size(); ++i) {
        const Portal& portal = *chain_[i].portal;
        const Vec3& point = points[i + 1];
        if (!chain_[i].shut) {
            stretch.bends.push_back({point});
            continue;
        }
        Route across{point - portal.normal * wall_margin,
                     {},
                     point + portal.normal * (portal.depth + wall_margin)};
        if (portal.open) {
            across = {toward(point, stretch.point(stretch.bends.size()), 2 * doorway_depth),
                      {{point}},
                      toward(point, points[i + 2], 2 * doorway_depth)};
            walls_.find_along(geometry_, across, {listener_->object, source_.object});
        }
        estimated.wall_db +=
            portal.open ? walls_.loss_db(geometry_.occlusion.frame()) : portal.wall_db;
        stretch.source = across.listener;
        if (!append_stretch(std::move(stretch), estimated)) {
            return;
        }
        across.measure_length();
        estimated.route.length += across.length;
        for (std::size_t k = 0; k < across.bends.size() + 2; ++k) {
            estimated.route.bends.push_back({across.point(k)});
        }
        stretch = {.listener = across.source};
    }
    stretch.source = points.back();
    if (append_stretch(std::move(stretch), estimated)) {
        routes_.push_back(std::move(estimated));
    }
}

bool RouteEstimator::append_stretch(Route stretch, EstimatedRoute& estimated)
{
    if (Route taut = stretch; go_round(taut, work_per_stretch)) {
        stretch = std::move(taut);
    } else {
        for (std::size_t i = 0; i <= stretch.bends.size(); ++i) {
            if (!charge_leg(stretch.point(i), stretch.point(i + 1), estimated)) {
                return false;
            }
        }
    }
    stretch.measure_length();
    Route& route = estimated.route;
    route.length += stretch.length;
    route.bends.insert(route.bends.end(), stretch.bends.begin(), stretch.bends.end());
    return true;
}

bool RouteEstimator::charge_leg(const Vec3& from, const Vec3& to, EstimatedRoute& estimated)
{
    const std::span<const Layer> found = geometry_.occlusion.layers(from, to);
    layers_.assign(found.begin(), found.end());
    const Frame& frame = geometry_.occlusion.frame();
    const float length = (to - from).norm();
    bool is_blocked = false;
    for (const Layer& layer : layers_) {
        if (layer.object == listener_->object || layer.object == source_.object) {
            continue;
        }
        if (!trusts_rooms_) {
            return false;
        }
        if (frame.find(layer.object)->role == Role::architecture) {
            is_blocked = true;
            continue;
        }
        Route past{.listener = toward(from, to, std::max(0.0F, layer.enter - wall_margin)),
                   .source = toward(from, to, layer.exit + wall_margin)};
        if (go_round(past, work_per_prop)) {
            is_blocked = true;
        } else {
            walls_.find(geometry_, {past.listener, listener_->object},
                        {past.source, source_.object});
            estimated.wall_db += walls_.loss_db(frame);
        }
    }
    if (is_blocked) {
        estimated.rough = true;
        estimated.route.length += guess_a + guess_b * length;
    }
    return true;
}

bool RouteEstimator::go_round(Route& route, std::uint64_t /*work*/)
{
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3 leg = route.point(i + 1) - route.point(i);
        if (geometry_.rays.any({route.point(i), leg, leg.norm()})) {
            return false;
        }
    }
    return true;
}

} // namespace atrium::sound::acoustics
