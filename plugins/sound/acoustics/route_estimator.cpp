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
// 2. The shut portals divide a route into stretches through the air. AirRoutes::go_round leads each
//    round its obstacles, within a small budget of rays.
// 3. If that fails, the stretch stays rough. The rooms vouch for a way round architecture, so that
//    only adds a guess to the length. So does terrain, between points that are above it. Anything
//    else that cannot be gone round by itself counts as a wall.
//
// A settled answer of Acoustics takes the route through walls from here too, and guesses nothing:
// where the rays fail, it searches the air between the stretch's ends.
//
// While the rooms are not known, there is only step 2, from the straight line.
//
// Invariant: a route passes an obstacle free of charge only if something has shown a way
// round it. So a source that is sealed in stays sealed.

namespace atrium::sound::acoustics {
namespace {

/// The rays that may be spent on a route through the air, on each stretch of one through walls, and
/// on one prop. More would make fewer routes rough, but twenty listeners would then take over two
/// milliseconds.
constexpr std::uint64_t work_per_stretch = 260;
constexpr std::uint64_t work_beside_a_wall = 40;
constexpr std::uint64_t work_per_prop = 100;
/// Metres. The rays of a longer stretch are slow, so it gets half as many.
constexpr float long_stretch = 150;
/// The rays that a settled answer tries on a stretch, before it resorts to a search.
constexpr std::uint64_t work_before_a_search = 3000;
/// A rough stretch is taken to need this many times the detour that rays have shown it to need, and
/// besides to pass this many metres beside what blocks each leg. Both are fitted to settled
/// answers.
constexpr float detour_factor = 1.25F;
constexpr float passing_offset = 0.5F;
/// The detour for each hidden metre under a roof: if the line grazes the walls, as in a tunnel that
/// winds gently, and what is added if it meets them squarely. These are fitted too.
struct Winding {
    float grazing;
    float square;
};
/// Rooms end at narrow places, so the way through one is fairly straight. The outside is never
/// divided, and may take in a whole maze that is open to the sky somewhere.
constexpr Winding winding_in_a_room{0.006F, 0.045F};
constexpr Winding winding_in_a_maze{0.02F, 0.45F};
/// Metres. Two roofs that are far apart more likely have open ground between them than a maze.
constexpr float longest_winding = 25;
/// Metres. Anything higher, such as a sky box, leaves room to pass over what is below.
constexpr float highest_roof = 24;
/// A route through walls is not worth rays if it brings less than this share of what the air does.
constexpr float negligible_share = 0.05F;
/// Metres. A prop that a leg only clips is taken to be this large.
constexpr float least_prop_size = 0.5F;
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
        add_route(Trust::rays_only);
    }
    const bool has_air = !routes_.empty() && routes_.front().wall_db.isZero(0);
    const float to_beat =
        has_air ? negligible_share * energy_along(routes_.front().route.length) : 0;
    if (has_rooms && choose_chain(room, true, to_beat)) {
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
    float most = to_beat;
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
        if (is_shut != shut || passed <= most) {
            return;
        }
        std::vector<Vec3> points =
            straighten_through(portals_, listener_->position, source_.position);
        float length = 0;
        for (std::size_t i = 1; i < points.size(); ++i) {
            length += (points[i] - points[i - 1]).norm();
        }
        if (const float energy = passed * energy_along(length); energy > most) {
            most = energy;
            chain_.assign(chain.begin(), chain.end());
            points_ = std::move(points);
        }
    });
    return most > to_beat;
}

void RouteEstimator::add_route(Trust trust)
{
    EstimatedRoute estimated{{.listener = points_.front(), .source = points_.back()}};
    Route stretch{.listener = points_.front()};
    for (std::size_t i = 0; i < chain_.size(); ++i) {
        if (!chain_[i].shut_db) {
            stretch.bends.push_back({points_[i + 1]});
            continue;
        }
        const Route across = cross(i, stretch.point(stretch.bends.size()), estimated.wall_db);
        stretch.source = across.listener;
        if (!append_stretch(std::move(stretch), trust, estimated)) {
            return;
        }
        estimated.route.length += across.length;
        for (std::size_t k = 0; k < across.bends.size() + 2; ++k) {
            estimated.route.bends.push_back({across.point(k)});
        }
        stretch = {.listener = across.source};
    }
    stretch.source = points_.back();
    if (append_stretch(std::move(stretch), trust, estimated)) {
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

bool RouteEstimator::append_stretch(Route stretch, Trust trust, EstimatedRoute& estimated)
{
    Route& route = estimated.route;
    stretch.measure_length();
    const float rough_length = stretch.length;
    const bool is_shut =
        std::ranges::any_of(chain_, [](const Crossing& each) { return each.shut_db.has_value(); });
    const std::uint64_t work =
        is_shut ? work_beside_a_wall : work_per_stretch / (rough_length > long_stretch ? 2 : 1);
    const bool searches = is_shut && effort_ == RouteEffort::settle;
    if (searches ? go_round(stretch, work_before_a_search) || search_for(stretch)
                 : go_round(stretch, work)) {
        stretch.measure_length();
        route.length += stretch.length;
    } else if (trust == Trust::rooms && !searches) {
        Obstruction sum;
        for (std::size_t i = 0; i <= stretch.bends.size(); ++i) {
            inspect_leg(stretch.point(i), stretch.point(i + 1), sum);
        }
        route.length += rough_length;
        if (sum.round_obstacles > 0 || sum.over_the_ground > 0) {
            const float shown = detour_factor * (stretch.length - rough_length);
            route.length += std::max(shown, sum.over_the_ground) + sum.round_obstacles;
            estimated.rough = true;
        } else if (sum.wall_db.isZero(0)) {
            // Nothing is on the legs, so they slip through a seam.
            walls_.find_along(geometry_, stretch, {listener_->object, source_.object});
            sum.wall_db = walls_.loss_db(geometry_.occlusion.frame());
        }
        estimated.wall_db += sum.wall_db;
    } else {
        return false;
    }
    route.bends.insert(route.bends.end(), stretch.bends.begin(), stretch.bends.end());
    return true;
}

void RouteEstimator::inspect_leg(const Vec3& from, const Vec3& to, Obstruction& sum)
{
    const std::span<const Layer> found = geometry_.occlusion.layers(from, to);
    layers_.assign(found.begin(), found.end());
    std::erase_if(layers_, [&](const Layer& layer) {
        return layer.object == listener_->object || layer.object == source_.object;
    });
    const Frame& frame = geometry_.occlusion.frame();
    const auto role_of = [&](const Layer& layer) { return frame.find(layer.object)->role; };
    const auto is_above_ground = [&](const Vec3& point) {
        return geometry_.terrain.height(point.x(), point.z()).value_or(-infinity) <= point.y();
    };
    const float length = (to - from).norm();
    const bool passes_over = std::ranges::count(layers_, Role::terrain, role_of) > 0 &&
                             is_above_ground(from) && is_above_ground(to);
    if (passes_over) {
        sum.over_the_ground += geometry_.terrain.taut(from, to).length - length;
    }
    // The rooms lag behind an edit, and still have air where a new wall stands. That shows only in
    // a closed mesh, since an open one has no sure inside.
    const auto is_known_to_rooms = [&](const Layer& layer) {
        return role_of(layer) == Role::architecture &&
               (layer.exit - layer.enter < wall_margin ||
                !frame.find(layer.object)->mesh.closed() ||
                graph_.room_at(toward(from, to, (layer.enter + layer.exit) / 2)) == no_region);
    };
    bool goes_round = std::ranges::count(layers_, Role::architecture, role_of) > 0;
    float air_from = 0;
    for (auto next = layers_.begin(); next != layers_.end();) {
        // Layers that overlap are one obstacle.
        const float enter = next->enter;
        float exit = enter;
        bool is_vouched_for = true;
        for (; next != layers_.end() && next->enter <= exit + wall_margin; ++next) {
            exit = std::max(exit, next->exit);
            is_vouched_for = is_vouched_for && (is_known_to_rooms(*next) ||
                                                (passes_over && role_of(*next) == Role::terrain));
        }
        const float air_before = enter - std::exchange(air_from, exit);
        const float air_behind = (next != layers_.end() ? next->enter : length) - exit;
        if (is_vouched_for) {
            continue;
        }
        // A way round is easier to see from a little way off.
        const float size = std::max(exit - enter, least_prop_size);
        Route past{.listener = toward(from, to, enter - std::min(air_before / 2, size)),
                   .source = toward(from, to, exit + std::min(air_behind / 2, size))};
        if (can_sidestep(past.listener, past.source, size) || go_round(past, work_per_prop)) {
            goes_round = true;
        } else {
            walls_.find(geometry_, {past.listener, listener_->object},
                        {past.source, source_.object});
            sum.wall_db += walls_.loss_db(frame);
        }
    }
    if (goes_round) {
        sum.round_obstacles += guess_detour(from, to, layers_.front().enter, air_from);
    }
}

float RouteEstimator::guess_detour(const Vec3& from, const Vec3& to, float enter, float exit)
{
    float at_the_ends = 0;
    for (const float in_the_clear : {enter, (to - from).norm() - exit}) {
        at_the_ends += std::hypot(in_the_clear, passing_offset) - in_the_clear;
    }
    // Under a roof there is no way over the top, so a long stretch that is hidden has to wind. It
    // does so the more, the more squarely it meets the walls.
    const Endpoint start{from, listener_->object};
    const Endpoint end{to, source_.object};
    const float hidden = exit - enter;
    const RegionId room = graph_.room_at(from);
    const bool is_in_a_room = room != no_region && !graph_.is_outside(room);
    const Winding& winding = is_in_a_room ? winding_in_a_room : winding_in_a_maze;
    if (hidden * (winding.grazing + winding.square) <= at_the_ends ||
        !(is_in_a_room || are_roofed(start, end))) {
        return at_the_ends;
    }
    const float sine = (sine_of_incidence(start, to) + sine_of_incidence(end, from)) / 2;
    const float per_metre = winding.grazing + winding.square * sine * sine;
    return std::max(at_the_ends, std::min(hidden * per_metre, longest_winding));
}

// Each end casts five rays upward. A tree or a doorway leaves at least one of them free at each
// end, whereas a hole in a roof seldom lets out more than one in all.
bool RouteEstimator::are_roofed(const Endpoint& start, const Endpoint& end)
{
    const std::array<Vec3, 5> ways{{{0, 1, 0}, {1, 1, 0}, {-1, 1, 0}, {0, 1, 1}, {0, 1, -1}}};
    int free = 0;
    for (const Vec3& way : ways) {
        for (const Endpoint& each : {start, end}) {
            if (!geometry_.rays.any({each.position, way, highest_roof, all_layers, each.object}) &&
                ++free > 1) {
                return false;
            }
        }
    }
    return true;
}

float RouteEstimator::sine_of_incidence(const Endpoint& from, const Vec3& to)
{
    const Vec3 way = to - from.position;
    const auto hit =
        geometry_.rays.closest({from.position, way, way.norm(), all_layers, from.object});
    return hit ? std::abs(hit->normal.dot(way.normalized())) : 0;
}

bool RouteEstimator::can_sidestep(const Vec3& from, const Vec3& to, float size)
{
    const auto is_free = [&](const Vec3& a, const Vec3& b) {
        return !geometry_.rays.any({a, b - a, (b - a).norm()});
    };
    const Vec3 aside = (to - from).unitOrthogonal();
    const Vec3 over = (to - from).normalized().cross(aside);
    for (const float distance : {size, 3 * size}) {
        for (const Vec3& way : {aside, Vec3(-aside), over, Vec3(-over)}) {
            const Vec3 first = from + way * distance;
            const Vec3 last = to + way * distance;
            if (is_free(first, last) && is_free(from, first) && is_free(last, to)) {
                return true;
            }
        }
    }
    return false;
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
