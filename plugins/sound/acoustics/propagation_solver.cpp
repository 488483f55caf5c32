#include "propagation_solver.hpp"

#include <algorithm>

#include <sound/terrain_tracker.hpp>

#include "long_range.hpp"

namespace atrium::acoustics {
namespace {

/// A route that arrives within this angle of a better one counts for less.
constexpr float distinct_angle = 10 * pi / 180;

Vec3 direction_of(const Vec3& way)
{
    // Ways that are weighted by energy may be too short to square.
    const float longest = way.cwiseAbs().maxCoeff();
    return longest > 1e-30F ? Vec3((way / longest).normalized()) : Vec3(-Vec3::UnitZ());
}

Vec3 first_leg(const Route& route)
{
    return direction_of((route.bends.empty() ? route.source : route.bends.front().point) -
                        route.listener);
}

/// A blend of first legs, in which no route has any weight as it comes or goes. Those count that
/// are within three times the best one's detour.
Vec3 blended_direction(std::span<const Route> routes, float distance)
{
    // A gap counts as the detour that would cost as much.
    std::vector<std::pair<float, Vec3>> arrivals;
    for (const Route& route : routes) {
        const float half = sound::half_energy_detour()[sound::mid_band];
        arrivals.emplace_back((std::max(0.0F, route.length - distance) + half) / route.openness -
                                  half,
                              first_leg(route));
    }
    std::ranges::stable_sort(arrivals, {}, &std::pair<float, Vec3>::first);
    const float window = std::min(sound::audible_excess, 3 * arrivals.front().first);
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

bool Hearing::update(Trail& trail, const Endpoint& source, const Endpoint& listener,
                     std::optional<RouteEffort> effort)
{
    if (is_overland(geometry_, listener.position, source.position)) {
        return update_overland(trail, in_air(source), listener_in_air(listener), effort);
    }
    return update_near(trail, source, listener, effort, Side::listeners);
}

bool Hearing::update_near(Trail& trail, Endpoint source, Endpoint listener,
                          std::optional<RouteEffort> effort, Side side)
{
    walls_.find(geometry_.occlusion, source, listener);
    // Looking for air costs several lines, and an end that the other can see needs none.
    if (!walls_.empty()) {
        const std::pair before(source.position, listener.position);
        source = in_air(source);
        listener = side == Side::listeners ? listener_in_air(listener) : listener;
        if (before != std::pair(source.position, listener.position)) {
            walls_.find(geometry_.occlusion, source, listener);
        }
    }
    straight_ = {.listener = listener.position,
                 .source = source.position,
                 .length = (source.position - listener.position).norm()};
    const bool knows = update_routes(trail, source, listener, effort, side);

    trail.paths.clear();
    trail.points.clear();
    point_counts_.clear();
    trail.heard.room =
        side == Side::listeners ? surroundings_.graph().room_near(source.position) : no_region;
    const auto [next_room, share] = trail.heard.room == surroundings_.listeners_room()
                                        ? surroundings_.next_room_of(source.position)
                                        : std::pair(no_region, 0.0F);
    trail.heard.next_room = next_room;
    trail.heard.next_room_loss_db = std::min(silence_db, -10 * std::log10(share));
    const Arrival air = hear_through_air(trail);
    const Arrival matter =
        hear_through_matter(trail, air, {source.object, listener.object}, effort.has_value());
    const sound::Spectrum energy = air.energy + (1 - air.energy) * matter.energy;
    trail.heard.loss_db = sound::to_loss_db(energy);
    combine(air, matter, trail.heard);
    trail.heard.send_loss_db = sound::to_loss_db(send_of(trail, energy));
    point_paths_at_their_points(trail);
    return knows;
}

bool Hearing::update_routes(Trail& trail, const Endpoint& source, const Endpoint& listener,
                            std::optional<RouteEffort> effort, Side side)
{
    // A search from each far source is made only if it has to be.
    effort = side == Side::sources && walls_.empty() ? std::nullopt : effort;
    AirRoutes& air = side == Side::sources && effort ? geometry_.air_at_sources() : geometry_.air;
    if (side == Side::sources && effort == RouteEffort::glance) {
        air.restart(listener);
    }
    bool knows = true;
    const auto update_some = [&](Passage passage, bool wanted, std::vector<Route>& routes) {
        if (!wanted) {
            routes.clear();
        } else if (!air.update_routes(listener, source, passage, *effort, routes)) {
            knows = false;
        }
    };
    std::vector<Route>& routes = trail.through_air;
    update_some(Passage::air, effort.has_value(), routes);
    update_some(Passage::light_matter, effort && !walls_.empty(), trail.through_light);
    if (walls_.empty()) {
        if (routes.empty()) {
            routes.push_back(straight_);
        }
    } else if (auto over = route_over_terrain(geometry_, listener, source);
               over && (routes.empty() || over->length + 0.01F < routes.front().length)) {
        routes.insert(routes.begin(), std::move(*over));
    }
    return knows;
}

bool Hearing::update_overland(Trail& trail, const Endpoint& source, const Endpoint& listener,
                              std::optional<RouteEffort> effort)
{
    const Route route = route_overland(geometry_, listener.position, source.position);
    const Vec3 near_gate = gate_of(route.listener, route.point(1));
    const Vec3 far_gate = gate_of(route.source, route.point(route.bends.size()));
    if (!trail.at_source) {
        trail.at_source = std::make_unique<Trail>();
    }
    const bool knows_there =
        update_near(*trail.at_source, {far_gate}, source, effort, Side::sources);
    const bool knows_here = update_near(trail, {near_gate}, listener, effort, Side::listeners);
    lead_on(trail, route, (near_gate - route.listener).norm() + (far_gate - route.source).norm());
    return knows_there && knows_here;
}

void Hearing::lead_on(Trail& trail, const Route& overland, float skipped)
{
    const Propagation& there = trail.at_source->heard;
    const SoundPath& way_out = *std::ranges::min_element(
        there.paths, {}, [](const SoundPath& path) { return path.loss_db[sound::mid_band]; });
    const float distance = (overland.source - overland.listener).norm();
    const sound::Spectrum onward =
        sound::from_loss_db(sound::to_spectrum(there.loss_db)) *
        sound::diffracted_energy(overland.length, distance).pow(scales_.diffraction);
    const auto less = [](const Bands& loss_db, const sound::Spectrum& kept) {
        return sound::to_loss_db(sound::from_loss_db(sound::to_spectrum(loss_db)) * kept);
    };

    std::vector<Vec3> points;
    point_counts_.clear();
    for (SoundPath& path : trail.paths) {
        const std::size_t before = points.size();
        points.insert(points.end(), path.points.begin(), path.points.end() - 1);
        std::ranges::transform(overland.bends, std::back_inserter(points), &Bend::point);
        points.insert(points.end(), way_out.points.rbegin() + 1, way_out.points.rend());
        point_counts_.push_back(points.size() - before);
        path.kind = std::max({path.kind, way_out.kind,
                              overland.bends.empty() ? PathKind::direct : PathKind::diffracted});
        path.length += overland.length + way_out.length - skipped;
        path.loss_db = less(path.loss_db, onward);
    }
    trail.points = std::move(points);
    point_paths_at_their_points(trail);

    Propagation& heard = trail.heard;
    heard.loss_db = less(heard.loss_db, onward);
    heard.send_loss_db =
        less(heard.send_loss_db, onward * std::pow(straight_.length / distance, 2.0F));
    heard.length += overland.length + there.length - skipped;
    heard.departure = there.direction;
    heard.room = surroundings_.graph().room_near(overland.source);
    heard.next_room = no_region;
    heard.next_room_loss_db = silence_db;
}

void Hearing::point_paths_at_their_points(Trail& trail) const
{
    std::span<const Vec3> points = trail.points;
    for (std::size_t i = 0; i < trail.paths.size(); ++i) {
        trail.paths[i].points = points.first(point_counts_[i]);
        points = points.subspan(point_counts_[i]);
    }
    trail.heard.paths = trail.paths;
}

Endpoint Hearing::in_air(const Endpoint& end)
{
    const Vec3 above =
        sound::surfaced(geometry_.terrain, geometry_.rays, end.position).value_or(end.position);
    return {geometry_.air.nearest_air({above, end.object}), end.object};
}

Endpoint Hearing::listener_in_air(const Endpoint& listener)
{
    if (!known_listener_ || known_listener_->first != listener) {
        known_listener_.emplace(listener, in_air(listener).position);
    }
    return {known_listener_->second, listener.object};
}

void Hearing::Arrival::add(const Route& route, const sound::Spectrum& heard)
{
    if (heard[sound::mid_band] > energy[sound::mid_band]) {
        loudest = &route;
    }
    energy = energy.max(heard);
}

void Hearing::add_path(Trail& trail, PathKind kind, const Route& route,
                       const sound::Spectrum& energy)
{
    trail.paths.push_back({kind, route.length, first_leg(route), sound::to_loss_db(energy)});
    point_counts_.push_back(route.bends.size() + 2);
    for (std::size_t i = 0; i < point_counts_.back(); ++i) {
        trail.points.push_back(route.point(i));
    }
}

Hearing::Arrival Hearing::hear_through_air(Trail& trail)
{
    Arrival arrival;
    for (const Route& route : trail.through_air) {
        const sound::Spectrum energy =
            (sound::diffracted_energy(route.length, straight_.length) * route.openness)
                .pow(scales_.diffraction);
        arrival.add(route, energy);
        add_path(trail, route.bends.empty() ? PathKind::direct : PathKind::diffracted, route,
                 energy);
    }
    if (!trail.through_air.empty()) {
        arrival.direction = blended_direction(trail.through_air, straight_.length);
    }
    return arrival;
}

Hearing::Arrival Hearing::hear_through_matter(Trail& trail, const Arrival& air,
                                              const std::array<ObjectId, 2>& ignored,
                                              bool off_the_line)
{
    Arrival arrival;
    if (walls_.empty()) {
        return arrival;
    }
    // What bends round a wall does not also go through it, or clipped corners would leak.
    const sound::Spectrum unbent =
        trail.through_air.empty()
            ? sound::Spectrum(sound::Spectrum::Ones())
            : sound::Spectrum(
                  1 - sound::diffracted_energy(trail.through_air.front().length, straight_.length));
    Vec3 pull = Vec3::Zero();
    const auto add = [&](const Route& route) {
        const sound::Spectrum energy =
            sound::from_loss_db(walls_.loss_db(geometry_.occlusion.frame()) *
                                scales_.transmission) *
            unbent *
            sound::diffracted_energy(route.length, straight_.length).pow(scales_.diffraction);
        arrival.add(route, energy);
        add_path(trail, PathKind::transmitted, route, energy);
        pull += first_leg(route) * energy[sound::mid_band];
    };
    const auto add_each = [&](std::span<const Route> routes) {
        for (const Route& route : routes) {
            if (!route.bends.empty()) {
                walls_.find_along(geometry_, route, ignored);
                if (!walls_.empty()) {
                    add(route);
                }
            }
        }
    };
    add(straight_);
    add_each(trail.through_light);
    if (off_the_line) {
        // Beside the air, one that is 20 dB fainter makes no difference.
        surroundings_.ways().propose(trail.heard.room, straight_.listener, straight_.source,
                                     arrival.energy.max(air.energy / 100), through_rooms_);
        add_each(through_rooms_);
    }
    arrival.direction = direction_of(pull);
    return arrival;
}

void Hearing::combine(const Arrival& air, Arrival matter, Propagation& heard)
{
    matter.energy *= 1 - air.energy;
    const float total = air.energy[sound::mid_band] + matter.energy[sound::mid_band];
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
        if (const float share = arrival->energy[sound::mid_band] / total; share > 1e-4F) {
            direction += share * arrival->direction;
            departure += share * departure_of(*arrival->loudest);
            heard.length += share * arrival->loudest->length;
            // What comes in a straight line through a doorway is as narrow as the source.
            if (air.energy[sound::mid_band] < 1) {
                heard.width += share * (1 - air.energy[sound::mid_band]) *
                               surroundings_.width_along(*arrival->loudest);
            }
        }
    }
    heard.direction = direction_of(direction);
    heard.departure = direction_of(departure);
}

sound::Spectrum Hearing::send_of(const Trail& trail, const sound::Spectrum& energy) const
{
    const RoomFlow& flow = surroundings_.flow();
    const RegionId room = trail.heard.room;
    if (room == no_region || surroundings_.listeners_room() == no_region) {
        return energy * flow.nearness(straight_.length);
    }
    if (room == surroundings_.listeners_room()) {
        // An obstacle hides the source, but not its reverb, unless it shuts the source in.
        float openness = 0;
        for (const Route& route : trail.through_air) {
            openness = std::max(openness, route.openness);
        }
        return energy.max(openness) * flow.nearness(trail.heard.length);
    }
    // The rooms do not know of every way in, so at least a doorway's worth of what is heard gets
    // in.
    constexpr float doorway_area = 2;
    const float on_a_doorway =
        doorway_area / (4 * pi * straight_.length * straight_.length + 2 * doorway_area);
    return flow.share_from(room, straight_.source).max(energy * on_a_doorway);
}

} // namespace atrium::acoustics
