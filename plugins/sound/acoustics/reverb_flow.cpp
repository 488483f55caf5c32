#include "reverb_flow.hpp"

#include <queue>

namespace atrium::acoustics {
namespace {

constexpr std::size_t most_exits = 6;
/// A room that gives the listener's less of its power passes none on from others.
constexpr float least_share = 1e-8F;
/// Metres, within which a source outdoors excites the same surroundings as the listener.
constexpr float outdoor_reach = 10;
/// What is still heard of a doorway that is out of sight, or is seen edge on.
constexpr float hidden_share = 0.2F;

/// The steradians that each square metre within a border's outline fills, on average.
float solid_angle_per_area(const Border& border, const Vec3& eye)
{
    const Vec3 middle = (border.center - eye).normalized();
    float angle = 0;
    float area = 1e-6F;
    for (std::size_t i = 0; i < border.outline.size(); ++i) {
        const Vec3& one = border.outline[i];
        const Vec3& next = border.outline[(i + 1) % border.outline.size()];
        const Vec3 a = (one - eye).normalized();
        const Vec3 b = (next - eye).normalized();
        // Van Oosterom and Strackee's formula for a triangle.
        angle += 2 * std::atan2(std::abs(middle.dot(a.cross(b))), 1 + middle.dot(a + b) + a.dot(b));
        area += (one - border.center).cross(next - border.center).norm() / 2;
    }
    return angle / area;
}

/// The share of the listener's whole sphere that one square metre of a border fills.
RoomFlow::Leak leak_to_ear(RoomGraph& graph, const Border& border, const Endpoint& listener)
{
    const Vec3 way = border.center - listener.position;
    const float radius = border.radius();
    // As a disc that faces the listener, of which this is the cosine of half the width.
    const float narrowness = way.norm() / std::hypot(way.norm(), radius);
    const float seen =
        border.open ? std::lerp(hidden_share, 1.0F, graph.seen_of(border, listener)) : 1;
    const float share = seen * std::max(solid_angle_per_area(border, listener.position) / (4 * pi),
                                        hidden_share * (1 - narrowness) / 2 / border.area);
    const Vec3 toward = (way + border.normal * radius / 2).normalized();
    return {sound::Spectrum::Constant(share), toward * share * (1 + narrowness) / 2};
}

} // namespace

float share_falling_on(float area, const Vec3& normal, const Vec3& way)
{
    const float facing = std::max(hidden_share, normal.dot(way.normalized()));
    return area / (4 * pi * way.squaredNorm() / facing + 2 * area);
}

void RoomFlow::spread(RoomGraph& graph, RegionId from, const Endpoint& listener,
                      float transmission_scale)
{
    rooms_.clear();
    const std::optional<Region> home = graph.find(from);
    reach_ = home && !home->outside ? 1.5F * std::cbrt(home->volume) : outdoor_reach;

    // Sound flows only toward rooms that are better coupled, so that it never goes round in
    // circles.
    std::priority_queue<std::pair<float, RegionId>> open;
    for (open.emplace(1, from); !open.empty();) {
        const auto [strength, id] = open.top();
        open.pop();
        Room& room = rooms_[id];
        if (strength < least_share || std::exchange(room.done, true)) {
            continue;
        }
        const sound::Spectrum onward = room.absorption.inverse();
        for (Border* each : graph.borders_of(id)) {
            Border& border = *each;
            if (rooms_[border.to].done || border.area <= 0) {
                continue;
            }
            const sound::Spectrum& passed = graph.passed_by(border, transmission_scale);
            const sound::Spectrum share =
                id == from ? sound::Spectrum(sound::Spectrum::Constant(
                                 nearness((border.center - listener.position).norm())))
                           : room.diffuse_share();
            const Leak leak = id == from ? leak_to_ear(graph, border, listener)
                                         : Leak{room.leak.energy * onward,
                                                room.leak.pull * onward[sound::mid_band]};
            const Room& beyond =
                add_exit(graph, border, share * passed,
                         {leak.energy * passed, leak.pull * passed[sound::mid_band]});
            open.emplace(beyond.diffuse_share().maxCoeff(), border.to);
        }
    }
}

RoomFlow::Room& RoomFlow::add_exit(RoomGraph& graph, const Border& border,
                                   const sound::Spectrum& share, const Leak& leak)
{
    Room& room = rooms_[border.to];
    const Exit exit{border.center + border.normal * border.depth, border.normal, border.area,
                    share * border.area};
    room.absorption = graph.absorption_of(border.to);
    room.weight += exit.weight;
    room.leak.energy += leak.energy * border.area;
    room.leak.pull += leak.pull * border.area;
    const auto rank = [](const Exit& each) { return -each.weight[sound::mid_band]; };
    room.exits.insert(std::ranges::upper_bound(room.exits, rank(exit), {}, rank), exit);
    if (room.exits.size() > most_exits) {
        room.exits.pop_back();
    }
    return room;
}

RoomFlow::Leak RoomFlow::leak_of(RegionId room) const
{
    const auto found = rooms_.find(room);
    return found != rooms_.end() ? found->second.leak : Leak{};
}

sound::Spectrum RoomFlow::share_from(RegionId room, const Vec3& source) const
{
    const auto found = rooms_.find(room);
    if (found == rooms_.end()) {
        return sound::Spectrum::Zero();
    }
    // Besides the diffuse field, some falls straight on the exits.
    sound::Spectrum share = found->second.diffuse_share();
    for (const Exit& exit : found->second.exits) {
        share += exit.weight / exit.area *
                 share_falling_on(exit.area, exit.normal, source - exit.center);
    }
    return share.min(1);
}

float RoomFlow::nearness(float distance) const
{
    return distance > reach_ ? reach_ * reach_ / (distance * distance) : 1;
}

} // namespace atrium::acoustics
