#include "reverb_flow.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sphere_sampling.hpp"

// Estimates how reverberant sound flows from room to room, by the diffuse-field model of coupled
// rooms. A room's field leaves by each portal in proportion to the portal's area times its
// transmittance, over the room's total absorption. What leaves by a portal of the listener's room
// is heard from there, by the solid angle that the portal fills.
//
// Rooms are visited best first, outward from the listener's, and sound flows only into rooms that
// were visited earlier. So the flow has no cycles, and one pass replaces a system of equations. The
// price is that sound which goes away from the listener and comes back is left out.

namespace atrium::sound::acoustics {
namespace {

/// How many of a room's exits are checked for sound that falls straight on them. It is paid for
/// each source.
constexpr std::size_t max_exits = 6;
/// A room that sends less of its power than this, -80 dB, to the listener's room is not searched
/// beyond.
constexpr float min_share = 1e-8F;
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
ReverbFlow::Leak leak_to_listener(RoomGraph& graph, const Portal& portal, const Endpoint& listener)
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

float share_falling_on(float area, const Vec3& normal, const Vec3& way)
{
    const float facing = std::max(hidden_share, normal.dot(way.normalized()));
    return area / (4 * pi * way.squaredNorm() / facing + 2 * area);
}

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
    from_ = from;
    listener_ = listener;
    transmission_scale_ = transmission_scale;
    reach_ = reverb_reach_of(graph.find(from));
    open_.emplace(1, from);
}

bool ReverbFlow::step(RoomGraph& graph)
{
    if (!untaken_.empty()) {
        take_in(graph, *untaken_.back());
        untaken_.pop_back();
        return true;
    }
    if (open_.empty() || open_.top().first < min_share) {
        return false;
    }
    const RegionId id = open_.top().second;
    open_.pop();
    if (!std::exchange(rooms_[id].done, true)) {
        visit(graph, id);
    }
    return true;
}

void ReverbFlow::visit(RoomGraph& graph, RegionId id)
{
    visited_ = id;
    if (graph.is_outside(id)) {
        untaken_ = building_->facade;
    } else {
        for (Portal& portal : building_->rooms.at(id)->portals) {
            untaken_.push_back(&portal);
        }
    }
    std::ranges::reverse(untaken_);
    graph.count_work(1 + untaken_.size() / 4);
}

void ReverbFlow::take_in(RoomGraph& graph, Portal& portal)
{
    if (rooms_[portal.to].done || portal.area <= 0) {
        return;
    }
    const Room& room = rooms_[visited_];
    const bool is_first = visited_ == from_;
    graph.count_work(is_first ? 5 : 2);
    const Spectrum onward = room.absorption.inverse();
    const Spectrum& transmittance = graph.transmittance_of(portal, transmission_scale_);
    const Spectrum share = is_first ? Spectrum(Spectrum::Constant(nearness_of(
                                          (portal.center - listener_.position).norm(), reach_)))
                                    : room.diffuse_share();
    const Leak leak =
        is_first ? leak_to_listener(graph, portal, listener_)
                 : Leak{room.leak.energy * onward, room.leak.weighted_direction * onward[mid_band]};
    const Room& beyond =
        add_exit(graph, portal, share * transmittance,
                 {leak.energy * transmittance, leak.weighted_direction * transmittance[mid_band]});
    open_.emplace(beyond.diffuse_share().maxCoeff(), portal.to);
}

ReverbFlow::Room& ReverbFlow::add_exit(RoomGraph& graph, const Portal& portal,
                                       const Spectrum& share, const Leak& leak)
{
    Room& room = rooms_[portal.to];
    const Exit exit{portal.center + portal.normal * portal.depth, portal.normal, portal.area,
                    share * portal.area};
    room.absorption = graph.absorption_of(portal.to);
    room.weight += exit.weight;
    room.leak.energy += leak.energy * portal.area;
    room.leak.weighted_direction += leak.weighted_direction * portal.area;
    const auto rank = [](const Exit& each) { return -each.weight[mid_band]; };
    room.exits.insert(std::ranges::upper_bound(room.exits, rank(exit), {}, rank), exit);
    if (room.exits.size() > max_exits) {
        room.exits.pop_back();
    }
    return room;
}

ReverbFlow::Leak ReverbFlow::leak_of(RegionId room) const
{
    const auto found = rooms_.find(room);
    return found != rooms_.end() ? found->second.leak : Leak{};
}

Spectrum ReverbFlow::share_from(RegionId room, const Vec3& source) const
{
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return Spectrum::Zero();
    }
    // Besides the diffuse field, some of the source's sound falls straight on the exits.
    Spectrum share = found->second.diffuse_share();
    for (const Exit& exit : found->second.exits) {
        share += exit.weight / exit.area *
                 share_falling_on(exit.area, exit.normal, source - exit.center);
    }
    return share.min(1);
}

} // namespace atrium::sound::acoustics
