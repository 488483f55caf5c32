#include "listener_rooms.hpp"

namespace atrium::acoustics {

void Surroundings::centre_on(const Endpoint& listener, const Box& sources)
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
    ways_.spread(graph_, room_, listener.position, transmission_scale_);
    flow_.spread(graph_, room_, listener, transmission_scale_);
    wide_borders_.clear();
    std::ranges::copy_if(
        graph_.borders_of(room_), std::back_inserter(wide_borders_), [&](const Border* border) {
            return 40 * border->radius() > (border->center - listener.position).norm();
        });
}

float Surroundings::width_along(const Route& route)
{
    // A taut route touches the jamb, which may lie this far outside the outline.
    constexpr float slack = 0.3F;
    // Wider than this, a wall's sound would have too little of a direction.
    constexpr float widest = 90;
    // Within this distance the width closes again, since beyond the border it no longer counts.
    constexpr float threshold = 0.5F;

    float travelled = 0;
    for (std::size_t leg = 0; leg <= route.bends.size(); ++leg) {
        const Vec3& from = route.point(leg);
        const Vec3 way = route.point(leg + 1) - from;
        const Border* crossed = nullptr;
        float distance = 0;
        for (const Border* each : wide_borders_) {
            const Border& border = *each;
            const float ahead = border.normal.dot(border.center - from);
            const float pace = border.normal.dot(way);
            // The outline of a wall may take in a door, so the smallest counts.
            if (ahead < 0 || ahead >= pace ||
                (crossed != nullptr && border.area >= crossed->area)) {
                continue;
            }
            const Vec3 point = from + way * ahead / pace;
            if (border.clamped(point, -slack).isApprox(point)) {
                crossed = &border;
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

std::pair<RegionId, float> Surroundings::next_room_of(const Vec3& source)
{
    std::pair<RegionId, float> best(no_region, 0);
    for (Border* border : wide_borders_) {
        if (!border->open || graph_.absorption_of(border->to)[sound::mid_band] == infinity) {
            continue;
        }
        const float share =
            share_falling_on(border->area, border->normal, border->center - source) *
            graph_.passed_by(*border, transmission_scale_)[sound::mid_band];
        if (share > best.second) {
            best = {border->to, share};
        }
    }
    return best;
}

} // namespace atrium::acoustics
