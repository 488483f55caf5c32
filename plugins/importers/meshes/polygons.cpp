// Triangulates polygons by ear clipping (Meisters, "Polygons have ears", 1975).
//
// An ear is a convex corner whose triangle holds no other part of the outline. Cutting it off
// changes only its two neighbours, so the corners wait in a priority queue, and each cut queues two
// again. The ear with the shortest diagonal goes first, which keeps the triangles small. A k-d tree
// of the remaining corners finds those in a triangle, so the whole takes about n log n steps.
//
// Where the outline touches itself, a corner on an ear's outer sides is in the way only if one of
// its edges leads into the ear. An outline that crosses itself may run out of ears. Then the corner
// with the smallest triangle is cut off, since that does the least harm.
//
// Invariant: the triangles so far and the remaining ring together have the polygon's outline.

#include "polygons.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <string>
#include <tuple>

#include <atrium/error.hpp>

namespace atrium::importers {
namespace {

using RingPoint = Eigen::Vector2d;

/// Twice the signed area of a triangle. It is positive if `c` is to the left of the line from `a`
/// to `b`.
double turn_of(const RingPoint& a, const RingPoint& b, const RingPoint& c)
{
    return (b.x() - a.x()) * (c.y() - a.y()) - (b.y() - a.y()) * (c.x() - a.x());
}

/// A k-d tree of a ring's corners, from which they can be removed. The root of a range of slots is
/// its middle one, and keeps the bounds of the corners that remain in the range.
class CornerTree {
public:
    explicit CornerTree(std::span<const RingPoint> points)
        : points_(points), slots_(points.size()), slot_of_(points.size())
    {
        for (std::uint32_t corner = 0; corner < slots_.size(); ++corner) {
            slots_[corner].corner = corner;
        }
        build(0, slots_.size());
    }

    void remove(std::uint32_t corner) { remove(slot_of_[corner], 0, slots_.size()); }

    /// Whether `test` holds for a corner in or on a counter-clockwise triangle. It may be given
    /// other corners too.
    template <class Test>
    bool any_in(const std::array<RingPoint, 3>& triangle, const Test& test)
    {
        Eigen::AlignedBox2d bounds(triangle[0]);
        bounds.extend(triangle[1]).extend(triangle[2]);
        return any_in(triangle, bounds, test, 0, slots_.size());
    }

    /// How many nodes all searches have entered.
    [[nodiscard]] std::size_t visits() const { return visits_; }

private:
    struct Slot {
        Eigen::AlignedBox2d bounds;
        std::uint32_t corner = 0;
        bool removed = false;
    };

    void build(std::size_t begin, std::size_t end)
    {
        if (begin == end) {
            return;
        }
        Eigen::AlignedBox2d bounds;
        for (std::size_t slot = begin; slot < end; ++slot) {
            bounds.extend(points_[slots_[slot].corner]);
        }
        const int axis = bounds.sizes().x() > bounds.sizes().y() ? 0 : 1;
        const std::size_t root = std::midpoint(begin, end);
        std::nth_element(slots_.data() + begin, slots_.data() + root, slots_.data() + end,
                         [&](const Slot& a, const Slot& b) {
                             return points_[a.corner][axis] < points_[b.corner][axis];
                         });
        slots_[root].bounds = bounds;
        slot_of_[slots_[root].corner] = static_cast<std::uint32_t>(root);
        build(begin, root);
        build(root + 1, end);
    }

    void remove(std::size_t slot, std::size_t begin, std::size_t end)
    {
        const std::size_t root = std::midpoint(begin, end);
        Slot& node = slots_[root];
        if (slot < root) {
            remove(slot, begin, root);
        } else if (slot > root) {
            remove(slot, root + 1, end);
        } else {
            node.removed = true;
        }
        node.bounds = bounds_of(begin, root).merged(bounds_of(root + 1, end));
        if (!node.removed) {
            node.bounds.extend(points_[node.corner]);
        }
    }

    [[nodiscard]] Eigen::AlignedBox2d bounds_of(std::size_t begin, std::size_t end) const
    {
        return begin == end ? Eigen::AlignedBox2d() : slots_[std::midpoint(begin, end)].bounds;
    }

    /// Whether all of a box is to the right of the line from `a` to `b`.
    static bool is_right_of(const RingPoint& a, const RingPoint& b, const Eigen::AlignedBox2d& box)
    {
        const RingPoint leftmost(b.y() > a.y() ? box.min().x() : box.max().x(),
                                 b.x() > a.x() ? box.max().y() : box.min().y());
        return turn_of(a, b, leftmost) < 0;
    }

    template <class Test>
    bool any_in(const std::array<RingPoint, 3>& triangle, const Eigen::AlignedBox2d& bounds,
                const Test& test, std::size_t begin, std::size_t end)
    {
        if (begin == end) {
            return false;
        }
        const std::size_t root = std::midpoint(begin, end);
        const Slot& node = slots_[root];
        const auto& [a, b, c] = triangle;
        if (!bounds.intersects(node.bounds) || is_right_of(a, b, node.bounds) ||
            is_right_of(b, c, node.bounds) || is_right_of(c, a, node.bounds)) {
            return false;
        }
        ++visits_;
        return (!node.removed && test(node.corner)) ||
               any_in(triangle, bounds, test, begin, root) ||
               any_in(triangle, bounds, test, root + 1, end);
    }

    std::span<const RingPoint> points_;
    std::vector<Slot> slots_;
    std::vector<std::uint32_t> slot_of_;
    std::size_t visits_ = 0;
};

/// Triangulates one counter-clockwise ring of at least three finite points.
class EarClipper {
public:
    explicit EarClipper(std::span<const RingPoint> points)
        : points_(points), links_(points.size()), tree_(points)
    {
        const auto count = static_cast<std::uint32_t>(points.size());
        for (std::uint32_t corner = 0; corner < count; ++corner) {
            links_[corner] = {(corner + count - 1) % count, (corner + 1) % count};
        }
        triangles_.reserve(count - 2);
    }

    std::vector<Triangle> run() &&
    {
        queue_ring(0);
        while (triangles_.size() + 2 < points_.size()) {
            Candidate best = queue_.top();
            queue_.pop();
            if (best.version != links_[best.corner].version) {
                continue;
            }
            if (best.rank == Rank::convex && !is_ear(best)) {
                queue_.push(best);
            } else if (best.rank > Rank::convex && may_review()) {
                queue_ring(best.corner);
            } else {
                clip(best.corner);
            }
        }
        return std::move(triangles_);
    }

private:
    /// Only a ring that touches itself thousands of times at one point comes near this.
    static constexpr std::size_t max_visits_per_corner = 1024;
    static constexpr std::size_t max_queued_per_corner = 32;

    /// The kinds of corner, in the order in which they are cut off.
    enum class Rank : std::uint8_t {
        /// It repeats a neighbour, or the outline turns straight back there.
        spike,
        /// It is an ear if nothing is in the way, which has yet to be tested.
        convex,
        /// The outline passes it both ways, so its triangle may be either inside or outside.
        retraced,
        no_ear
    };
    struct Candidate {
        bool operator>(const Candidate& other) const
        {
            return std::tie(rank, size, corner) > std::tie(other.rank, other.size, other.corner);
        }

        Rank rank;
        /// The squared diagonal of a convex corner, and twice the area of any other.
        double size;
        std::uint32_t corner;
        std::uint32_t version;
    };
    struct Link {
        std::uint32_t previous = 0;
        std::uint32_t next = 0;
        /// Candidates of another version are out of date.
        std::uint32_t version = 0;
    };

    [[nodiscard]] std::array<RingPoint, 3> triangle_at(std::uint32_t corner) const
    {
        return {points_[links_[corner].previous], points_[corner], points_[links_[corner].next]};
    }

    void queue_corner(std::uint32_t corner)
    {
        const auto [a, b, c] = triangle_at(corner);
        const double turn = turn_of(a, b, c);
        const std::uint32_t version = ++links_[corner].version;
        if (turn > 0) {
            queue_.push({Rank::convex, (c - a).squaredNorm(), corner, version});
        } else {
            const bool is_spike = turn == 0 && (b - a).dot(c - b) <= 0;
            queue_.push({is_spike ? Rank::spike : Rank::no_ear, -turn, corner, version});
        }
        ++queued_;
    }

    void queue_ring(std::uint32_t first)
    {
        queue_ = {};
        queue_corner(first);
        for (std::uint32_t at = links_[first].next; at != first; at = links_[at].next) {
            queue_corner(at);
        }
        clipped_at_review_ = triangles_.size();
    }

    /// Where the outline touches itself, a cut can free an ear that is not its neighbour. So all
    /// corners are tried again before one is forced, for as long as that stays linear in all.
    [[nodiscard]] bool may_review() const
    {
        return triangles_.size() > clipped_at_review_ &&
               queued_ < max_queued_per_corner * points_.size();
    }

    /// Whether a corner, or one of its edges, reaches into a triangle or lies on its diagonal.
    [[nodiscard]] bool intrudes(std::uint32_t corner, const std::array<RingPoint, 3>& ear) const
    {
        const auto sides_of = [&](std::uint32_t other) {
            const RingPoint& point = points_[other];
            return Eigen::Array3d(turn_of(ear[0], ear[1], point), turn_of(ear[1], ear[2], point),
                                  turn_of(ear[2], ear[0], point));
        };
        const Eigen::Array3d sides = sides_of(corner);
        const auto leads_in = [&](std::uint32_t end) {
            return (sides > 0 || sides_of(end) > 0).all();
        };
        return (sides >= 0).all() &&
               ((sides[0] > 0 && sides[1] > 0) || leads_in(links_[corner].previous) ||
                leads_in(links_[corner].next));
    }

    /// Tests a convex corner, and lowers its rank if it is no sure ear.
    bool is_ear(Candidate& candidate)
    {
        const std::array<RingPoint, 3> ear = triangle_at(candidate.corner);
        const std::array<RingPoint, 3> backward{ear[2], ear[1], ear[0]};
        bool is_retraced = false;
        const bool is_blocked = tree_.any_in(ear, [&](std::uint32_t other) {
            is_retraced |= points_[other] == ear[1] && triangle_at(other) == backward;
            return other != candidate.corner && intrudes(other, ear);
        });
        if (tree_.visits() > max_visits_per_corner * points_.size()) {
            throw Error("a polygon of " + std::to_string(points_.size()) +
                        " corners is too tangled to be split into triangles");
        }
        if (!is_blocked && !is_retraced) {
            return true;
        }
        candidate.rank = is_blocked ? Rank::no_ear : Rank::retraced;
        candidate.size = turn_of(ear[0], ear[1], ear[2]);
        return false;
    }

    void clip(std::uint32_t corner)
    {
        const Link link = links_[corner];
        triangles_.push_back({link.previous, corner, link.next});
        links_[link.previous].next = link.next;
        links_[link.next].previous = link.previous;
        ++links_[corner].version;
        tree_.remove(corner);
        queue_corner(link.previous);
        queue_corner(link.next);
    }

    std::span<const RingPoint> points_;
    std::vector<Link> links_;
    CornerTree tree_;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue_;
    std::vector<Triangle> triangles_;
    std::size_t queued_ = 0;
    std::size_t clipped_at_review_ = 0;
};

} // namespace

std::vector<Triangle> triangulate_ring(std::span<const Eigen::Vector2d> ring)
{
    double area = 0;
    for (std::size_t i = 2; i < ring.size(); ++i) {
        area += turn_of(ring[0], ring[i - 1], ring[i]);
    }
    if (ring.size() <= 3 || !std::isfinite(area)) {
        std::vector<Triangle> fan;
        for (std::uint32_t i = 2; i < ring.size(); ++i) {
            fan.push_back({0, i - 1, i});
        }
        return fan;
    }
    if (area >= 0) {
        return EarClipper(ring).run();
    }
    std::vector<RingPoint> mirrored(ring.begin(), ring.end());
    for (RingPoint& point : mirrored) {
        point.x() = -point.x();
    }
    return EarClipper(mirrored).run();
}

void triangulate_face(std::span<const Vec3> vertices, std::span<const std::uint32_t> corners,
                      std::vector<Triangle>& triangles)
{
    if (corners.size() == 3) {
        triangles.push_back({corners[0], corners[1], corners[2]});
        return;
    }
    const auto point = [&](std::size_t i) -> Eigen::Vector3d {
        return vertices[corners[i]].cast<double>();
    };
    const auto fan_normal = [&](std::size_t i) -> Eigen::Vector3d {
        return (point(i - 1) - point(0)).cross(point(i) - point(0));
    };
    Eigen::Vector3d normal = Eigen::Vector3d::Zero();
    for (std::size_t i = 2; i < corners.size(); ++i) {
        normal += fan_normal(i);
    }
    if (corners.size() == 4) {
        const std::size_t from =
            fan_normal(2).dot(normal) > 0 && fan_normal(3).dot(normal) > 0 ? 0 : 1;
        triangles.push_back({corners[from], corners[from + 1], corners[from + 2]});
        triangles.push_back({corners[from], corners[from + 2], corners[(from + 3) % 4]});
        return;
    }
    // Dropping an axis rounds nothing, so corners that coincide or are collinear stay so.
    Eigen::Index axis = 0;
    normal.cwiseAbs().maxCoeff(&axis);
    std::vector<RingPoint> ring(corners.size());
    for (std::size_t i = 0; i < corners.size(); ++i) {
        ring[i] = {point(i)[(axis + 1) % 3], point(i)[(axis + 2) % 3]};
    }
    for (const auto& [a, b, c] : triangulate_ring(ring)) {
        triangles.push_back({corners[a], corners[b], corners[c]});
    }
}

} // namespace atrium::importers
