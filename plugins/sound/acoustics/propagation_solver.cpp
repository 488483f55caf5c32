#include "propagation_solver.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <sound/diffraction.hpp>
#include <sound/nearest_air.hpp>

#include "sphere_sampling.hpp"

// Works out how one source is heard: its loss in each band, its direction, and its reverb send. All
// energies are relative to free field at the straight distance.
//
// 1. An end that lies inside matter is moved to the nearest air, or to both sides of a thin solid.
// 2. AirRoutes gives the routes through the air. Each keeps the energy that the diffraction law
//    gives for its detour, times its openness, which is the share that its narrowest gap lets
//    through. The loudest, A, counts.
// 3. If the straight line is blocked, sound also comes through matter: along that line, along
//    routes that may cross light matter such as a shut door, and along routes that room_routes
//    proposes. Each is charged for the walls that it really crosses, and for its detour. The
//    loudest, E, counts.
// 4. The total is A + (1 - A) E. The direction blends the routes' first legs, with weights that
//    fall to zero before a route is dropped, so that it does not jump.
// 5. The reverb send is the share of the source's power that reaches the listener's room.

namespace atrium::sound::acoustics {
namespace {

/// Radians. A route that arrives within this angle of a better one counts for less, so that a
/// doorway does not weigh more for having had several routes found through it.
constexpr float distinct_angle = 10 * pi / 180;
/// The work that is charged for solving a source, for finding the walls on one leg, and for an
/// estimate, apart from what AirRoutes counts.
constexpr std::uint64_t work_per_source = 30;
constexpr std::uint64_t work_per_leg = 8;
constexpr std::uint64_t work_per_estimate = 100;

Vec3 direction_of(const Vec3& way)
{
    // A vector that is weighted by energy may be so short that its square underflows.
    const float longest = way.cwiseAbs().maxCoeff();
    return longest > 1e-30F ? Vec3((way / longest).normalized()) : Vec3(-Vec3::UnitZ());
}

Vec3 first_leg(const Route& route)
{
    return direction_of((route.bends.empty() ? route.source : route.bends.front().point) -
                        route.listener);
}

/// Blends the routes' first legs. A route's weight falls to zero as its detour exceeds the best
/// one's by three times that detour, or by audible_excess if that is less.
Vec3 blended_direction(std::span<const Route> routes, float distance)
{
    // A narrow gap counts as the extra detour that would cost as much in the mid band.
    std::vector<std::pair<float, Vec3>> arrivals;
    for (const Route& route : routes) {
        const float half = half_energy_detour()[mid_band];
        arrivals.emplace_back((std::max(0.0F, route.length - distance) + half) / route.openness -
                                  half,
                              first_leg(route));
    }
    std::ranges::stable_sort(arrivals, {}, &std::pair<float, Vec3>::first);
    const float window = std::min(audible_excess, 3 * arrivals.front().first);
    Vec3 sum = arrivals.front().second;
    for (std::size_t i = 1;
         i < arrivals.size() && arrivals[i].first - arrivals.front().first < window; ++i) {
        const auto& [detour, direction] = arrivals[i];
        float weight = std::pow(1 - (detour - arrivals.front().first) / window, 2.0F);
        for (std::size_t better = 0; better < i; ++better) {
            weight *= std::min(1.0F, (direction - arrivals[better].second).norm() / distinct_angle);
        }
        sum += weight * direction;
    }
    return sum.norm() > 1e-3F ? Vec3(sum.normalized()) : arrivals.front().second;
}

Vec3 departure_of(const Route& route)
{
    return direction_of(route.point(route.bends.size()) - route.source);
}

} // namespace

void PropagationSolver::update(SourcePaths& paths, const Endpoint& source, const Endpoint& listener,
                               std::optional<RouteEffort> effort)
{
    const auto solve = [&](SourcePaths& side, const Endpoint& from, const Endpoint& to) {
        // Only the near side of a thin solid gets searches. A far side has its straight line led
        // round what blocks it, and is estimated if that fails.
        const bool is_unsearched = &side != &paths && effort == RouteEffort::follow;
        if (is_unsearched) {
            side.through_air.assign(1, straight_);
        }
        update_routes(side, from, to, effort);
        if (is_unsearched && side.through_air.empty()) {
            estimate_placed(side, from, to);
        } else {
            find_routes_round_walls(side, from, to, effort);
            evaluate(side, from, to, effort.has_value(), round_walls_);
        }
    };
    solve_each_side(paths, source, listener, solve);
}

// The routes that the rooms propose run straight from portal to portal. One that leaves by a window
// and then goes round the house, or round someone who stands in the way, needs the estimator's
// rays.
void PropagationSolver::find_routes_round_walls(const SourcePaths& paths, const Endpoint& source,
                                                const Endpoint& listener,
                                                std::optional<RouteEffort> effort)
{
    // Whatever crosses a wall and then takes a detour is far fainter than this.
    constexpr float audible_energy = 1e-4F;
    round_walls_.clear();
    const auto is_loud = [](const Route& route) {
        return diffracted_energy(route)[mid_band] * route.openness > audible_energy;
    };
    if (!effort || walls_.empty() || std::ranges::any_of(paths.through_air, is_loud)) {
        return;
    }
    const auto add_from = [&](const Endpoint& start, const Endpoint& end) {
        for (const EstimatedRoute& each : estimated_routes(start, end, *effort)) {
            if (!each.wall_db.isZero(0)) {
                round_walls_.push_back(each);
            }
        }
    };
    if (effort == RouteEffort::settle) {
        estimator_.forget();
        add_from(source, listener);
        for (EstimatedRoute& each : round_walls_) {
            each.route.reverse();
        }
        estimator_.forget();
    }
    add_from(listener, source);
}

std::span<const EstimatedRoute> PropagationSolver::estimated_routes(const Endpoint& listener,
                                                                    const Endpoint& source,
                                                                    RouteEffort effort)
{
    const std::uint64_t before = listener_rooms_.graph().work();
    const std::span<const EstimatedRoute> routes = estimator_.estimate(listener, source, effort);
    work_ += work_per_estimate + listener_rooms_.graph().work() - before;
    return routes;
}

void PropagationSolver::estimate(SourcePaths& paths, const Endpoint& source,
                                 const Endpoint& listener)
{
    const auto solve = [&](SourcePaths& side, const Endpoint& from, const Endpoint& to) {
        estimate_placed(side, from, to);
    };
    solve_each_side(paths, source, listener, solve);
}

void PropagationSolver::estimate_placed(SourcePaths& paths, const Endpoint& source,
                                        const Endpoint& listener)
{
    update_routes(paths, source, listener, std::nullopt);
    std::span<const EstimatedRoute> routes;
    if (!walls_.empty()) {
        routes = estimated_routes(listener, source, RouteEffort::follow);
    }
    const bool has_air = !routes.empty() && routes.front().wall_db.isZero(0);
    if (has_air) {
        paths.through_air.push_back(routes.front().route);
    }
    evaluate(paths, source, listener, false, routes.subspan(has_air ? 1 : 0));
    // A rough route is heard, but it is no path to draw.
    if (has_air && routes.front().rough) {
        paths.heard.paths = paths.heard.paths.subspan(1);
    }
}

void PropagationSolver::place_ends(Endpoint& source, Endpoint& listener)
{
    lay_straight_line(source, listener);
    // The test for matter costs several queries, and ends that see each other do not need it.
    if (!walls_.empty()) {
        const std::pair before(source.position, listener.position);
        source = in_air(source);
        listener = listener_in_air(listener);
        if (before != std::pair(source.position, listener.position)) {
            lay_straight_line(source, listener);
        }
    }
}

void PropagationSolver::lay_straight_line(const Endpoint& source, const Endpoint& listener)
{
    walls_.find(geometry_, source, listener);
    straight_ = {.listener = listener.position,
                 .source = source.position,
                 .length = (source.position - listener.position).norm()};
}

void PropagationSolver::evaluate(SourcePaths& paths, const Endpoint& source,
                                 const Endpoint& listener, bool off_the_line,
                                 std::span<const EstimatedRoute> estimated)
{
    work_ += work_per_source;
    paths.sound_paths.clear();
    paths.points.clear();
    point_counts_.clear();
    paths.heard.room = listener_rooms_.graph().room_near(source.position);
    const auto [next_room, share] = listener_rooms_.next_room_of(paths.heard.room, source.position);
    paths.heard.next_room = next_room;
    paths.heard.next_room_loss_db = std::min(silence_db, -db_from_energy(share));
    const Arrival air = air_arrival(paths);
    const Arrival matter =
        matter_arrival(paths, air, {source.object, listener.object}, off_the_line, estimated);
    const Spectrum energy = air.energy + (1 - air.energy) * matter.energy;
    paths.heard.loss_db = to_loss_db(energy);
    combine(air, matter, paths.heard);
    paths.heard.send_loss_db = to_loss_db(reverb_send(paths, energy));
    link_spans(paths);
}

void PropagationSolver::update_routes(SourcePaths& paths, const Endpoint& source,
                                      const Endpoint& listener, std::optional<RouteEffort> effort)
{
    const auto update_some = [&](Passage passage, bool wanted, std::vector<Route>& routes) {
        if (!wanted) {
            routes.clear();
        } else {
            geometry_.air.update_routes(listener, source, passage, *effort, routes);
        }
    };
    std::vector<Route>& routes = paths.through_air;
    update_some(Passage::air, effort.has_value(), routes);
    update_some(Passage::light_matter, effort && !walls_.empty(), paths.through_light);
    if (walls_.empty() && routes.empty()) {
        routes.push_back(straight_);
    }
}

void PropagationSolver::link_spans(SourcePaths& paths) const
{
    ATRIUM_ASSERT(point_counts_.size() == paths.sound_paths.size());
    std::span<const Vec3> points = paths.points;
    for (std::size_t i = 0; i < paths.sound_paths.size(); ++i) {
        paths.sound_paths[i].points = points.first(point_counts_[i]);
        points = points.subspan(point_counts_[i]);
    }
    ATRIUM_ASSERT(points.empty());
    paths.heard.paths = paths.sound_paths;
}

Endpoint PropagationSolver::in_air(const Endpoint& end)
{
    const Vec3 above =
        lift_onto_terrain(geometry_.terrain, geometry_.rays, end.position).value_or(end.position);
    return {geometry_.air.nearest_air({above, end.object}), end.object};
}

Endpoint PropagationSolver::listener_in_air(const Endpoint& listener)
{
    if (!known_listener_ || known_listener_->first != listener) {
        known_listener_.emplace(listener, in_air(listener).position);
    }
    return {known_listener_->second, listener.object};
}

void PropagationSolver::Arrival::add(const Route& route, const Spectrum& heard)
{
    if (heard[mid_band] > energy[mid_band]) {
        loudest = &route;
    }
    energy = energy.max(heard);
}

void PropagationSolver::add_path(SourcePaths& paths, PathKind kind, const Route& route,
                                 const Spectrum& energy)
{
    paths.sound_paths.push_back({kind, route.length, first_leg(route), to_loss_db(energy)});
    point_counts_.push_back(route.bends.size() + 2);
    for (std::size_t i = 0; i < point_counts_.back(); ++i) {
        paths.points.push_back(route.point(i));
    }
}

PropagationSolver::Arrival PropagationSolver::air_arrival(SourcePaths& paths)
{
    Arrival arrival;
    for (const Route& route : paths.through_air) {
        const Spectrum energy =
            (diffracted_energy(route) * route.openness).pow(scales_.diffraction) *
            geometry_.foliage.energy_left(route);
        arrival.add(route, energy);
        add_path(paths, route.bends.empty() ? PathKind::direct : PathKind::diffracted, route,
                 energy);
    }
    if (!paths.through_air.empty()) {
        arrival.direction = blended_direction(paths.through_air, straight_.length);
    }
    return arrival;
}

PropagationSolver::Arrival
PropagationSolver::matter_arrival(SourcePaths& paths, const Arrival& air,
                                  const std::array<ObjectId, 2>& ignored, bool off_the_line,
                                  std::span<const EstimatedRoute> estimated)
{
    Arrival arrival;
    if (walls_.empty()) {
        return arrival;
    }
    // Energy that bends round a wall does not also pass through it. Otherwise a line that only
    // clips a corner, and so crosses little matter, would be too loud.
    const Spectrum undiffracted = paths.through_air.empty()
                                      ? Spectrum(Spectrum::Ones())
                                      : Spectrum(1 - diffracted_energy(paths.through_air.front()));
    Vec3 weighted_direction = Vec3::Zero();
    const auto add = [&](const Route& route, const Spectrum& wall_db) {
        const Spectrum energy = from_loss_db(wall_db * scales_.transmission) * undiffracted *
                                diffracted_energy(route).pow(scales_.diffraction) *
                                geometry_.foliage.energy_left(route);
        arrival.add(route, energy);
        add_path(paths, PathKind::transmitted, route, energy);
        weighted_direction += first_leg(route) * energy[mid_band];
    };
    const auto add_each = [&](std::span<const Route> routes) {
        for (const Route& route : routes) {
            if (!route.bends.empty()) {
                work_ += work_per_leg * (route.bends.size() + 1);
                walls_.find_along(geometry_, route, ignored);
                if (!walls_.empty()) {
                    add(route, walls_.loss_db(geometry_.occlusion.frame()));
                }
            }
        }
    };
    add(straight_, walls_.loss_db(geometry_.occlusion.frame()));
    for (const EstimatedRoute& each : estimated) {
        add(each.route, each.wall_db);
    }
    add_each(paths.through_light);
    if (off_the_line) {
        // A route that is 20 dB fainter than what comes through the air makes no difference.
        listener_rooms_.propose(paths.heard.room, straight_.listener, straight_.source,
                                arrival.energy.max(air.energy / 100), through_rooms_);
        add_each(through_rooms_);
    }
    arrival.direction = direction_of(weighted_direction);
    return arrival;
}

void PropagationSolver::combine(const Arrival& air, Arrival matter, Propagation& heard)
{
    matter.energy *= 1 - air.energy;
    const float total = air.energy[mid_band] + matter.energy[mid_band];
    if (total < 1e-30F) {
        heard.direction = first_leg(straight_);
        heard.departure = departure_of(straight_);
        heard.length = straight_.length;
        heard.width = 0;
        return;
    }
    Vec3 direction = Vec3::Zero();
    Vec3 departure = Vec3::Zero();
    heard.length = heard.width = 0;
    for (const Arrival* arrival : {&air, &std::as_const(matter)}) {
        if (const float share = arrival->energy[mid_band] / total; share > 1e-4F) {
            direction += share * arrival->direction;
            departure += share * departure_of(*arrival->loudest);
            heard.length += share * arrival->loudest->length;
            // Sound that comes straight through a doorway is as narrow as its source.
            if (air.energy[mid_band] < 1) {
                heard.width += share * (1 - air.energy[mid_band]) *
                               listener_rooms_.width_along(*arrival->loudest);
            }
        }
    }
    heard.direction = direction_of(direction);
    heard.departure = direction_of(departure);
}

Spectrum PropagationSolver::reverb_send(const SourcePaths& paths, const Spectrum& energy) const
{
    const RegionId room = paths.heard.room;
    if (room == no_region || listener_rooms_.listeners_room() == no_region) {
        return energy * listener_rooms_.nearness(straight_.length);
    }
    if (room == listener_rooms_.listeners_room()) {
        // An obstacle hides the source, but not its reverb, unless it shuts the source in.
        float openness = 0;
        for (const Route& route : paths.through_air) {
            openness = std::max(openness, route.openness);
        }
        return energy.max(openness) * listener_rooms_.nearness(paths.heard.length);
    }
    // The rooms may miss a way in. So the send is at least the share of the audible sound that
    // would fall on a doorway of this many square metres.
    constexpr float doorway_area = 2;
    const float on_a_doorway =
        doorway_area / (4 * pi * straight_.length * straight_.length + 2 * doorway_area);
    return listener_rooms_.flow_from(room)
        .share_from(room, straight_.source)
        .max(energy * on_a_doorway);
}

} // namespace atrium::sound::acoustics
