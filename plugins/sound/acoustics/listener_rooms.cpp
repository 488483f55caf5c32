#include "listener_rooms.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "sphere_sampling.hpp"

namespace atrium::sound::acoustics {

void ListenerRooms::centre_on(const Endpoint& listener, const Box& sources)
{
    const bool refocused = graph_.focus_on(sources.merged(Box(listener.position)));
    if (pending_) {
        graph_.pin(pending_->first, pending_->second);
        pending_.reset();
    } else if (listener_ == listener && !refocused) {
        return;
    }
    listener_ = listener;
    ++version_;
    room_ = graph_.room_near(listener.position);
    routes_.compute(graph_, room_, listener.position, transmission_scale_);
    flow_.compute(graph_, room_, listener, transmission_scale_);
    wide_portals_.clear();
    std::ranges::copy_if(
        graph_.portals_of(room_), std::back_inserter(wide_portals_), [&](const Portal* portal) {
            return 40 * portal->radius() > (portal->center - listener.position).norm();
        });
}

float ListenerRooms::width_along(const Route& route)
{
    // Metres. A tight route touches the door jamb, which may lie this far outside the portal's
    // outline.
    constexpr float slack = 0.3F;
    // Degrees. If it were wider, sound through a wall would have too little direction.
    constexpr float widest = 90;
    // Metres. Within this distance of the portal the width falls to zero, so that it does not jump
    // as the listener steps through.
    constexpr float threshold = 0.5F;

    float travelled = 0;
    for (std::size_t leg = 0; leg <= route.bends.size(); ++leg) {
        const Vec3& from = route.point(leg);
        const Vec3 way = route.point(leg + 1) - from;
        const Portal* crossed = nullptr;
        float distance = 0;
        for (const Portal* each : wide_portals_) {
            const Portal& portal = *each;
            const float ahead = portal.normal.dot(portal.center - from);
            const float pace = portal.normal.dot(way);
            // The outline of a wall may enclose a door, so the smallest portal that is crossed
            // counts.
            if (ahead < 0 || ahead >= pace ||
                (crossed != nullptr && portal.area >= crossed->area)) {
                continue;
            }
            const Vec3 point = from + way * ahead / pace;
            if (portal.clamped(point, -slack).isApprox(point)) {
                crossed = &portal;
                distance = travelled + (point - from).norm();
            }
        }
        if (crossed != nullptr) {
            return std::min(widest, std::atan2(crossed->radius(), distance) * 360 / pi) *
                   std::min(1.0F, distance / threshold);
        }
        travelled += way.norm();
    }
    return 0;
}

std::pair<RegionId, float> ListenerRooms::next_room_of(const Vec3& source)
{
    std::pair<RegionId, float> best(no_region, 0);
    for (Portal* portal : wide_portals_) {
        if (!portal->open || graph_.absorption_of(portal->to)[mid_band] == infinity) {
            continue;
        }
        const float share =
            share_falling_on(portal->area, portal->normal, portal->center - source) *
            graph_.transmittance_of(*portal, transmission_scale_)[mid_band];
        if (share > best.second) {
            best = {portal->to, share};
        }
    }
    return best;
}

} // namespace atrium::sound::acoustics
