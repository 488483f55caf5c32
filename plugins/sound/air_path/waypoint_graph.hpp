#pragma once

#include <map>
#include <memory>

#include "diffraction_edges.hpp"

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
        /// The sealed space that it was last found to be in, which outlasts that search.
        std::uint32_t pocket = 0;
    };

    Vec3 position;
    Leaf* leaf;
    /// One of each for a medium that lets routes through cracks, and one for a medium that does
    /// not.
    std::array<std::optional<std::vector<Link>>, 2> links{};
    std::array<Mark, 2> marks{};
};

struct Leaf {
    struct BoxedGate {
        Box bounds;
        float width;
        Gate gate;
    };

    Box box;
    /// The narrowest first, and a box around them all.
    std::vector<BoxedGate> gates{};
    Box gate_bounds{};
    std::vector<Waypoint> waypoints{};
    /// Once any of those has links: the leaves that touch this one, and itself, and a box around
    /// all their waypoints.
    std::vector<Leaf*> neighbours{};
    Box reach{};
};

/// An octree that is fixed in the world and made as it is visited. A cell is divided wherever a
/// face touches it, from sixteen times the size of a leaf.
class Cells {
public:
    Cells(Space& space, float leaf_size) : space_(space), leaf_size_(leaf_size) {}

    /// Widens the space that has cells, to leave room around `box`. Returns whether it had to.
    bool cover(const Box& box);

    /// Forgets what an edit within `box` may have changed, which frees waypoints.
    void forget(const Box& box);
    /// Forgets the cells farthest from `point`, until no more than `bytes` are held.
    void trim(const Vec3& point, std::size_t bytes);
    void clear();
    /// About what the leaves and their links hold.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// Appends the waypoints of the leaf at or nearest to a point, and of those that touch it.
    void find_waypoints_around(const Vec3& point, std::vector<Waypoint*>& found);
    /// To the nearest waypoint in sight in each of 54 directions, among the leaves that touch.
    [[nodiscard]] const std::vector<Waypoint::Link>& links_of(Waypoint& waypoint);

    /// Visits those narrower than `width` that a segment may cross, or pass within `margin` of.
    void visit_gates(const Vec3& from, const Vec3& to, float width, float margin,
                     FunctionRef<void(const Gate&)> visit);

private:
    struct Node {
        /// Neither, until it is visited.
        std::unique_ptr<std::array<Node, 8>> children;
        std::unique_ptr<Leaf> leaf;
    };
    using Key = std::array<std::int64_t, 3>;
    enum class Growth : bool { none, on_demand };

    [[nodiscard]] Box cell_of(const Key& root) const;
    /// Visits the nodes with leaves that touch `box`, and `shape` too; see octants.hpp.
    template <class Shape, class Visitor>
    void visit_nodes(const Box& box, Growth growth, const Shape& shape, const Visitor& visit);
    template <class Choose, class Visitor>
    void descend(Node& node, const Box& cell, Growth growth, const Choose& choose,
                 const Visitor& visit);
    void grow(Node& node, const Box& cell);
    /// Frees the leaves that touch `box`, and the links that lead to them or pass through it.
    void drop_leaves(const Box& box);
    void unlink(Leaf& leaf);
    const std::vector<Leaf*>& neighbours_of(Leaf& leaf);
    [[nodiscard]] static std::size_t bytes_of_children(const Node& node);

    Space& space_;
    float leaf_size_;
    Box bounds_;
    std::map<Key, Node> roots_;
    std::size_t bytes_ = 0;
    std::vector<Facet> facets_;
    std::vector<Waypoint::Link> candidates_;
};

} // namespace atrium::air
