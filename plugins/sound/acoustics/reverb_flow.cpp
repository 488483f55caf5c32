#include "reverb_flow.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "sphere_sampling.hpp"

// Works out how reverberant sound flows from room to room, by the diffuse-field model of coupled
// rooms. A room's field leaves by each portal in proportion to the portal's area times its
// transmittance. What enters by a portal of the listener's room is heard from there, by the solid
// angle that the portal fills.
//
// 1. Rooms are ranked best first, outward from the listener's, and their portals couple them. The
//    outside absorbs all that reaches it.
// 2. coupled_rooms solves their energy balance, in which sound flows in every direction.
// 3. Each room keeps its main exits. The sound that falls straight on those from a source feeds the
//    rooms beyond, and the rest feeds the source's own.
//
// Each step does a bounded amount of work, and answers are valid only after the last.

namespace atrium::sound::acoustics {
namespace {

/// How many of a room's exits are checked for sound that falls straight on them. It is paid for
/// each source. The listener's room has more, since all of its neighbours are heard.
constexpr std::size_t max_exits = 6;
constexpr std::size_t max_listeners_exits = 32;
/// An exit is dropped if it matters less than this share of the best one.
constexpr float least_exit_share = 1e-4F;
/// A portal that leads away from the listener is an exit only if it lets more than this through,
/// since the sound has to come back.
constexpr float least_outward_transmittance = 1e-3F;
/// A room that sends less of its power than this, -80 dB, to the listener's room is not searched
/// beyond.
constexpr float min_share = 1e-8F;
/// A diffuse field of unit irradiance is this many times as strong as a watt's direct sound at 1 m.
constexpr float level_per_irradiance = 16 * pi;
/// Metres. Within this distance, a source outdoors excites the same surfaces as one at the listener
/// would.
constexpr float outdoor_reach = 10;
/// The share that is still heard of a doorway that is out of sight, or is seen edge on.
constexpr float hidden_share = 0.2F;

/// The solid angle of a portal's outline, in steradians, divided by the outline's area.
float solid_angle_per_area(const Portal& portal, const Vec3& eye)
{
    const Vec3 middle = (portal.center - eye).normalized();
    float angle = 0;
    float area = 1e-6F;
    for (std::size_t i = 0; i < portal.outline.size(); ++i) {
        const Vec3& one = portal.outline[i];
        const Vec3& next = portal.outline[(i + 1) % portal.outline.size()];
        const Vec3 a = (one - eye).normalized();
        const Vec3 b = (next - eye).normalized();
        // Van Oosterom and Strackee's formula for a triangle.
        angle += 2 * std::atan2(std::abs(middle.dot(a.cross(b))), 1 + middle.dot(a + b) + a.dot(b));
        area += (one - portal.center).cross(next - portal.center).norm() / 2;
    }
    return angle / area;
}

/// Returns the share of the sphere around the listener that one square metre of a portal fills, and
/// its direction.
Leak leak_to_listener(RoomGraph& graph, const Portal& portal, const Endpoint& listener)
{
    const Vec3 way = portal.center - listener.position;
    const float radius = portal.radius();
    // The cosine of half the angle that the portal would fill as a disc that faces the listener.
    const float narrowness = way.norm() / std::hypot(way.norm(), radius);
    const float seen =
        portal.open ? std::lerp(hidden_share, 1.0F, graph.visible_share(portal, listener)) : 1;
    const float share = seen * std::max(solid_angle_per_area(portal, listener.position) / (4 * pi),
                                        hidden_share * (1 - narrowness) / 2 / portal.area);
    const Vec3 toward = (way + portal.normal * radius / 2).normalized();
    return {Spectrum::Constant(share), toward * share * (1 + narrowness) / 2};
}

} // namespace

float reverb_reach_of(const std::optional<Region>& room)
{
    return room && !room->outside ? 1.5F * std::cbrt(room->volume) : outdoor_reach;
}

float nearness_of(float distance, float reach)
{
    return distance > reach ? reach * reach / (distance * distance) : 1;
}

void ReverbFlow::begin(RoomGraph& graph, const Building& building, RegionId from,
                       const Endpoint& listener, float transmission_scale)
{
    building_ = &building;
    listener_ = listener;
    transmission_scale_ = transmission_scale;
    reach_ = reverb_reach_of(graph.find(from));
    room_of(graph, from).estimate = 1;
    open_.emplace(1, from);
}

bool ReverbFlow::step(RoomGraph& graph)
{
    if (!untaken_.empty()) {
        take_in(graph, *untaken_.back());
        untaken_.pop_back();
    } else if (!open_.empty()) {
        Room& room = rooms_.at(open_.top().second);
        open_.pop();
        if (!room.is_ranked) {
            visit(graph, room);
        }
    } else if (eliminated_ < ranked_.size()) {
        graph.count_work(1 + ranked_[ranked_.size() - ++eliminated_]->eliminate() / 8);
    } else if (substituted_ < ranked_.size()) {
        graph.count_work(1 + ranked_[substituted_++]->substitute() / 8);
    } else if (finished_ < ranked_.size()) {
        Room& room = *ranked_[finished_++];
        graph.count_work(1 + room.exits.size() / 4);
        keep_main_exits(room);
    } else {
        return false;
    }
    return true;
}

ReverbFlow::Room& ReverbFlow::room_of(RoomGraph& graph, RegionId id)
{
    const auto [entry, is_new] = rooms_.try_emplace(id);
    Room& room = entry->second;
    if (is_new) {
        room.id = id;
        room.volume = graph.find(id).value_or(Region()).volume;
        room.absorption = graph.absorption_of(id);
    }
    return room;
}

void ReverbFlow::visit(RoomGraph& graph, Room& room)
{
    room.is_ranked = true;
    room.rank = ranked_.size();
    ranked_.push_back(&room);
    if (room.estimate < min_share) {
        return;
    }
    if (graph.is_outside(room.id)) {
        untaken_ = building_->facade;
    } else {
        for (Portal& portal : building_->rooms.at(room.id)->portals) {
            untaken_.push_back(&portal);
        }
    }
    std::ranges::reverse(untaken_);
    graph.count_work(1 + untaken_.size() / 4);
}

// Two rooms are coupled from the side of the one that is ranked first, so that it is done once.
void ReverbFlow::take_in(RoomGraph& graph, Portal& portal)
{
    if (portal.area <= 0) {
        return;
    }
    Room& room = *ranked_.back();
    Room& beyond = room_of(graph, portal.to);
    if (beyond.is_ranked) {
        return;
    }
    graph.count_work(room.rank == 0 ? 5 : 2);
    const Spectrum& transmittance = graph.transmittance_of(portal, transmission_scale_);
    const Spectrum area = transmittance * portal.area;
    room.absorption += area;
    beyond.absorption += area;
    if (!graph.is_outside(portal.to)) {
        beyond.link_to(room, area);
    }
    float nearness = 0;
    if (room.rank == 0) {
        nearness = nearness_of((portal.center - listener_.position).norm(), reach_);
        beyond.share += area * nearness;
        if (!graph.is_outside(portal.to)) {
            beyond.heard.add(leak_to_listener(graph, portal, listener_), area);
        }
    }
    beyond.exits.push_back({&room, portal.center + portal.normal * portal.depth, portal.normal,
                            portal.area, transmittance, nearness});
    if (transmittance[mid_band] > least_outward_transmittance) {
        room.exits.push_back({&beyond, portal.center, -portal.normal, portal.area, transmittance});
    }
    beyond.outflow += area.maxCoeff() * room.estimate;
    beyond.estimate = std::min(1.0F, beyond.outflow / beyond.absorption.minCoeff());
    open_.emplace(beyond.estimate, portal.to);
}

void ReverbFlow::keep_main_exits(Room& room)
{
    const auto weight = [&](const Exit& exit) {
        return exit.area * exit.transmittance[mid_band] *
               (room.rank == 0 ? exit.to->heard.energy : exit.onward())[mid_band];
    };
    std::vector<Exit>& exits = room.exits;
    auto end = exits.begin() + static_cast<std::ptrdiff_t>(std::min(
                                   exits.size(), room.rank == 0 ? max_listeners_exits : max_exits));
    std::ranges::partial_sort(exits, end, std::greater<>(), weight);
    end = std::find_if(exits.begin(), end, [&](const Exit& exit) {
        return weight(exit) < least_exit_share * weight(exits.front());
    });
    exits.erase(end, exits.end());
}

// It is a half for a source right in an opening.
Spectrum ReverbFlow::Exit::passed_from(const Vec3& source) const
{
    const Vec3 way = source - center;
    const float facing = std::max(hidden_share, normal.dot(way.normalized()));
    return transmittance * (area / (4 * pi * way.squaredNorm() / facing + 2 * area));
}

Leak ReverbFlow::leak_of(RegionId room) const
{
    Leak leak;
    if (const auto found = rooms_.find(room); found != rooms_.end()) {
        leak.add(found->second.heard, found->second.response.max(1e-30F).inverse());
    }
    return leak;
}

float ReverbFlow::level_of(RegionId room) const
{
    const auto found = rooms_.find(room);
    return found != rooms_.end() ? level_per_irradiance * found->second.heard.energy.maxCoeff() : 0;
}

Spectrum ReverbFlow::share_from(RegionId room, const Vec3& source) const
{
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return Spectrum::Zero();
    }
    Spectrum kept = Spectrum::Ones();
    Spectrum share = Spectrum::Zero();
    for (const Exit& exit : found->second.exits) {
        const Spectrum passed = exit.passed_from(source);
        kept -= passed;
        share += passed * exit.onward();
    }
    return (share + kept.max(0) * found->second.share).min(1);
}

ReverbFlow::Send ReverbFlow::next_room_of(RegionId room, const Vec3& source) const
{
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return {};
    }
    const Room& own = found->second;
    float kept = 1;
    float heard = 0;
    CoupledRoom::Tail tail;
    const auto feed = [&](const CoupledRoom& fed, float power) {
        heard += power * fed.heard.energy[mid_band];
        tail.consider(fed.tail, power, own);
    };
    for (const Exit& exit : own.exits) {
        const float passed = exit.passed_from(source)[mid_band];
        kept -= passed;
        feed(*exit.to, passed);
    }
    feed(own, std::max(kept, 0.0F));
    if (tail.room == nullptr || tail.room == &own || level_per_irradiance * heard < min_share) {
        return {};
    }
    return {tail.room->id, std::min(1.0F, heard / tail.room->heard.energy[mid_band])};
}

} // namespace atrium::sound::acoustics
