#include "string_pulling.hpp"

#include <algorithm>
#include <utility>

#include "bend_optimizer.hpp"

namespace atrium::air {
namespace {

constexpr int most_rounds = 12;
/// A straight edge is often made of many, so a bend may slide this far past the end of its own.
constexpr double overshoot = 1;
/// A route with this many is wrapped no further.
constexpr std::size_t most_bends = 256;

bool is_loose(const Bend& bend)
{
    return bend.edge.isZero();
}

/// Whether they would turn no leg by as much as a tenth of a degree.
bool are_slight(std::span<const double> slides, const Route& route)
{
    for (std::size_t i = 0; i <= slides.size(); ++i) {
        const auto shift = [&](std::size_t bend) {
            return bend < slides.size() ? Vec3(route.bends[bend].edge * slides[bend])
                                        : Vec3(Vec3::Zero());
        };
        if ((shift(i) - shift(i - 1)).norm() >
            0.0017F * (route.point(i + 1) - route.point(i)).norm()) {
            return false;
        }
    }
    return true;
}

/// Lets the ends of a leg go only a quarter as far as they tried to. Otherwise a route that is
/// wedged in a corner would try the same slide at every frame.
void hold_back(Route& route, std::span<const double> slides, std::size_t leg)
{
    for (const std::size_t i : {leg - 1, leg}) {
        if (i < slides.size() && slides[i] != 0) {
            Bend& bend = route.bends[i];
            (slides[i] > 0 ? bend.slack_ahead : bend.slack_behind) =
                static_cast<float>(std::abs(slides[i]) / 4);
        }
    }
}

} // namespace

void Tightener::tighten(Route& route, FunctionRef<bool(double gain)> is_enough)
{
    double length = length_of(route);
    route.length = static_cast<float>(length);
    for (int round = 0; round < most_rounds && !route.bends.empty(); ++round) {
        pull(route, Which::all_bends);
        if (!slide(route)) {
            slide(route);
        }
        const double before = std::exchange(length, length_of(route));
        route.length = static_cast<float>(length);
        if (before - length < toolkit::clearance(route.listener) / 5 ||
            is_enough(before - length)) {
            break;
        }
    }
}

bool Tightener::follow(Route& route, const Vec3& listener, const Vec3& source)
{
    // Where a new end is hidden, the route is led through the old one.
    if (route.bends.empty() && !is_free(listener, source)) {
        route.bends = {{route.listener}, {route.source}};
    }
    if (!route.bends.empty()) {
        if (!is_free(listener, route.bends.front().point)) {
            route.bends.insert(route.bends.begin(), {route.listener});
            if (!is_free(listener, route.listener)) {
                return false;
            }
        }
        if (!is_free(route.bends.back().point, source)) {
            route.bends.push_back({route.source});
            if (!is_free(route.source, source)) {
                return false;
            }
        }
    }
    route.listener = listener;
    route.source = source;
    for (std::size_t i = 1; i < route.bends.size(); ++i) {
        if (!is_free(route.point(i), route.point(i + 1))) {
            return false;
        }
    }
    pull(route, Which::loose_bends);
    slide(route);
    route.length = static_cast<float>(length_of(route));
    return true;
}

void Tightener::pull(Route& route, Which which)
{
    auto& bends = route.bends;
    for (std::size_t i = 0; i < bends.size();) {
        const std::array points{route.point(i), route.point(i + 1), route.point(i + 2)};
        const auto place = bends.begin() + static_cast<std::ptrdiff_t>(i);
        // A loose neighbour goes first, or the bend that it leads to would seem needless.
        const bool waits =
            which == Which::loose_bends && !is_loose(*place) &&
            ((i > 0 && is_loose(place[-1])) || (i + 1 < bends.size() && is_loose(place[1])));
        if (!waits && is_free(points[0], points[2])) {
            bends.erase(place);
            // The one before may be needless now.
            i -= i > 0 ? 1 : 0;
            continue;
        }
        const bool wanted =
            (which == Which::all_bends || is_loose(*place)) && bends.size() < most_bends;
        if (const auto wrapped = wanted ? wrap(points) : std::nullopt) {
            bends.insert(bends.erase(place), wrapped->begin(), wrapped->end());
            i += wrapped->size();
        } else {
            ++i;
        }
    }
}

std::optional<std::vector<Bend>> Tightener::wrap(const std::array<Vec3, 3>& points)
{
    const Point start = precise(points[0]);
    const Point x = (precise(points[2]) - start).normalized();
    const Point y = x.cross(precise(points[1]) - start).cross(x).normalized();
    find_hull(points, x, y);
    if (hull_.size() <= 2) {
        return std::nullopt;
    }
    // In a tight corner there may be room only for less.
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

// Flat and hollow edges fall within the hull, so any edge of any triangle will do.
void Tightener::find_hull(const std::array<Vec3, 3>& points, const Point& x, const Point& y)
{
    const Point start = precise(points[0]);
    const Point normal = x.cross(y);
    const double width = (precise(points[2]) - start).dot(x);
    const Eigen::Vector2d apex((precise(points[1]) - start).dot(x),
                               (precise(points[1]) - start).dot(y));
    const double tolerance = toolkit::clearance(points[1]) / 100;
    piercings_.clear();
    medium_.visit_near(points, ignored_, [&](const Corners& corners) {
        for (int i = 0; i < 3; ++i) {
            // In one order, so that the triangles on both sides of an edge agree.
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
            // Raised a little, since an edge that only touches the base blocks it too.
            const double v = y.dot(point - start) + 3 * tolerance;
            if (v > 0 && u * apex.y() >= v * apex.x() &&
                (u - width) * apex.y() <= v * (apex.x() - width)) {
                piercings_.push_back(
                    {u, v, point, *from, *to, (u - apex.x()) / std::max(apex.y() - v, 1e-12)});
            }
        }
    });

    const auto ties = [](const Piercing& p) {
        return std::tie(p.y, p.edge_start.x(), p.edge_start.y(), p.edge_start.z(), p.edge_end.x(),
                        p.edge_end.y(), p.edge_end.z());
    };
    std::ranges::sort(piercings_, [&](const Piercing& a, const Piercing& b) {
        return a.bearing != b.bearing ? a.bearing < b.bearing : ties(a) < ties(b);
    });
    piercings_.push_back({width, 0, precise(points[2]), Point::Zero(), Point::Zero()});
    const auto stands_out = [&](const Piercing& before, const Piercing& corner,
                                const Piercing& after) {
        const Eigen::Vector2d chord(after.x - before.x, after.y - before.y);
        return chord.x() * (corner.y - before.y) - chord.y() * (corner.x - before.x) >
               tolerance * chord.norm();
    };
    hull_.assign(1, {0, 0, start, Point::Zero(), Point::Zero()});
    for (const Piercing& next : piercings_) {
        while (hull_.size() > 1 && !stands_out(hull_[hull_.size() - 2], hull_.back(), next)) {
            hull_.pop_back();
        }
        hull_.push_back(next);
    }
}

void Tightener::measure_slack(Bend& bend, const Piercing& piercing) const
{
    bend.edge = (piercing.edge_end - piercing.edge_start).normalized().cast<float>();
    const auto slack_toward = [&](const Point& end, float sign) {
        const auto reach = static_cast<float>((end - piercing.point).norm() + overshoot);
        const auto hit = medium_.space().first_hit(
            bend.point, bend.point + bend.edge * (sign * reach), ignored_);
        return hit ? std::max(0.0F, hit->distance - toolkit::clearance(bend.point)) : reach;
    };
    bend.slack_behind = slack_toward(piercing.edge_start, -1);
    bend.slack_ahead = slack_toward(piercing.edge_end, 1);
}

bool Tightener::slide(Route& route)
{
    if (route.bends.empty()) {
        return true;
    }
    const std::vector<double> slides = best_slides(route);
    if (are_slight(slides, route)) {
        return true;
    }
    Route moved = route;
    for (std::size_t i = 0; i < slides.size(); ++i) {
        Bend& bend = moved.bends[i];
        const auto slide = static_cast<float>(slides[i]);
        bend.point += bend.edge * slide;
        bend.slack_behind = std::max(0.0F, bend.slack_behind + slide);
        bend.slack_ahead = std::max(0.0F, bend.slack_ahead - slide);
    }
    // A leg that has swept into something is led through its old ends, and pulled again.
    bool is_open = true;
    std::vector<std::size_t> swept;
    for (std::size_t i = slides.size() + 1; i-- > 0 && is_open;) {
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
        hold_back(route, slides, leg);
    }
    return false;
}

} // namespace atrium::air
