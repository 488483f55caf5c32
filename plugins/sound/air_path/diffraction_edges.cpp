#include "diffraction_edges.hpp"

#include <algorithm>
#include <numbers>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::air {
namespace {

using Flat = Eigen::Vector2d;
using Extent = Eigen::AlignedBox3d;

constexpr double degree = std::numbers::pi / 180;
constexpr std::size_t most_edges = 24;
constexpr double lookout_distance = 0.2;
/// An edge shorter than this is a detail, and only a slit beside it is a gap.
constexpr double long_edge = 0.99;
constexpr double slit_width = 0.1;

/// One facet's side.
struct Side {
    Point low;
    Point high;
    const Facet* facet;
    /// The facet's third corner.
    Point apex;
    /// The stretch within the box, as shares of it.
    double enter;
    double exit;
};

/// An edge with more than a half turn of empty space around it.
struct Edge {
    Point start;
    /// Unit vectors: along it, along one face, and into the empty space from that face.
    Point along;
    Point x;
    Point y;
    double length;
    /// Of the empty space.
    double angle;
    bool is_long;
    std::span<const Side> sides;

    [[nodiscard]] double merit() const
    {
        return length * std::min(angle - 180 * degree, 90 * degree);
    }
    [[nodiscard]] Point toward(const Flat& way) const { return x * way.x() + y * way.y(); }
};

auto ends_of(const Side& side)
{
    return std::tie(side.low.x(), side.low.y(), side.low.z(), side.high.x(), side.high.y(),
                    side.high.z());
}

std::vector<Side> sides_in(const Extent& box, std::span<const Facet> facets)
{
    std::vector<Side> sides;
    const Box rough = box.cast<float>();
    for (const Facet& facet : facets) {
        for (int i = 0; i < 3 && facet.bounds.intersects(rough); ++i) {
            Side side{facet.corners[i],
                      facet.corners[(i + 1) % 3],
                      &facet,
                      facet.corners[(i + 2) % 3],
                      0,
                      1};
            if (std::ranges::lexicographical_compare(std::span(side.high.data(), 3),
                                                     std::span(side.low.data(), 3))) {
                std::swap(side.low, side.high);
            }
            for (int axis = 0; axis < 3; ++axis) {
                const double run = side.high[axis] - side.low[axis];
                const double speed = std::copysign(std::max(std::abs(run), 1e-30), run);
                const auto [enter, exit] =
                    std::minmax({(box.min()[axis] - side.low[axis]) / speed,
                                 (box.max()[axis] - side.low[axis]) / speed});
                side.enter = std::max(side.enter, enter);
                side.exit = std::min(side.exit, exit);
            }
            if (side.enter < side.exit) {
                sides.push_back(side);
            }
        }
    }
    std::ranges::stable_sort(sides,
                             [](const Side& a, const Side& b) { return ends_of(a) < ends_of(b); });
    return sides;
}

/// Winding matters only to tell a solid's inside, so sheets and rims need no cases of their own.
std::optional<Edge> edge_of(std::span<const Side> sides)
{
    const Side& any = sides.front();
    const double whole = (any.high - any.low).norm();
    const Point along = (any.high - any.low) / whole;
    for (const Side& side : sides) {
        const Point y = along.cross(side.apex - side.low).normalized();
        const Point x = y.cross(along);
        double angle = 360 * degree;
        for (const Side& other : sides) {
            const Point way = other.apex - other.low;
            const double turn = std::atan2(-way.dot(y), -way.dot(x)) + 180 * degree;
            // Faces that lie on each other leave the space beyond them both.
            angle = turn > 0.01 * degree ? std::min(angle, turn) : angle;
        }
        if (angle > 185 * degree && (!side.facet->one_sided || side.facet->normal.dot(y) > 0)) {
            return Edge{any.low + along * (any.enter * whole),
                        along,
                        x,
                        y,
                        (any.exit - any.enter) * whole,
                        angle,
                        whole >= long_edge,
                        sides};
        }
    }
    return std::nullopt;
}

Flat at_angle(double angle)
{
    return {std::cos(angle), std::sin(angle)};
}

/// The shares of the way from `a` to `b` between which it is in both half-planes; reversed if none.
std::pair<double, double> stretch_within(const std::array<Flat, 2>& inward, const Flat& a,
                                         const Flat& b)
{
    double enter = 0;
    double exit = 1;
    for (const Flat& normal : inward) {
        const double start = normal.dot(a);
        const double end = normal.dot(b);
        if (start < 0 && end < 0) {
            return {1, 0};
        }
        enter = start < 0 ? std::max(enter, start / (start - end)) : enter;
        exit = end < 0 ? std::min(exit, start / (start - end)) : exit;
    }
    return {enter, exit};
}

/// What surrounds one edge, in its own axes, with z along it.
class Surroundings {
public:
    Surroundings(const Edge& edge, std::span<const Facet> facets)
        : edge_(edge), touching_(0.3 * toolkit::clearance(edge.start.cast<float>()))
    {
        Eigen::Matrix3d axes;
        axes << edge.x.transpose(), edge.y.transpose(), edge.along.transpose();
        // Nothing farther off changes its gate or its lookout.
        const double reach = edge.is_long ? open_width : 2 * lookout_distance;
        const Extent near(Point(-reach, -reach, 0), Point(reach, reach, edge.length));
        const Box around = toolkit::grown(
            Extent(edge.start).extend(edge.start + edge.along * edge.length).cast<float>(),
            Vec3::Constant(static_cast<float>(reach + touching_)));
        for (const Facet& facet : facets) {
            if (!facet.bounds.intersects(around)) {
                continue;
            }
            Corners local;
            Extent bounds;
            for (int i = 0; i < 3; ++i) {
                local[i] = axes * (facet.corners[i] - edge.start);
                bounds.extend(local[i]);
            }
            if (bounds.intersects(near) &&
                std::ranges::find(edge.sides, &facet, &Side::facet) == edge.sides.end()) {
                facets_.push_back(local);
            }
        }
    }

    /// Where other faces begin or cease to touch the edge, with its ends, in order.
    [[nodiscard]] std::vector<double> breaks() const
    {
        std::vector<double> depths{0, edge_.length};
        for (const Corners& corners : facets_) {
            const Point normal =
                (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
            if (std::abs(normal.z()) < 0.01) {
                continue;
            }
            const Point point(0, 0, normal.dot(corners[0]) / normal.z());
            if (point.z() > 0 && point.z() < edge_.length &&
                (toolkit::point_at(corners, toolkit::nearest_weights(corners, point)) - point)
                        .norm() < touching_) {
                depths.push_back(point.z());
            }
        }
        std::ranges::sort(depths);
        return depths;
    }

    /// Nothing if something touches that stretch, so that it is a seam and no edge.
    [[nodiscard]] std::optional<Crease> crease(double from, double to)
    {
        slice((from + to) / 2);
        const double room = nearest_within(2 * degree).norm();
        if (room < touching_) {
            return std::nullopt;
        }
        const Point middle = edge_.start + edge_.along * ((from + to) / 2);
        const Vec3 outward = edge_.toward(at_angle(edge_.angle / 2)).cast<float>();
        const Flat across = nearest_within(70 * degree);
        if (across.norm() >= (edge_.is_long ? open_width : slit_width)) {
            const Flat out = at_angle(edge_.angle / 2) * std::min(lookout_distance, room / 2);
            return Crease{(middle + edge_.toward(out)).cast<float>(), outward, std::nullopt};
        }
        // A little longer, so that a bend in its very corner is within it.
        constexpr double overlap = 0.005;
        return Crease{(middle + edge_.toward(across / 2)).cast<float>(), outward,
                      Gate{edge_.start + edge_.along * (from - overlap),
                           edge_.along * (to - from + 2 * overlap), edge_.toward(across)}};
    }

private:
    void slice(double depth)
    {
        slices_.clear();
        for (const Corners& corners : facets_) {
            std::array<Flat, 2> ends;
            std::size_t count = 0;
            for (int i = 0; i < 3; ++i) {
                const Point& a = corners[i];
                const Point& b = corners[(i + 1) % 3];
                if ((a.z() < depth) != (b.z() < depth)) {
                    ends[count++] = (a + (b - a) * ((depth - a.z()) / (b.z() - a.z()))).head<2>();
                }
            }
            if (count == 2) {
                slices_.push_back(ends);
            }
        }
    }

    /// The nearest surface in the empty space, less `margin` next to each face; far off if none.
    [[nodiscard]] Flat nearest_within(double margin) const
    {
        Flat nearest(2 * open_width, 0);
        // In two halves, which are convex.
        for (const auto& [first, last] : {std::pair(margin, edge_.angle / 2),
                                          std::pair(edge_.angle / 2, edge_.angle - margin)}) {
            const std::array inward{at_angle(first + 90 * degree), at_angle(last - 90 * degree)};
            for (const auto& [a, b] : slices_) {
                const auto [enter, exit] = stretch_within(inward, a, b);
                // A face that only ends at the edge takes up none of the space.
                if ((exit - enter) * (b - a).norm() > touching_) {
                    const Flat point =
                        a +
                        (b - a) * std::clamp(-a.dot(b - a) / (b - a).squaredNorm(), enter, exit);
                    nearest = point.squaredNorm() < nearest.squaredNorm() ? point : nearest;
                }
            }
        }
        return nearest;
    }

    const Edge& edge_;
    double touching_;
    std::vector<Corners> facets_;
    std::vector<std::array<Flat, 2>> slices_;
};

} // namespace

std::optional<double> Gate::crossing(const Point& from, const Point& to) const
{
    const Point normal = along.cross(across);
    const double before = normal.dot(from - start);
    const double after = normal.dot(to - start);
    if ((before < 0) == (after < 0)) {
        return std::nullopt;
    }
    const double share = before / (before - after);
    const Point point = from + (to - from) * share - start;
    const auto spans = [&](const Point& side) {
        return point.dot(side) >= 0 && point.dot(side) <= side.squaredNorm();
    };
    return spans(along) && spans(across) ? std::optional(share) : std::nullopt;
}

std::vector<Crease> find_creases(const Box& box, std::span<const Facet> facets)
{
    const std::vector<Side> sides = sides_in(box.cast<double>(), facets);
    std::vector<Edge> edges;
    for (auto first = sides.begin(); first != sides.end();) {
        const auto end = std::find_if(
            first, sides.end(), [&](const Side& side) { return ends_of(side) != ends_of(*first); });
        if (const auto edge = edge_of({first, end})) {
            edges.push_back(*edge);
        }
        first = end;
    }
    std::ranges::stable_sort(edges, std::greater(), &Edge::merit);

    std::vector<Crease> creases;
    // Seams are many where solids abut, and do not count against the limit.
    for (std::size_t i = 0;
         i < std::min(edges.size(), 3 * most_edges) && creases.size() < most_edges; ++i) {
        Surroundings surroundings(edges[i], facets);
        const std::vector<double> breaks = surroundings.breaks();
        for (std::size_t k = 0; k + 1 < breaks.size(); ++k) {
            if (breaks[k + 1] - breaks[k] < 0.005) {
                continue;
            }
            if (const auto crease = surroundings.crease(breaks[k], breaks[k + 1])) {
                creases.push_back(*crease);
            }
        }
    }
    return creases;
}

} // namespace atrium::air
