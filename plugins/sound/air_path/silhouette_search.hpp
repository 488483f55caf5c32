#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include "free_space.hpp"

namespace atrium::sound::air {

/// An A* search between two points, over the silhouettes of the obstacles that are in the way. It
/// uses rays alone. See silhouette_search.cpp.
class SilhouetteSearch {
public:
    /// Which ways round an obstacle are tried.
    enum class Ways : bool { all, over_the_top };

    /// It finds up to `wanted` routes, and looks for none that is longer than `limit` metres.
    SilhouetteSearch(const FreeSpace& space, const Vec3& from, const Vec3& to,
                     const Ignored& ignored, std::size_t wanted, double limit = infinity,
                     Ways ways = Ways::all);

    /// Continues until it has ended, or has done `work` in all, or the graph's allowance is spent.
    /// Returns false in the last case.
    bool run(std::uint64_t work);
    /// Whether it has been at work so long that it no longer insists on the shortest route.
    [[nodiscard]] bool has_grown_greedy() const { return inflation_ > 0; }
    /// The length of the route that it would try next, or 0 if it has none left to try.
    [[nodiscard]] double next_length() const
    {
        return open_.empty() ? 0 : open_.front().length + open_.front().remaining;
    }
    /// Returns the routes that were found since the last call. Their bends are loose.
    [[nodiscard]] std::vector<Route> take_routes() { return std::exchange(routes_, {}); }

private:
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    /// A point in the air just beside a silhouette. Following `parent` leads back to node 0.
    struct Node {
        Vec3 position;
        double length;
        std::uint32_t parent;
        /// The side on which its route passes the first obstacle.
        int first_side;
        /// Its entry in `visited_`.
        std::uint64_t key;
        /// Unit vectors toward the target, and up and to the right of that. They are set when the
        /// node begins its sweeps.
        Point ahead = Point::Zero();
        std::array<Point, 2> aside{Point::Zero(), Point::Zero()};
    };
    /// A ray that a node has yet to cast, just past an edge.
    struct Probe {
        enum class Kind : std::uint8_t {
            /// The node has yet to look at the target. The members below are unused.
            aim,
            /// It is one step of a sweep.
            sweep,
            /// It is one step of a flood over the triangles of a wall, in search of holes.
            flood,
        };

        double estimate = 0;
        /// The route's length up to `point`, and the straight distance on from there.
        double length = 0;
        double remaining = 0;
        std::uint32_t node = 0;
        Kind kind = Kind::aim;
        int side = 0;
        /// The radians by which the sweep has turned away from the target, before this ray and at
        /// it.
        double last_angle = 0;
        double angle = 0;
        Point point = Point::Zero();
        /// Metres from the edge to `point`.
        double offset = 0;
        std::uint64_t edge = 0;

        /// Reversed, so that a standard heap has the least estimate on top.
        friend bool operator<(const Probe& a, const Probe& b)
        {
            return std::tie(b.estimate, b.node, b.side) < std::tie(a.estimate, a.node, a.side);
        }
    };

    [[nodiscard]] bool has_ended() const;
    void aim(std::uint32_t node);
    void cast(const Probe& probe);
    /// Queues the sweep's next ray, past the far edge of the triangle that its last ray hit.
    void queue_sweep(std::uint32_t node, int side, double angle, const Obstruction& hit);
    /// Queues a ray past each edge of a triangle, if it is part of a wall.
    void queue_flood(std::uint32_t node, const Obstruction& hit, const Point& point_hit);
    /// Queues rays at the four points of a square lattice on the wall that are next to `point_hit`.
    void queue_strides(std::uint32_t node, const Obstruction& hit, const Point& point_hit,
                       double least_length);
    void queue(Probe probe, double least_length = 0);
    void add_node(const Probe& probe, const Vec3& position, std::uint64_t key);
    /// Makes the search greedier, so that it ends even among very many obstacles.
    void inflate();
    /// The direction that is turned by `angle` radians from the target, toward one of four sides,
    /// and the one that is a quarter turn farther on.
    [[nodiscard]] std::pair<Point, Point> turned(std::uint32_t node, int side, double angle) const;

    const FreeSpace& space_;
    Vec3 target_;
    Ignored ignored_;
    std::size_t wanted_;
    Ways ways_;
    double straight_;
    double limit_;
    /// How much more than its true value the remaining distance counts for.
    double inflation_ = 0;
    std::uint64_t work_ = 0;
    std::uint64_t inflated_at_ = 0;
    /// Once a route is known, the search ends at this much work.
    std::uint64_t last_work_ = std::numeric_limits<std::uint64_t>::max();
    std::vector<Node> nodes_;
    /// A binary heap.
    std::vector<Probe> open_;
    /// Hashes of the places that have a node, and of the edges that each node's flood has queued.
    std::unordered_set<std::uint64_t> visited_;
    std::vector<Route> routes_;
};

/// Leads the blocked legs of a route round what blocks them, with new loose bends. A bend that
/// cannot be reached is dropped. If that takes more than `work`, it returns false, and sets only
/// the length, to what the ways round that it tried would need at least.
[[nodiscard]] bool mend(const FreeSpace& space, const Ignored& ignored, Route& route,
                        std::uint64_t work);

} // namespace atrium::sound::air
