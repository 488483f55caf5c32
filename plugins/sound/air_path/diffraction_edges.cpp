#include "diffraction_edges.hpp"

#include <algorithm>
#include <numbers>

#include <atrium/toolkit/bounds.hpp>

// Finds the edges in one cell that sound can bend round, and the narrow gaps beside them. It needs
// no mesh connectivity, so it works across objects and on triangle soup.
//
// 1. Triangle sides with the same two ends are grouped. A group is a wedge if more than half a turn
//    around it is empty. Flat and concave edges fail that test.
// 2. Each wedge is cut where other triangles begin or cease to touch it. A piece that is touched is
//    a seam, such as the foot of a wall on a floor, and is dropped.
// 3. The nearby triangles are sliced at the middle of each piece. If the slice shows a surface
//    within open_width, opposite the edge, the piece gets a Gap.

namespace atrium::sound::air {
namespace {

using Flat = Eigen::Vector2d;
using Extent = Eigen::AlignedBox3d;

constexpr double degree = std::numbers::pi / 180;
/// A cell stops looking once it has this many edges. It bounds the cost of a finely detailed cell,
/// in which a small hole may then be missed.
constexpr std::size_t max_edges = 24;
/// Metres from an edge to its waypoint. It is far enough to see past the edge, and near enough that
/// the search's lengths are close to the true ones.
constexpr double waypoint_offset = 0.2;
/// Metres. An edge shorter than long_edge is a detail, such as a step or a moulding, and the space
/// beside it is a gap only if it is narrower than slit_width.
constexpr double long_edge = 0.99;
constexpr double slit_width = 0.1;

/// One side of a facet, with its ends in lexicographic order so that shared sides compare equal.
struct TriangleSide {
    Point low;
    Point high;
    const Facet* facet;
    /// The facet's third corner.
    Point apex;
    /// The part that lies within the box, from 0 at `low` to 1 at `high`.
    double enter;
    double exit;
};

/// An edge with more than half a turn of empty space around it.
struct Wedge {
    Point start;
    /// Unit vectors: along the edge, across one face, and from that face into the empty space.
    Point along;
    Point x;
    Point y;
    double length;
    /// The angle of the empty space, in radians.
    double angle;
    bool is_long;
    std::span<const TriangleSide> sides;

    [[nodiscard]] double importance() const
    {
        return length * std::min(angle - 180 * degree, 90 * degree);
    }
    [[nodiscard]] Point toward(const Flat& way) const { return x * way.x() + y * way.y(); }
};

auto ends_of(const TriangleSide& side)
{
    return std::tie(side.low.x(), side.low.y(), side.low.z(), side.high.x(), side.high.y(),
                    side.high.z());
}

std::vector<TriangleSide> sides_in(const Extent& box, std::span<const Facet> facets)
{
    std::vector<TriangleSide> sides;
    const Box rough = box.cast<float>();
    for (const Facet& facet : facets) {
        for (int i = 0; i < 3 && facet.bounds.intersects(rough); ++i) {
            TriangleSide side{facet.corners[i],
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
    std::ranges::stable_sort(sides, [](const TriangleSide& a, const TriangleSide& b) {
        return ends_of(a) < ends_of(b);
    });
    return sides;
}

/// Returns the wedge that these coincident sides form, if any. Winding is used only to tell the
/// inside of a solid, so sheets and rims need no cases of their own.
std::optional<Wedge> wedge_of(std::span<const TriangleSide> sides)
{
    const TriangleSide& any = sides.front();
    const double whole = (any.high - any.low).norm();
    const Point along = (any.high - any.low) / whole;
    for (const TriangleSide& side : sides) {
        const Point y = along.cross(side.apex - side.low).normalized();
        const Point x = y.cross(along);
        double angle = 360 * degree;
        for (const TriangleSide& other : sides) {
            const Point way = other.apex - other.low;
            const double turn = std::atan2(-way.dot(y), -way.dot(x)) + 180 * degree;
            // A face that lies on this one does not end the empty space.
            angle = turn > 0.01 * degree ? std::min(angle, turn) : angle;
        }
        // A fold of under 5 degrees counts as flat.
        if (angle > 185 * degree && (!side.facet->one_sided || side.facet->normal.dot(y) > 0)) {
            return Wedge{any.low + along * (any.enter * whole),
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

/// Clips the segment from `a` to `b` to two half-planes through the origin. Returns where the rest
/// begins and ends, from 0 to 1. If nothing is left, the end comes before the beginning.
std::pair<double, double> clip_to_half_planes(const std::array<Flat, 2>& inward, const Flat& a,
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

/// The triangles near one wedge, in the wedge's own axes, with z along it.
class WedgeNeighbourhood {
public:
    WedgeNeighbourhood(const Wedge& wedge, std::span<const Facet> facets)
        : wedge_(wedge), touching_(0.3 * toolkit::clearance(wedge.start.cast<float>()))
    {
        Eigen::Matrix3d axes;
        axes << wedge.x.transpose(), wedge.y.transpose(), wedge.along.transpose();
        // Nothing farther away can change its gap or its waypoint.
        const double reach = wedge.is_long ? open_width : 2 * waypoint_offset;
        const Extent near(Point(-reach, -reach, 0), Point(reach, reach, wedge.length));
        const Box around = toolkit::grown(
            Extent(wedge.start).extend(wedge.start + wedge.along * wedge.length).cast<float>(),
            Vec3::Constant(static_cast<float>(reach + touching_)));
        for (const Facet& facet : facets) {
            if (!facet.bounds.intersects(around)) {
                continue;
            }
            Corners local;
            Extent bounds;
            for (int i = 0; i < 3; ++i) {
                local[i] = axes * (facet.corners[i] - wedge.start);
                bounds.extend(local[i]);
            }
            if (bounds.intersects(near) &&
                std::ranges::find(wedge.sides, &facet, &TriangleSide::facet) == wedge.sides.end()) {
                facets_.push_back(local);
            }
        }
    }

    /// Returns the distances along the wedge at which other faces cross it, and its two ends, in
    /// order.
    [[nodiscard]] std::vector<double> contact_points() const
    {
        std::vector<double> depths{0, wedge_.length};
        for (const Corners& corners : facets_) {
            const Point normal =
                (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
            if (std::abs(normal.z()) < 0.01) {
                continue;
            }
            const Point point(0, 0, normal.dot(corners[0]) / normal.z());
            if (point.z() > 0 && point.z() < wedge_.length &&
                (toolkit::point_at(corners, toolkit::nearest_weights(corners, point)) - point)
                        .norm() < touching_) {
                depths.push_back(point.z());
            }
        }
        std::ranges::sort(depths);
        return depths;
    }

    /// Returns the edge between two distances along the wedge, or nothing if a face touches it
    /// there, which makes it a seam.
    [[nodiscard]] std::optional<DiffractionEdge> edge(double from, double to)
    {
        slice((from + to) / 2);
        const double free_radius = nearest_within(2 * degree).norm();
        if (free_radius < touching_) {
            return std::nullopt;
        }
        const Point middle = wedge_.start + wedge_.along * ((from + to) / 2);
        const Vec3 outward = wedge_.toward(at_angle(wedge_.angle / 2)).cast<float>();
        // Only a surface that is roughly opposite the edge makes a gap: between the two face
        // normals, or up to 20 degrees outside them.
        const Flat across = nearest_within(70 * degree);
        if (across.norm() >= (wedge_.is_long ? open_width : slit_width)) {
            const Flat out =
                at_angle(wedge_.angle / 2) * std::min(waypoint_offset, free_radius / 2);
            return DiffractionEdge{(middle + wedge_.toward(out)).cast<float>(), outward,
                                   std::nullopt};
        }
        // Metres. The gap is made a little longer, so that a bend in its very corner is still
        // within it.
        constexpr double overlap = 0.005;
        return DiffractionEdge{(middle + wedge_.toward(across / 2)).cast<float>(), outward,
                               Gap{wedge_.start + wedge_.along * (from - overlap),
                                   wedge_.along * (to - from + 2 * overlap),
                                   wedge_.toward(across)}};
    }

private:
    /// Sets `slices_` to the segments in which the plane z = `depth` cuts the triangles.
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

    /// Returns the nearest point of the slice within the empty space, leaving out `margin` radians
    /// next to each face. If there is none, it returns a point beyond open_width.
    [[nodiscard]] Flat nearest_within(double margin) const
    {
        Flat nearest(2 * open_width, 0);
        // The empty space is not convex, but each half of it is.
        for (const auto& [first, last] : {std::pair(margin, wedge_.angle / 2),
                                          std::pair(wedge_.angle / 2, wedge_.angle - margin)}) {
            const std::array inward{at_angle(first + 90 * degree), at_angle(last - 90 * degree)};
            for (const auto& [a, b] : slices_) {
                const auto [enter, exit] = clip_to_half_planes(inward, a, b);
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

    const Wedge& wedge_;
    double touching_;
    std::vector<Corners> facets_;
    std::vector<std::array<Flat, 2>> slices_;
};

} // namespace

std::optional<double> Gap::crossing(const Point& from, const Point& to) const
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

std::vector<DiffractionEdge> find_diffraction_edges(const Box& box, std::span<const Facet> facets)
{
    const std::vector<TriangleSide> sides = sides_in(box.cast<double>(), facets);
    std::vector<Wedge> wedges;
    for (auto first = sides.begin(); first != sides.end();) {
        const auto end = std::find_if(first, sides.end(), [&](const TriangleSide& side) {
            return ends_of(side) != ends_of(*first);
        });
        if (const auto wedge = wedge_of({first, end})) {
            wedges.push_back(*wedge);
        }
        first = end;
    }
    std::ranges::stable_sort(wedges, std::greater(), &Wedge::importance);

    std::vector<DiffractionEdge> edges;
    // Abutting solids make many seams, so up to three times as many wedges are tried as edges are
    // kept.
    for (std::size_t i = 0; i < std::min(wedges.size(), 3 * max_edges) && edges.size() < max_edges;
         ++i) {
        WedgeNeighbourhood neighbourhood(wedges[i], facets);
        const std::vector<double> contact_points = neighbourhood.contact_points();
        for (std::size_t k = 0; k + 1 < contact_points.size(); ++k) {
            if (contact_points[k + 1] - contact_points[k] < 0.005) {
                continue;
            }
            if (const auto edge = neighbourhood.edge(contact_points[k], contact_points[k + 1])) {
                edges.push_back(*edge);
            }
        }
    }
    return edges;
}

} // namespace atrium::sound::air
