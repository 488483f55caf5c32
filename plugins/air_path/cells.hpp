#pragma once

#include <map>
#include <memory>

#include "creases.hpp"

namespace atrium::air {

struct Leaf;

/// A point that searches pass through.
struct Waypoint {
    struct Link {
        Waypoint* to;
        float length;
    };
    /// What one search has noted. It means nothing unless `search` is that search's number.
    struct Mark {
        std::uint64_t search = 0;
        std::uint32_t stop = 0;
    };

    Vec3 position;
    const Leaf* leaf;
    /// One of each for a medium that lets routes through cracks, and one for a medium that does
    /// not.
    std::array<std::optional<std::vector<Link>>, 2> links{};
    std::array<Mark, 2> marks{};
};

struct Leaf {
    Box box;
    std::vector<Gate> gates{};
    /// Around those.
    Box gate_bounds{};
    std::vector<Waypoint> waypoints{};
};

/// An octree that is fixed in the world and made as it is visited. A cell is divided wherever a
/// face touches it, from sixteen times the size of a leaf.
class Cells {
public:
    Cells(Space& space, float leaf_size) : space_(space), leaf_size_(leaf_size) {}

    /// Widens the space that has cells, to leave room around `box`.
    void cover(const Box& box);

    /// Forgets what an edit within `box` may have changed, which frees waypoints.
    void forget(const Box& box);
    void clear();
    /// About what the leaves and their links hold.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// Appends the waypoints of the leaf at or nearest to a point, and of those that touch it.
    void find_waypoints_around(const Vec3& point, std::vector<Waypoint*>& found);
    /// To the nearest waypoint in sight in each of 54 directions, among the leaves that touch.
    [[nodiscard]] const std::vector<Waypoint::Link>& links_of(Waypoint& waypoint);

    /// Visits those near a segment.
    void visit_gates(const Vec3& from, const Vec3& to, FunctionRef<void(const Gate&)> visit);

private:
    struct Node {
        /// Neither, until it is visited.
        std::unique_ptr<std::array<Node, 8>> children;
        std::unique_ptr<Leaf> leaf;
    };
    using Filter = FunctionRef<bool(const Box&)>;
    enum class Growth : bool { none, on_demand };

    /// Visits the undivided nodes that touch `box` and pass `filter`.
    void visit_nodes(const Box& box, Growth growth, Filter filter, FunctionRef<void(Node&)> visit);
    void descend(Node& node, const Box& cell, Growth growth, Filter filter,
                 FunctionRef<void(Node&)> visit);
    void grow(Node& node, const Box& cell);
    void find_waypoints_touching(const Box& box, std::vector<Waypoint*>& found);

    Space& space_;
    float leaf_size_;
    Box bounds_;
    std::map<std::array<std::int64_t, 3>, Node> roots_;
    std::size_t bytes_ = 0;
    std::vector<Facet> facets_;
    std::vector<Waypoint*> nearby_;
};

} // namespace atrium::air
