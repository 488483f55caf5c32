#include "detour_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <atrium/toolkit/bounds.hpp>

// Estimates the way round what blocks a leg, where a search round its silhouettes would take too
// long or is not worth it. The first of these that works is taken:
//
// 1. A leg that is shorter than the route's detour seldom adds much to it, and only passes beside
//    what blocks it.
// 2. In enclosed air, the rooms know a way round architecture, however it winds. Rays tighten it.
// 3. It passes over terrain, between points that are above it, and beside architecture that is
//    narrow, such as the trunks of a wood.
// 4. Rays find a way over the top. The shortest way is no longer than that, and no shorter than one
//    that passes beside the obstacles. If those differ much, the geometric mean of their detours is
//    taken, which halves the greatest error in decibels.
// 5. Each obstacle is judged by itself. One that the rooms do not know, and that no ray gets round,
//    counts as a wall.
//
// Invariant: an obstacle is passed free of charge only if rays have found a way round it, or the
// rooms were made with it. So a source that is sealed in stays sealed, even while the rooms lag.

namespace atrium::sound::acoustics {
namespace {

/// Metres. A guessed detour passes this far beside the obstacles nearest to a leg's two ends.
constexpr float passing_offset = 0.3F;
/// The rays that may be spent on going round one prop.
constexpr std::uint64_t work_per_prop = 100;
/// Metres. A prop that a leg only clips is taken to be this large.
constexpr float least_prop_size = 0.5F;
/// Metres. Layers that are nearer together are one obstacle.
constexpr float least_air = 0.02F;
/// A way over the top is taken as it is, unless its detour is this many times the least possible.
constexpr float widest_bounds = 3;

/// The detour of passing beside something that is this many metres from an end.
float detour_beside(float distance)
{
    return std::hypot(distance, passing_offset) - distance;
}

/// The metres to which the corners of a route with such a detour are located.
float tolerance_for(float detour)
{
    return 0.15F + 0.015F * std::clamp(detour, 0.0F, 100.0F);
}

bool are_placed_alike(const Object& a, const Object& b)
{
    return a.role == b.role && a.material == b.material && a.position == b.position &&
           a.linear == b.linear && a.mesh.parts().size() == b.mesh.parts().size();
}

} // namespace

bool DetourEstimator::winds(RegionId room, const Vec3& from, const Vec3& to)
{
    // From gate to gate, even a straight way comes out longer by up to a half, and by a brick.
    return length_of(graph_.way(room, from, to)) > 1.5F * (to - from).norm() + 4;
}

std::optional<RoughStretch> DetourEstimator::estimate(const Route& stretch, float least_detour,
                                                      const Request& request)
{
    request_ = request;
    least_detour_ = least_detour;
    paths_.ignore(request.ignored);
    rough_ = {{stretch.listener}};
    for (std::size_t i = 0; i <= stretch.bends.size(); ++i) {
        if (!add_leg(request.rooms[i], stretch.point(i), stretch.point(i + 1))) {
            return std::nullopt;
        }
        rough_.points.push_back(stretch.point(i + 1));
    }
    return std::move(rough_);
}

bool DetourEstimator::add_leg(RegionId room, const Vec3& from, const Vec3& to)
{
    paths_.find_hits(from, to, hits_);
    if (hits_.empty()) {
        return true;
    }
    rough_.was_blocked = true;
    if (request_.trust == Trust::rays_only) {
        return pass_over(from, to);
    }
    if ((to - from).norm() < request_.known_detour && are_hits_known_to_rooms()) {
        pass_beside(from, to);
        return true;
    }
    const auto is_a_prop = [&](const Hit& hit) { return role_of(hit.object) == Role::prop; };
    if (!std::ranges::all_of(hits_, is_a_prop) &&
        lead_along(graph_.way(room, from, to), from, to)) {
        return true;
    }
    const auto is_terrain = [&](const Hit& hit) { return role_of(hit.object) == Role::terrain; };
    if (std::ranges::any_of(hits_, is_terrain) && is_above_ground(from) && is_above_ground(to)) {
        least_detour_ =
            std::max(least_detour_, geometry_.terrain.taut(from, to).length - (to - from).norm());
        std::erase_if(hits_, is_terrain);
    }
    const bool is_known = are_hits_known_to_rooms();
    if (is_known && are_hits_narrow(from, to)) {
        pass_beside(from, to);
        return true;
    }
    if (pass_over(from, to)) {
        return true;
    }
    // Under a roof on open sides the rooms may have cells round the walls, though not at the ends.
    if (is_known && graph_.is_outside(room) &&
        lead_along(
            graph_.way(room,
                       toward(from, to, std::max(0.0F, hits_.front().distance - passing_offset)),
                       toward(from, to, hits_.back().distance + passing_offset)),
            from, to)) {
        return true;
    }
    pass_beside(from, to);
    if (!is_known) {
        inspect_layers(from, to);
    }
    return true;
}

bool DetourEstimator::lead_along(std::span<const Vec3> found, const Vec3& from, const Vec3& to)
{
    if (found.empty()) {
        return false;
    }
    std::vector<Vec3> way(found.begin(), found.end());
    if (way.front() != from) {
        way.insert(way.begin(), from);
    }
    if (way.back() != to) {
        way.push_back(to);
    }
    paths_.tighten(way, tolerance_for(request_.known_detour + length_of(way) - (to - from).norm()));
    const RoughStretch before{{}, rough_.guess, rough_.wall_db};
    const float least_detour = least_detour_;
    least_detour_ = std::max(0.0F, least_detour_ - length_of(way) + (to - from).norm());
    for (std::size_t i = 1; i < way.size(); ++i) {
        paths_.find_hits(way[i - 1], way[i], hits_);
        if (hits_.empty()) {
            continue;
        }
        pass_beside(way[i - 1], way[i]);
        // Where the rooms have cells, they know the terrain too.
        std::erase_if(hits_, [&](const Hit& hit) { return role_of(hit.object) == Role::terrain; });
        if (!are_hits_known_to_rooms()) {
            inspect_layers(way[i - 1], way[i]);
        }
    }
    // The rooms see neither props nor new walls. There may be another way round one of those.
    if ((rough_.wall_db > before.wall_db).any()) {
        rough_.guess = before.guess;
        rough_.wall_db = before.wall_db;
        least_detour_ = least_detour;
        paths_.find_hits(from, to, hits_);
        return false;
    }
    rough_.points.insert(rough_.points.end(), way.begin() + 1, way.end() - 1);
    return true;
}

bool DetourEstimator::pass_over(const Vec3& from, const Vec3& to)
{
    const auto top = paths_.over_the_top(from, to);
    if (!top) {
        return false;
    }
    way_ = {from, (*top)[0], (*top)[1], to};
    paths_.tighten(way_, tolerance_for(request_.known_detour));
    const float length = (to - from).norm();
    const float most = length_of(way_) - length;
    const float least = std::exchange(least_detour_, 0) + detour_beside_hits(length);
    if (most <= widest_bounds * least) {
        rough_.points.insert(rough_.points.end(), way_.begin() + 1, way_.end() - 1);
    } else {
        rough_.guess += std::sqrt(least * most);
    }
    return true;
}

void DetourEstimator::pass_beside(const Vec3& from, const Vec3& to)
{
    rough_.guess += std::exchange(least_detour_, 0) + detour_beside_hits((to - from).norm());
}

void DetourEstimator::inspect_layers(const Vec3& from, const Vec3& to)
{
    const std::span<const Layer> found = geometry_.occlusion.layers(from, to);
    layers_.assign(found.begin(), found.end());
    std::erase_if(layers_, [&](const Layer& layer) {
        return layer.object == request_.ignored[0] || layer.object == request_.ignored[1];
    });
    const Frame& frame = geometry_.occlusion.frame();
    const auto is_terrain = [&](const Layer& layer) {
        return role_of(layer.object) == Role::terrain;
    };
    const float length = (to - from).norm();
    const bool passes_over =
        std::ranges::any_of(layers_, is_terrain) && is_above_ground(from) && is_above_ground(to);
    // An edit may have left a wall as it was. That shows in a closed mesh, where the rooms too have
    // matter.
    const auto is_vouched_for = [&](const Layer& layer) {
        const Vec3 middle = toward(from, to, (layer.enter + layer.exit) / 2);
        return (passes_over && is_terrain(layer)) || is_known_to_rooms(layer.object, middle) ||
               (role_of(layer.object) == Role::architecture &&
                layer.exit - layer.enter >= least_air && graph_.room_at(middle) == no_region);
    };
    float air_from = 0;
    for (auto next = layers_.begin(); next != layers_.end();) {
        const float enter = next->enter;
        float exit = enter;
        bool has_a_way_round = true;
        for (; next != layers_.end() && next->enter <= exit + least_air; ++next) {
            exit = std::max(exit, next->exit);
            has_a_way_round = has_a_way_round && is_vouched_for(*next);
        }
        const float air_before = enter - std::exchange(air_from, exit);
        const float air_behind = (next != layers_.end() ? next->enter : length) - exit;
        // A way round is easier to see from a little way off.
        const float size = std::max(exit - enter, least_prop_size);
        Route past{.listener = toward(from, to, enter - std::min(air_before / 2, size)),
                   .source = toward(from, to, exit + std::min(air_behind / 2, size))};
        if (!has_a_way_round && !can_sidestep(past.listener, past.source, size) &&
            !paths_.over_the_top(past.listener, past.source) &&
            !geometry_.air.go_round(past, request_.ignored, work_per_prop)) {
            walls_.find(geometry_, {past.listener, request_.ignored[0]},
                        {past.source, request_.ignored[1]});
            rough_.wall_db += walls_.loss_db(frame);
        }
    }
}

Role DetourEstimator::role_of(ObjectId object) const
{
    return geometry_.rays.frame().find(object)->role;
}

bool DetourEstimator::is_above_ground(const Vec3& point)
{
    return geometry_.terrain.height(point.x(), point.z()).value_or(-infinity) <= point.y();
}

float DetourEstimator::detour_beside_hits(float length) const
{
    return hits_.empty() ? 0
                         : detour_beside(hits_.front().distance) +
                               detour_beside(length - hits_.back().distance);
}

bool DetourEstimator::is_known_to_rooms(ObjectId object, const Vec3& point)
{
    const Object& now = *geometry_.rays.frame().find(object);
    const Object* then = graph_.made_from().find(object);
    if (now.role != Role::architecture || then == nullptr || !are_placed_alike(*then, now)) {
        return false;
    }
    const auto parts = now.mesh.parts();
    if (parts.data() == then->mesh.parts().data()) {
        return true;
    }
    const Box place = toolkit::grown(Box(now.to_local(point)), Vec3::Constant(least_air));
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i] != then->mesh.parts()[i] && parts[i]->bounds.intersects(place)) {
            return false;
        }
    }
    return true;
}

bool DetourEstimator::are_hits_known_to_rooms()
{
    return std::ranges::all_of(
        hits_, [&](const Hit& hit) { return is_known_to_rooms(hit.object, hit.point); });
}

bool DetourEstimator::are_hits_narrow(const Vec3& from, const Vec3& to)
{
    const Vec3 ahead = (to - from).normalized();
    const Vec3 aside = ahead.cross(Vec3(0.01F, 1, 0)).normalized();
    const Vec3 over = aside.cross(ahead);
    for (std::size_t i = 0; i < hits_.size(); ++i) {
        const Hit& entry = hits_[i];
        const bool has_an_exit = i + 1 < hits_.size() && entry.normal.dot(ahead) < 0 &&
                                 hits_[i + 1].normal.dot(ahead) > 0;
        const Hit& exit = hits_[has_an_exit ? ++i : i];
        const float size = std::max(exit.distance - entry.distance, least_prop_size);
        // It starts far enough back to meet a wall that the leg meets aslant.
        const auto is_free = [&](const Vec3& side) {
            return paths_.is_free(entry.point + (side - 2 * ahead) * size,
                                  exit.point + (side + 2 * ahead) * size);
        };
        if (std::ranges::none_of(std::array<Vec3, 4>{aside, -aside, -over, over}, is_free)) {
            return false;
        }
    }
    return true;
}

bool DetourEstimator::can_sidestep(const Vec3& from, const Vec3& to, float size)
{
    const Vec3 aside = (to - from).unitOrthogonal();
    const Vec3 over = (to - from).normalized().cross(aside);
    for (const float distance : {size, 3 * size}) {
        for (const Vec3& way : {aside, Vec3(-aside), over, Vec3(-over)}) {
            const Vec3 first = from + way * distance;
            const Vec3 last = to + way * distance;
            if (paths_.is_free(first, last) && paths_.is_free(from, first) &&
                paths_.is_free(last, to)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace atrium::sound::acoustics
