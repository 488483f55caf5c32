#include "string_pulling.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

// Turns a loose route into a locally shortest one, as if pulling on a string. It is string pulling
// in three dimensions, without a navigation mesh. Two steps alternate until the route stops getting
// shorter:
//
// 1. Pull. A bend whose neighbours see each other is dropped. Any other forms a triangle with its
//    neighbours, and is replaced by the convex hull of the points where edges of the world cross
//    that triangle. That wraps the route round them, so the new bends lie on real edges.
// 2. Slide. All bends move along their edges at once, to where the route is shortest; see
//    bend_optimizer.cpp. A leg that sweeps into an obstacle is led back through its old ends, and
//    pulled again.
//
// Invariant: a route that is free stays free. Every change is checked with rays before it is
// accepted, and bends keep a small clearance from their edges.

namespace atrium::sound::air {
namespace {

/// Metres that a bend may slide past the end of its edge, since a straight edge is often made of
/// many short ones.
constexpr double overshoot = 1;
/// A route with this many bends is wrapped no further, which bounds the cost on finely curved
/// surfaces.
constexpr std::size_t max_bends = 256;

bool is_loose(const Bend& bend)
{
    return bend.edge.isZero();
}

/// Whether these offsets would turn no leg by as much as a tenth of a degree, or 0.0017 radians.
bool are_negligible(std::span<const double> offsets, const Route& route)
{
    for (std::size_t i = 0; i <= offsets.size(); ++i) {
        const auto shift = [&](std::size_t bend) {
            return bend < offsets.size() ? Vec3(route.bends[bend].edge * offsets[bend])
                                         : Vec3(Vec3::Zero());
        };
        if ((shift(i) - shift(i - 1)).norm() >
            0.0017F * (route.point(i + 1) - route.point(i)).norm()) {
            return false;
        }
    }
    return true;
}

/// Limits the two ends of a blocked leg to a quarter of the slide that they tried. Otherwise a
/// route that is wedged in a corner would try the same slide in every frame.
void reduce_slack(Route& route, std::span<const double> offsets, std::size_t leg)
{
    for (const std::size_t i : {leg - 1, leg}) {
        if (i < offsets.size() && offsets[i] != 0) {
            Bend& bend = route.bends[i];
            (offsets[i] > 0 ? bend.slack_ahead : bend.slack_behind) =
                static_cast<float>(std::abs(offsets[i]) / 4);
        }
    }
}

} // namespace

double StringPuller::shorten(Route& route)
{
    ends_ = {route.listener, route.source, route.listener, route.source};
    const double before = length_of(route);
    pull(route, Which::all_bends);
    if (!optimize_bends(route)) {
        optimize_bends(route);
    }
    const double after = length_of(route);
    route.length = static_cast<float>(after);
    return before - after;
}

bool StringPuller::follow(Route& route, const Vec3& listener, const Vec3& source)
{
    ends_ = {listener, source, route.listener, route.source};
    // If a new end cannot see the route, the route is led through the old end. A route that is
    // blocked keeps such bends, so that it can be mended.
    if (route.bends.empty() && !is_free(listener, source)) {
        route.bends = {{route.listener}, {route.source}};
    }
    bool is_open = true;
    if (!route.bends.empty()) {
        if (!is_free(listener, route.bends.front().point)) {
            is_open = is_free(listener, route.listener);
            route.bends.insert(route.bends.begin(), {route.listener});
        }
        if (!is_free(route.bends.back().point, source)) {
            is_open = is_open && is_free(route.source, source);
            route.bends.push_back({route.source});
        }
    }
    route.listener = listener;
    route.source = source;
    for (std::size_t i = 1; i < route.bends.size() && is_open; ++i) {
        is_open = is_free(route.point(i), route.point(i + 1));
    }
    if (!is_open) {
        return false;
    }
    pull(route, Which::loose_bends);
    optimize_bends(route);
    route.length = static_cast<float>(length_of(route));
    return true;
}

void StringPuller::pull(Route& route, Which which)
{
    auto& bends = route.bends;
    for (std::size_t i = 0; i < bends.size();) {
        const std::array points{route.point(i), route.point(i + 1), route.point(i + 2)};
        const auto place = bends.begin() + static_cast<std::ptrdiff_t>(i);
        // A loose neighbour is pulled first. Otherwise this bend, whose edge is known, might be
        // dropped in its place.
        const bool waits =
            which == Which::loose_bends && !is_loose(*place) &&
            ((i > 0 && is_loose(place[-1])) || (i + 1 < bends.size() && is_loose(place[1])));
        if (!waits && is_free(points[0], points[2])) {
            bends.erase(place);
            // The previous bend may have become needless.
            i -= i > 0 ? 1 : 0;
            continue;
        }
        const bool wanted =
            (which == Which::all_bends || is_loose(*place)) && bends.size() < max_bends;
        if (const auto wrapped = wanted ? wrap(points) : std::nullopt) {
            bends.insert(bends.erase(place), wrapped->begin(), wrapped->end());
            i += wrapped->size();
        } else {
            ++i;
        }
    }
}

std::optional<std::vector<Bend>> StringPuller::wrap(const std::array<Vec3, 3>& points)
{
    const Point start = precise(points[0]);
    const Point x = (precise(points[2]) - start).normalized();
    const Point y = x.cross(precise(points[1]) - start).cross(x).normalized();
    find_hull(points, x, y);
    if (hull_.size() <= 2) {
        return std::nullopt;
    }
    // A tight corner may have no room for the full clearance, so a quarter of it is tried too.
    for (const double share : {1.0, 0.25}) {
        std::vector<Bend> bends;
        for (std::size_t i = 1; i + 1 < hull_.size(); ++i) {
            const Point& point = hull_[i].point;
            const Point along = (point - hull_[i - 1].point).normalized() +
                                (hull_[i + 1].point - point).normalized();
            const Point outward = (y * along.dot(x) - x * along.dot(y)).normalized();
            const double offset = share * toolkit::clearance(point.cast<float>());
            bends.push_back({(point + outward * offset).cast<float>()});
        }
        Vec3 last = points[0];
        const auto is_reached = [&](const Bend& bend) {
            return is_free(std::exchange(last, bend.point), bend.point);
        };
        if (std::ranges::all_of(bends, is_reached) && is_free(last, points[2])) {
            for (std::size_t i = 0; i < bends.size(); ++i) {
                measure_slack(bends[i], hull_[i + 1]);
            }
            return bends;
        }
    }
    return std::nullopt;
}

// Flat and concave edges fall inside the hull, so every edge of every triangle can be offered to
// it.
void StringPuller::find_hull(const std::array<Vec3, 3>& points, const Point& x, const Point& y)
{
    const Point start = precise(points[0]);
    const Point normal = x.cross(y);
    const double width = (precise(points[2]) - start).dot(x);
    const Eigen::Vector2d apex((precise(points[1]) - start).dot(x),
                               (precise(points[1]) - start).dot(y));
    const double tolerance = toolkit::clearance(points[1]) / 100;
    crossings_.clear();
    space_.obstacles().add_work(12);
    space_.visit_near(points, ignored_, [&](const Corners& corners) {
        space_.obstacles().add_work(1);
        for (int i = 0; i < 3; ++i) {
            // The ends are put in a fixed order, so that the two triangles of an edge compute the
            // same point.
            const Point* from = &corners[i];
            const Point* to = &corners[(i + 1) % 3];
            double low = normal.dot(*from - start);
            double high = normal.dot(*to - start);
            if (low > high) {
                std::swap(from, to);
                std::swap(low, high);
            }
            if (low > 0 || high <= 0) {
                continue;
            }
            const Point point = *from + (*to - *from) * (low / (low - high));
            const double u = x.dot(point - start);
            // The point is raised a little, since an edge that only touches the base blocks it too.
            const double v = y.dot(point - start) + 3 * tolerance;
            if (v > 0 && u * apex.y() >= v * apex.x() &&
                (u - width) * apex.y() <= v * (apex.x() - width)) {
                crossings_.push_back(
                    {u, v, point, *from, *to, (u - apex.x()) / std::max(apex.y() - v, 1e-12)});
            }
        }
    });

    // This is a Graham scan about the apex. Ties are broken by the edges themselves, so that every
    // structure gives the same hull.
    const auto ties = [](const EdgeCrossing& p) {
        return std::tie(p.y, p.edge_start.x(), p.edge_start.y(), p.edge_start.z(), p.edge_end.x(),
                        p.edge_end.y(), p.edge_end.z());
    };
    std::ranges::sort(crossings_, [&](const EdgeCrossing& a, const EdgeCrossing& b) {
        return a.bearing != b.bearing ? a.bearing < b.bearing : ties(a) < ties(b);
    });
    crossings_.push_back({width, 0, precise(points[2]), Point::Zero(), Point::Zero()});
    const auto stands_out = [&](const EdgeCrossing& before, const EdgeCrossing& corner,
                                const EdgeCrossing& after) {
        const Eigen::Vector2d chord(after.x - before.x, after.y - before.y);
        return chord.x() * (corner.y - before.y) - chord.y() * (corner.x - before.x) >
               tolerance * chord.norm();
    };
    hull_.assign(1, {0, 0, start, Point::Zero(), Point::Zero()});
    for (const EdgeCrossing& next : crossings_) {
        while (hull_.size() > 1 && !stands_out(hull_[hull_.size() - 2], hull_.back(), next)) {
            hull_.pop_back();
        }
        hull_.push_back(next);
    }
}

void StringPuller::measure_slack(Bend& bend, const EdgeCrossing& crossing) const
{
    bend.edge = (crossing.edge_end - crossing.edge_start).normalized().cast<float>();
    const auto slack_toward = [&](const Point& end, float sign) {
        const auto reach = static_cast<float>((end - crossing.point).norm() + overshoot);
        const auto hit = space_.obstacles().first_hit(
            bend.point, bend.point + bend.edge * (sign * reach), ignored_);
        return hit ? std::max(0.0F, hit->distance - toolkit::clearance(bend.point)) : reach;
    };
    bend.slack_behind = slack_toward(crossing.edge_start, -1);
    bend.slack_ahead = slack_toward(crossing.edge_end, 1);
}

bool StringPuller::optimize_bends(Route& route)
{
    if (route.bends.empty()) {
        return true;
    }
    space_.obstacles().add_work(3 * route.bends.size());
    const std::vector<double> offsets = optimal_offsets(route);
    if (are_negligible(offsets, route)) {
        return true;
    }
    Route moved = route;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
        Bend& bend = moved.bends[i];
        const auto optimize_bends = static_cast<float>(offsets[i]);
        bend.point += bend.edge * optimize_bends;
        bend.slack_behind = std::max(0.0F, bend.slack_behind + optimize_bends);
        bend.slack_ahead = std::max(0.0F, bend.slack_ahead - optimize_bends);
    }
    // A leg that has swept into something is led through its old ends, and pulled again.
    bool is_open = true;
    std::vector<std::size_t> swept;
    for (std::size_t i = offsets.size() + 1; i-- > 0 && is_open;) {
        const Vec3 from = moved.point(i);
        const Vec3 to = moved.point(i + 1);
        const Vec3& old_from = route.point(i);
        const Vec3& old_to = route.point(i + 1);
        if (is_free(from, to)) {
            continue;
        }
        swept.push_back(i);
        is_open = is_free(from, old_from) && is_free(old_to, to);
        const auto place = moved.bends.begin() + static_cast<std::ptrdiff_t>(i);
        moved.bends.insert(place, {Bend{old_from}, Bend{old_to}});
    }
    if (is_open && !swept.empty()) {
        pull(moved, Which::loose_bends);
        pull(moved, Which::loose_bends);
    }
    if (is_open && length_of(moved) <= length_of(route)) {
        route = std::move(moved);
        return true;
    }
    for (const std::size_t leg : swept) {
        reduce_slack(route, offsets, leg);
    }
    return false;
}

} // namespace atrium::sound::air
