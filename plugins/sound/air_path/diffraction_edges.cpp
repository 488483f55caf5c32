#include "diffraction_edges.hpp"

#include <algorithm>
#include <numbers>

#include "facet_index.hpp"
#include "grating.hpp"
#include "wedges.hpp"

// Finds the edges in one cell that sound can bend round, and the narrow gaps beside them.
//
// 1. The cell's convex edges and rims are taken in order of importance; see wedges.cpp.
// 2. Each is cut where other triangles begin or cease to touch it. A piece that is touched is a
//    seam, such as the foot of a wall on a floor, and is dropped.
// 3. The nearby triangles are sliced at the middle of each piece. If the slice shows a surface
//    within open_width, opposite the edge, the piece gets a Gap.
// 4. If that gap is one of a row, one Gap spans the whole row; see grating.cpp. The edges of the
//    row's other bars are then passed over, so a fence takes only a few of the cell's edges.

namespace atrium::sound::air {
namespace {

constexpr double degree = std::numbers::pi / 180;
/// A cell stops looking once it has this many edges, or has spent this much work on them, in rays.
/// That bounds the cost of a finely detailed cell, in which a small hole may then be missed.
constexpr std::size_t max_edges = 24;
constexpr std::uint64_t max_work_on_edges = 1200;
/// The further pieces of a wedge wait until every wedge has had its turn. Otherwise the rail of a
/// fence, which every picket cuts, would use up the cell's edges.
constexpr std::size_t pieces_per_wedge = 2;
/// An edge with less empty space around it than this is part of a curved surface. Such edges are
/// taken no closer together than so many metres, unless they face different ways.
constexpr double blunt_angle = 220 * degree;
constexpr double blunt_spacing = 0.1;
/// Metres from an edge to its waypoint. It is far enough to see past the edge, and near enough that
/// the search's lengths are close to the true ones.
constexpr double waypoint_offset = 0.2;
/// Metres. An edge shorter than long_edge is a detail, such as a step or a moulding, and the space
/// beside it is a gap only if it is narrower than slit_width, is a hole, or is one of a row.
constexpr double long_edge = 0.99;
constexpr double slit_width = 0.1;
/// Metres. Shorter pieces are left out. A gap is longer than its piece by as much at each end, so
/// that a bend in its very corner is still within it.
constexpr double shortest_piece = 0.005;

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

/// Returns the point of a slice that is nearest to a wedge and within its empty space, leaving out
/// `margin` radians next to each face. If there is none, it returns a point beyond open_width.
Flat nearest_within(const Wedge& wedge, std::span<const Cut> cuts, double margin, double touching)
{
    Flat nearest(2 * open_width, 0);
    // The empty space is not convex, but each half of it is.
    for (const auto& [first, last] :
         {std::pair(margin, wedge.angle / 2), std::pair(wedge.angle / 2, wedge.angle - margin)}) {
        const std::array inward{at_angle(first + 90 * degree), at_angle(last - 90 * degree)};
        for (const auto& [a, b] : cuts) {
            const auto [enter, exit] = clip_to_half_planes(inward, a, b);
            // A face that only ends at the edge takes up none of the space.
            if (exit > enter && (exit - enter) * (b - a).norm() > touching) {
                const Flat point =
                    a + (b - a) * std::clamp(-a.dot(b - a) / (b - a).squaredNorm(), enter, exit);
                nearest = point.squaredNorm() < nearest.squaredNorm() ? point : nearest;
            }
        }
    }
    return nearest;
}

class EdgeFinder {
public:
    EdgeFinder(Obstacles& obstacles, const Box& box, std::span<const Facet> facets)
        : obstacles_(obstacles), wedges_(obstacles, box, facets), index_(obstacles, facets),
          touching_(0.3 * toolkit::clearance(box.center())),
          last_work_(obstacles.work() + max_work_on_edges)
    {
    }

    std::vector<DiffractionEdge> run()
    {
        std::vector<Piece> put_off;
        for (std::optional<Wedge> wedge; has_room() && (wedge = wedges_.pop());) {
            const Point& start = wedge->plane.origin;
            const Point way = wedge->plane.normal * wedge->length;
            if ((is_in_a_grating(start + way / 10) && is_in_a_grating(start + way * 0.9)) ||
                repeats_a_blunt_edge(*wedge)) {
                continue;
            }
            const std::vector<double> contacts = contact_points(*wedge);
            std::size_t added = 0;
            for (std::size_t i = 0; i + 1 < contacts.size() && has_room(); ++i) {
                const Piece piece{*wedge, contacts[i], contacts[i + 1]};
                if (piece.to - piece.from < shortest_piece) {
                    continue;
                }
                if (added < pieces_per_wedge) {
                    added += add_piece(piece) ? 1 : 0;
                } else {
                    put_off.push_back(piece);
                }
            }
        }
        for (auto piece = put_off.begin(); piece != put_off.end() && has_room(); ++piece) {
            add_piece(*piece);
        }
        return std::move(edges_);
    }

private:
    /// A wedge between two distances along it.
    struct Piece {
        Wedge wedge;
        double from;
        double to;
    };
    struct BluntEdge {
        Point middle;
        Point outward;
    };

    /// A round bar has dozens of blunt edges, of which a few that face different ways are enough.
    /// Returns whether this wedge is like one that has been taken, and otherwise notes it.
    bool repeats_a_blunt_edge(const Wedge& wedge)
    {
        if (wedge.angle > blunt_angle) {
            return false;
        }
        const SectionPlane& plane = wedge.plane;
        const BluntEdge edge{plane.origin + plane.normal * (wedge.length / 2),
                             plane.point_at(at_angle(wedge.angle / 2)) - plane.origin};
        const bool repeats = std::ranges::any_of(blunt_edges_, [&](const BluntEdge& other) {
            return (other.middle - edge.middle).squaredNorm() < blunt_spacing * blunt_spacing &&
                   other.outward.dot(edge.outward) > std::cos(50 * degree);
        });
        if (!repeats) {
            blunt_edges_.push_back(edge);
        }
        return repeats;
    }

    [[nodiscard]] bool has_room() const
    {
        return edges_.size() < max_edges && obstacles_.work() < last_work_;
    }

    [[nodiscard]] bool is_in_a_grating(const Point& point) const
    {
        return std::ranges::any_of(gratings_,
                                   [&](const Grating& each) { return each.contains(point); });
    }

    /// Returns the distances along a wedge at which other faces cross it, and its two ends, in
    /// order.
    std::vector<double> contact_points(const Wedge& wedge)
    {
        const SectionPlane& plane = wedge.plane;
        index_.find(plane,
                    {Point(-touching_, -touching_, 0), Point(touching_, touching_, wedge.length)},
                    touching_facets_);
        std::vector<double> depths{0, wedge.length};
        for (const Facet* facet : touching_facets_) {
            const Corners corners = facet->precise_corners();
            const Point normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            const double slope = normal.dot(plane.normal);
            if (slope * slope < 1e-4 * normal.squaredNorm()) {
                continue;
            }
            const double depth = normal.dot(corners[0] - plane.origin) / slope;
            const Point point = plane.origin + plane.normal * depth;
            if (depth > shortest_piece && depth < wedge.length - shortest_piece &&
                (toolkit::point_at(corners, toolkit::nearest_weights(corners, point)) - point)
                        .norm() < touching_) {
                depths.push_back(depth);
            }
        }
        std::ranges::sort(depths);
        return depths;
    }

    /// Whether a face touches a wedge, in a plane across it.
    bool is_seam(const Wedge& wedge, const SectionPlane& plane)
    {
        obstacles_.add_work(2);
        index_.slice(plane, Flat::Constant(touching_), cuts_);
        return nearest_within(wedge, cuts_, 2 * degree, touching_).norm() < touching_;
    }

    /// Whether a short gap is closed at both ends, so that sound cannot pass beside it. Each ray
    /// runs along the gap, and crosses its plane beyond the end.
    bool is_a_hole(const Gap& gap)
    {
        const Point middle = gap.start + (gap.along + gap.across) / 2;
        const Point along = gap.along.normalized() * (2 * long_edge);
        const Point lift = gap.along.cross(gap.across).normalized() * (slit_width / 4);
        return std::ranges::none_of(std::array{1.0, -1.0}, [&](double sign) {
            return obstacles_.is_free((middle + lift).cast<float>(),
                                      (middle - lift + along * sign).cast<float>());
        });
    }

    /// Returns false if the piece is a seam, or a grating already stands for it.
    bool add_piece(const Piece& piece)
    {
        const auto& [wedge, from, to] = piece;
        SectionPlane plane = wedge.plane;
        plane.origin += plane.normal * ((from + to) / 2);
        if (is_in_a_grating(plane.origin) || is_seam(wedge, plane)) {
            return false;
        }
        // Nothing farther away can change its gap or its waypoint.
        const bool is_long = wedge.whole_length >= long_edge;
        // The dearer tests are spared for mere details once half of the cell's work is spent.
        const bool has_work_to_spare = obstacles_.work() + max_work_on_edges / 2 < last_work_;
        const double reach = is_long || has_work_to_spare ? open_width : 2 * waypoint_offset;
        index_.slice(plane, Flat::Constant(reach), cuts_);
        const Flat bisector = at_angle(wedge.angle / 2);
        const Vec3 outward = (plane.point_at(bisector) - plane.origin).cast<float>();
        // Only a surface that is roughly opposite the edge makes a gap: between the two face
        // normals, or up to 20 degrees outside them.
        const Flat across = nearest_within(wedge, cuts_, 70 * degree, touching_);
        const double width = across.norm();
        if (width < reach) {
            const Gap gap{wedge.plane.origin + plane.normal * (from - shortest_piece),
                          plane.normal * (to - from + 2 * shortest_piece),
                          plane.point_at(across) - plane.origin};
            const bool is_a_gap = is_long || width < slit_width;
            const bool may_be_a_row =
                is_a_gap || (has_work_to_spare && width < 2 * waypoint_offset);
            if (const auto grating = may_be_a_row ? find_grating(index_, gap) : std::nullopt) {
                add_grating(*grating, static_cast<float>(width));
                return true;
            }
            if (is_a_gap || is_a_hole(gap)) {
                edges_.push_back({plane.point_at(across / 2).cast<float>(), outward, gap,
                                  static_cast<float>(width)});
                return true;
            }
        }
        const double free_radius = nearest_within(wedge, cuts_, 2 * degree, touching_).norm();
        const Flat out = bisector * std::min(waypoint_offset, free_radius / 2);
        edges_.push_back({plane.point_at(out).cast<float>(), outward, std::nullopt});
        return true;
    }

    void add_grating(const Grating& grating, float passage)
    {
        // Some edges of a round bar give gaps that lie askew, and were taken to stand alone.
        std::erase_if(edges_, [&](const DiffractionEdge& edge) {
            return edge.gap && edge.gap->opening < grating.gap.opening &&
                   edge.gap->across.norm() < 2 * passage &&
                   grating.contains(edge.gap->start + edge.gap->along / 2);
        });
        gratings_.push_back(grating);
        const auto& [front, back] = grating.mouths;
        const Vec3 through = (back - front).normalized().cast<float>();
        edges_.push_back({front.cast<float>(), -through, grating.gap, passage});
        edges_.push_back({back.cast<float>(), through, std::nullopt, passage});
    }

    Obstacles& obstacles_;
    WedgeQueue wedges_;
    FacetIndex index_;
    /// Metres. A face that is nearer to an edge than this touches it.
    double touching_;
    std::uint64_t last_work_;
    std::vector<DiffractionEdge> edges_;
    std::vector<Grating> gratings_;
    std::vector<BluntEdge> blunt_edges_;
    std::vector<const Facet*> touching_facets_;
    std::vector<Cut> cuts_;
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

std::vector<DiffractionEdge> find_diffraction_edges(Obstacles& obstacles, const Box& box,
                                                    std::span<const Facet> facets)
{
    return EdgeFinder(obstacles, box, facets).run();
}

} // namespace atrium::sound::air
