#include "silhouette_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include <sound/diffraction.hpp>

#include "path_search.hpp"

// Finds routes through open space, at a cost that depends on the obstacles in the way and not on
// the distance. It keeps nothing from one search to the next, so an edit costs it nothing.
//
// It is A* over a visibility graph that is discovered by rays:
//
// 1. A node looks at the target. If it sees it, that is a route.
// 2. Otherwise it starts four sweeps, up, down, left and right. A sweep turns its ray from one
//    triangle of the obstacle to the next, always just past an edge, so it misses no hole on its
//    way. Where the ray jumps to something farther off, that edge is a silhouette, and gets a node.
// 3. A large wall may have a hole that no sweep crosses. So once the detours under trial have grown
//    large, the node also floods over the wall's triangles, and looks past each edge. So does a
//    node in the reveal of such a hole, whose sweeps may all end in its corner. A fine mesh is
//    flooded in strides instead, for as long as it is flat.
// 4. As in Theta*, a new node takes its grandparent as its parent if that can see it.
//
// Every ray waits in the open list, under the length of a route through its edge. A sweep that
// leads nowhere, such as one into the ground, therefore soon stops being served.
//
// In a wood there are too many nearly equal routes to try. So the longer the search goes without a
// route, the more it prefers nodes near the target, as in weighted A*.
//
// Invariant: the leg from a node's parent to the node was free when the node was made.

namespace atrium::sound::air {
namespace {

/// Up, down, right and left.
constexpr int sides = 4;
/// Over triangles that are smaller than that, each step turns a sweep by this share of its angle,
/// so that fine meshes cost few rays.
constexpr double least_turn = 0.12;
/// Radians. A sweep goes on until it looks nearly straight back.
constexpr double max_angle = 0.9 * std::numbers::pi;
/// Metres. A surface that lies less than this behind an edge, or before it, only continues the
/// obstacle.
constexpr double least_step = 0.03;
/// Metres along one edge within which a second node would add nothing.
constexpr double node_spacing = 2;
/// Metres. An obstacle that can be passed this near to the line is not searched for holes.
constexpr double flood_offset = 3;
/// A wall meets the ray at over 15 degrees, which leaves out the ground.
constexpr double least_wall_sine = 0.26;
/// Metres. Where the longest side of a wall's triangles is shorter than this, a flood does not look
/// past each edge, but takes strides.
constexpr double least_wall_side = 0.9;
constexpr double stride = 0.5;
/// The work after which a search without a route first becomes greedier, and between later steps.
constexpr std::uint64_t work_per_inflation = 1200;
/// The work for which a search looks for other routes after its first, beyond half as much again.
constexpr std::uint64_t work_for_alternatives = 300;
/// What the arithmetic of one probe costs, in rays.
constexpr std::uint64_t work_per_probe = 2;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15;
    return hash ^ (hash >> 29);
}

std::uint64_t hash_of(const Point& point)
{
    std::uint64_t hash = 1;
    for (const double coordinate : point) {
        hash = mixed(hash, std::bit_cast<std::uint64_t>(coordinate));
    }
    return hash;
}

/// Both triangles of an edge give it the same hash.
std::uint64_t hash_of(const Point& a, const Point& b)
{
    return hash_of(a) + hash_of(b);
}

double longest_side(const Corners& corners)
{
    const auto& [a, b, c] = corners;
    return std::max({(a - b).norm(), (b - c).norm(), (c - a).norm()});
}

/// The point of the segment from `a` to `b` by which the way from `from` to `to` is shortest. It
/// keeps a little away from the segment's ends.
Point best_point_on(const Point& a, const Point& b, const Point& from, const Point& to)
{
    const double length = (b - a).norm();
    const Point along = (b - a) / length;
    const double before = along.cross(from - a).norm();
    const double after = along.cross(to - a).norm();
    const double place = (along.dot(from - a) * after + along.dot(to - a) * before) /
                         std::max(before + after, 1e-12);
    const double margin = std::min(0.1, length / 2);
    return a + along * std::clamp(place, margin, length - margin);
}

} // namespace

SilhouetteSearch::SilhouetteSearch(const FreeSpace& space, const Vec3& from, const Vec3& to,
                                   const Ignored& ignored, std::size_t wanted, double limit,
                                   Ways ways)
    : space_(space), target_(to), ignored_(ignored), wanted_(wanted), ways_(ways),
      straight_((precise(to) - precise(from)).norm()), limit_(limit), nodes_{{from, 0, none, 0, 0}}
{
    queue({.point = precise(from)});
}

bool SilhouetteSearch::has_ended() const
{
    return open_.empty() || wanted_ == 0 || work_ >= last_work_;
}

bool SilhouetteSearch::run(std::uint64_t work)
{
    Obstacles& obstacles = space_.obstacles();
    while (!has_ended() && work_ < work) {
        std::pop_heap(open_.begin(), open_.end());
        const Probe probe = open_.back();
        open_.pop_back();
        if (probe.length + probe.remaining > limit_) {
            continue;
        }
        const std::uint64_t before = obstacles.work();
        obstacles.add_work(work_per_probe);
        if (probe.kind == Probe::Kind::aim) {
            aim(probe.node);
        } else {
            cast(probe);
        }
        work_ += obstacles.work() - before;
        if (work_ >= inflated_at_ + work_per_inflation && !open_.empty()) {
            inflate();
        }
        if (space_.graph().is_allowance_spent()) {
            return false;
        }
    }
    return true;
}

void SilhouetteSearch::aim(std::uint32_t node)
{
    const Vec3 position = nodes_[node].position;
    if (const auto hit = space_.first_obstruction(position, target_, ignored_)) {
        const Point ahead = (precise(target_) - precise(position)).normalized();
        const Point level = std::abs(ahead.y()) < 0.999
                                ? Point(ahead.cross(Point::UnitY()).normalized())
                                : ahead.unitOrthogonal();
        nodes_[node].ahead = ahead;
        nodes_[node].aside = {level.cross(ahead), level};
        for (int side = 0; side < (ways_ == Ways::all ? sides : 1); ++side) {
            queue_sweep(node, side, 0, *hit);
        }
        if (ways_ == Ways::all) {
            queue_flood(node, *hit, precise(position) + ahead * hit->distance);
        }
        return;
    }
    if (node != 0 && !space_.is_free(position, target_, ignored_, {.from = false})) {
        return;
    }
    Route& route = routes_.emplace_back(Route{.listener = nodes_[0].position, .source = target_});
    for (std::uint32_t each = node; each != 0; each = nodes_[each].parent) {
        route.bends.push_back({nodes_[each].position});
    }
    std::ranges::reverse(route.bends);
    route.measure_length();
    --wanted_;
    const double length = nodes_[node].length + (precise(target_) - precise(position)).norm();
    limit_ = std::min(limit_, length + std::min<double>(audible_excess, 3 * (length - straight_)));
    last_work_ = std::min(last_work_, work_ + work_ / 2 + work_for_alternatives);
}

std::pair<Point, Point> SilhouetteSearch::turned(std::uint32_t node, int side, double angle) const
{
    const Point& ahead = nodes_[node].ahead;
    const Point aside = nodes_[node].aside[side / 2] * (side % 2 == 0 ? 1 : -1);
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    return {ahead * cosine + aside * sine, aside * cosine - ahead * sine};
}

void SilhouetteSearch::queue_sweep(std::uint32_t node, int side, double angle,
                                   const Obstruction& hit)
{
    // In these axes the last ray runs along x, and the sweep turns toward y.
    const Point origin = precise(nodes_[node].position);
    const auto [x, y] = turned(node, side, angle);
    const Point z = x.cross(y);
    double turn = 0;
    double distance = hit.distance;
    std::uint64_t edge = hash_of(hit.corners[0], hit.corners[1]);
    for (int i = 0; i < 3; ++i) {
        const Point& a = hit.corners[i];
        const Point& b = hit.corners[(i + 1) % 3];
        const double low = z.dot(a - origin);
        const double high = z.dot(b - origin);
        if (low * high > 0 || low == high) {
            continue;
        }
        const double share = low / (low - high);
        const Point way = a + (b - a) * share - origin;
        if (const double reached = std::atan2(y.dot(way), x.dot(way)); reached > turn) {
            turn = reached;
            distance = way.norm();
            const Point& first = hash_of(a) < hash_of(b) ? a : b;
            edge = mixed(hash_of(a, b),
                         static_cast<std::uint64_t>((origin + way - first).norm() / node_spacing));
        }
    }
    const double clearance =
        toolkit::clearance(nodes_[node].position) + toolkit::clearance(target_) / 2;
    const bool is_fine = longest_side(hit.corners) < least_turn * angle * distance;
    const double past =
        std::max(std::atan2(clearance, distance), is_fine ? least_turn * angle - turn : 0);
    if (const double next = angle + turn + past; next < max_angle) {
        queue({.node = node,
               .kind = Probe::Kind::sweep,
               .side = side,
               .last_angle = angle,
               .angle = next,
               .point = origin + turned(node, side, next).first *
                                     std::sqrt(distance * distance + clearance * clearance),
               .offset = past * distance,
               .edge = edge});
    }
}

void SilhouetteSearch::queue_flood(std::uint32_t node, const Obstruction& hit,
                                   const Point& point_hit)
{
    const Point origin = precise(nodes_[node].position);
    const auto& [a, b, c] = hit.corners;
    const bool is_a_wall =
        std::abs(hit.normal().dot((a + b + c - 3 * origin).normalized())) >= least_wall_sine;
    const bool is_a_reveal = node != 0 && hit.distance < flood_offset;
    if (!(is_a_wall || is_a_reveal)) {
        return;
    }
    // The sweeps get the first try.
    const Point target = precise(target_);
    const double remaining = (target - origin).norm();
    const double through_the_node = nodes_[node].length + remaining;
    const double least_length = is_a_reveal
                                    ? through_the_node + (through_the_node - straight_) / 2
                                    : nodes_[node].length + std::hypot(hit.distance, flood_offset) +
                                          std::hypot(remaining - hit.distance, flood_offset);
    if (longest_side(hit.corners) < least_wall_side) {
        queue_strides(node, hit, point_hit, least_length);
        return;
    }
    const double offset = 2 * toolkit::clearance(a.cast<float>());
    for (int i = 0; i < 3; ++i) {
        const Point& from = hit.corners[i];
        const Point& to = hit.corners[(i + 1) % 3];
        const std::uint64_t edge = hash_of(from, to);
        if (!visited_.insert(mixed(edge, sides + node)).second) {
            continue;
        }
        const Point point = best_point_on(from, to, origin, target);
        Point outward = (to - from).cross(point - origin).normalized();
        outward *= outward.dot(hit.corners[(i + 2) % 3] - point) > 0 ? -1 : 1;
        queue({.node = node,
               .kind = Probe::Kind::flood,
               .point = point + outward * offset,
               .offset = offset,
               .edge = edge},
              least_length);
    }
}

void SilhouetteSearch::queue_strides(std::uint32_t node, const Obstruction& hit,
                                     const Point& point_hit, double least_length)
{
    const Node& from = nodes_[node];
    const Point origin = precise(from.position);
    const Point normal = hit.normal();
    const double facing = normal.dot(from.ahead);
    // Near an end, the waypoints find the holes.
    if (std::abs(facing) < least_wall_sine ||
        (point_hit - precise(nodes_[0].position)).norm() < near_an_end ||
        (point_hit - precise(target_)).norm() < near_an_end) {
        return;
    }
    for (int side = 0; side < sides; ++side) {
        std::uint64_t place = sides + node;
        Point point = origin;
        for (int axis = 0; axis < 2; ++axis) {
            const long strides = std::lround(from.aside[axis].dot(point_hit - origin) / stride) +
                                 (axis == side / 2 ? side % 2 * 2 - 1 : 0);
            place = mixed(mixed(place, 0), static_cast<std::uint64_t>(strides));
            point += from.aside[axis] * (static_cast<double>(strides) * stride);
        }
        if (visited_.insert(place).second) {
            point += from.ahead * (normal.dot(hit.corners[0] - point) / facing);
            queue({.node = node, .kind = Probe::Kind::flood, .point = point, .edge = place},
                  least_length);
        }
    }
}

void SilhouetteSearch::queue(Probe probe, double least_length)
{
    const Node& node = nodes_[probe.node];
    probe.remaining = (precise(target_) - probe.point).norm();
    probe.length = std::max(node.length + (probe.point - precise(node.position)).norm(),
                            least_length - probe.remaining);
    probe.estimate = probe.length + (1 + inflation_) * probe.remaining;
    if (probe.length + probe.remaining <= limit_) {
        open_.push_back(probe);
        std::push_heap(open_.begin(), open_.end());
    }
}

void SilhouetteSearch::cast(const Probe& probe)
{
    const Vec3 origin = nodes_[probe.node].position;
    const Point way = probe.point - precise(origin);
    const double distance = way.norm();
    const double reach = distance + std::max(probe.remaining, 1.0);
    const auto hit = space_.first_obstruction(
        origin, (precise(origin) + way * (reach / distance)).cast<float>(), ignored_);
    // A triangle that shares the edge has it in its own plane, however far on the ray meets it.
    const bool continues = hit && std::abs(hit->normal().dot(probe.point - hit->corners[0])) <
                                      least_step + probe.offset;
    if (!hit || (!continues && hit->distance > distance)) {
        // A ray that grazes a face passes beside its edge, so the node is put a little beyond it.
        const double beyond =
            std::min(4.0 * toolkit::clearance(origin), hit ? (hit->distance - distance) / 2 : 1.0);
        add_node(probe, (probe.point + way * (beyond / distance)).cast<float>(), probe.edge);
    } else if (!continues && probe.kind == Probe::Kind::sweep) {
        // Something nearer hides the edge. The sweep goes on round its far side, and a node on the
        // last ray, level with it, looks round its near side.
        add_node(probe,
                 (precise(origin) +
                  turned(probe.node, probe.side, probe.last_angle).first * hit->distance)
                     .cast<float>(),
                 hash_of(hit->corners[0], hit->corners[1] + hit->corners[2]));
    }
    if (hit && probe.kind == Probe::Kind::sweep) {
        queue_sweep(probe.node, probe.side, probe.angle, *hit);
    } else if (continues) {
        queue_flood(probe.node, *hit, probe.point);
    }
}

void SilhouetteSearch::add_node(const Probe& probe, const Vec3& position, std::uint64_t key)
{
    // Routes that set out on different sides are kept apart, since both may be heard.
    std::uint32_t parent = probe.node;
    const int first_side = parent == 0 ? probe.side : nodes_[parent].first_side;
    key = mixed(key, first_side);
    // It may take two nodes to get round a sharp edge.
    key += key == nodes_[parent].key ? 1 : 0;
    const auto sees = [&](std::uint32_t node) {
        return space_.is_free(nodes_[node].position, position, ignored_, {node == 0, false});
    };
    if (visited_.contains(key) || !sees(parent)) {
        return;
    }
    visited_.insert(key);
    while (parent != 0 && sees(nodes_[parent].parent)) {
        parent = nodes_[parent].parent;
    }
    const double leg = (precise(position) - precise(nodes_[parent].position)).norm();
    nodes_.push_back({position, nodes_[parent].length + leg, parent, first_side, key});
    queue({.node = static_cast<std::uint32_t>(nodes_.size() - 1), .point = precise(position)});
}

void SilhouetteSearch::inflate()
{
    inflated_at_ = work_;
    const Probe& best = open_.front();
    const double detour = best.length + best.remaining - straight_;
    inflation_ = std::min(1.0, std::max(1.5 * inflation_, detour / straight_));
    for (Probe& probe : open_) {
        probe.estimate = probe.length + (1 + inflation_) * probe.remaining;
    }
    std::make_heap(open_.begin(), open_.end());
    space_.obstacles().add_work(open_.size() / 8);
}

bool mend(const FreeSpace& space, const Ignored& ignored, Route& route, std::uint64_t work)
{
    const std::uint64_t deadline = space.obstacles().work() + work;
    std::vector<Bend> bends;
    Vec3 last = route.listener;
    route.measure_length();
    const double length = route.length;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3& next = route.point(i + 1);
        const bool is_end = i == route.bends.size();
        if (!space.is_free(last, next, ignored)) {
            const std::uint64_t left = deadline - std::min(deadline, space.obstacles().work());
            if (left == 0) {
                return false;
            }
            // A bend may lie inside the obstacle, so it must leave work for the next.
            const std::uint64_t allowed = is_end ? left : left / 3;
            SilhouetteSearch search(space, last, next, ignored, 1);
            while (!search.run(allowed)) {
            }
            const std::vector<Route> found = search.take_routes();
            const double needed = found.empty() ? search.next_length() : found[0].length;
            route.length = static_cast<float>(
                std::max<double>(route.length, length + needed - (next - last).norm()));
            if (found.empty() && is_end) {
                return false;
            }
            if (found.empty()) {
                continue;
            }
            bends.insert(bends.end(), found[0].bends.begin(), found[0].bends.end());
        }
        if (!is_end) {
            bends.push_back(route.bends[i]);
        }
        last = next;
    }
    route.bends = std::move(bends);
    return true;
}

} // namespace atrium::sound::air
