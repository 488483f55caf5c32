#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "diffraction_edges.hpp"

namespace atrium::sound::air {

struct GraphCell;

/// A vertex of the graph: a point in the air.
struct Waypoint {
    struct Link {
        Waypoint* to;
        float length;
    };
    /// A search's note on this waypoint. `node` is valid only if `search` is that search's number,
    /// so starting a new search needs no pass over the graph.
    struct Mark {
        std::uint64_t search = 0;
        std::uint32_t node = 0;
        /// The number of the sealed region that it was last found in. This outlasts the search.
        std::uint32_t region = 0;
    };

    Vec3 position;
    GraphCell* leaf;
    /// Indexed by FreeSpace::slot. Links are found when they are first asked for.
    std::array<std::optional<std::vector<Link>>, 2> links{};
    /// Each FreeSpace has a search from the listener, and one from a source.
    std::array<Mark, 4> marks{};
};

/// A leaf of the octree.
struct GraphCell {
    struct BoxedGap {
        Box bounds;
        float width;
        Gap gap;
    };

    Box box;
    /// The gaps beside this cell's edges, narrowest first, and a box around them all.
    std::vector<BoxedGap> gaps{};
    Box gap_bounds{};
    std::vector<Waypoint> waypoints{};
    /// The cells that touch this one, itself included, and a box around all their waypoints. Both
    /// are empty until they are first needed.
    std::vector<GraphCell*> neighbours{};
    Box waypoint_bounds{};
};

/// Chooses a few points in the air that together can see most of the air in a cell. It is defined
/// in waypoint_placement.cpp.
[[nodiscard]] std::vector<Vec3> choose_waypoints(Obstacles& obstacles, const Box& box,
                                                 std::span<const Facet> facets,
                                                 std::span<const DiffractionEdge> edges);

/// The graph that searches run on, built on demand in an octree. See waypoint_graph.cpp.
class WaypointGraph {
public:
    WaypointGraph(Obstacles& obstacles, float leaf_size)
        : obstacles_(obstacles), leaf_size_(leaf_size)
    {
    }

    /// Grows or shrinks the space that has cells, so that it leaves some room around `world`.
    /// Returns whether it changed, in which case waypoints may have been freed.
    bool fit_to(const Box& world);

    /// Frees the cells and links that an edit within `box` may have changed.
    void forget(const Box& box);
    /// Frees the cells farthest from `point`, until no more than `bytes` are held.
    void trim(const Vec3& point, std::size_t bytes);
    void clear();
    /// An estimate of the memory that the octree, its cells and their links hold.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// Allows this much more work; see Obstacles::work. Once it is spent, no more cells are built,
    /// and the calls below that need one fail. Any allowance but 0 builds at least one cell, so a
    /// call that is repeated with new allowances succeeds in the end.
    void allow(std::uint64_t work);
    [[nodiscard]] bool is_allowance_spent() const { return obstacles_.work() >= deadline_; }

    /// Sets `found` to the waypoints of the cell at or nearest to a point, and of the cells that
    /// touch it. Returns whether it succeeded.
    [[nodiscard]] bool find_waypoints_around(const Vec3& point, std::vector<Waypoint*>& found);
    /// The links to the nearest visible waypoint in each of 54 cones, among the touching cells.
    /// Returns null if it failed.
    [[nodiscard]] const std::vector<Waypoint::Link>* links_of(Waypoint& waypoint);

    /// Visits the gaps narrower than `width` that a segment may cross, or pass within `margin` of.
    /// Returns false if it failed, and so may have missed some.
    bool visit_gaps(const Vec3& from, const Vec3& to, float width, float margin,
                    FunctionRef<void(const Gap&)> visit);

private:
    struct OctreeNode {
        /// A node has children or is a leaf. Until it is visited it is neither.
        std::unique_ptr<std::array<OctreeNode, 8>> children;
        std::unique_ptr<GraphCell> leaf;
    };
    /// The position of a root in the lattice of roots.
    using Key = std::array<std::int64_t, 3>;
    enum class Growth : bool { none, on_demand };

    /// Adds the root if it does not exist yet.
    [[nodiscard]] OctreeNode& root_at(const Key& key);
    [[nodiscard]] Box cell_of(const Key& root) const;
    /// Visits the leaves that touch both `box` and `shape`. octants.hpp has the shapes. Returns
    /// false if the allowance ran out before they were all built.
    template <class Shape, class Visitor>
    bool visit_nodes(const Box& box, Growth growth, const Shape& shape, const Visitor& visit);
    template <class Choose, class Visitor>
    void descend(OctreeNode& node, const Box& cell, Growth growth, const Choose& choose,
                 const Visitor& visit);
    /// Splits an unvisited node, or makes it a leaf with its waypoints and gaps.
    void grow(OctreeNode& node, const Box& cell);
    /// Frees the leaves that touch `box`, and the links that lead to them or pass through the box.
    void drop_leaves(const Box& box);
    void unlink(GraphCell& leaf);
    /// Sets the leaf's neighbours, if it has none yet. Returns whether it succeeded.
    [[nodiscard]] bool find_neighbours(GraphCell& leaf);
    /// Sets `stretches_` to the parts of a segment that pass within `reach` of an edge.
    void find_stretches_near_edges(const Vec3& from, const Vec3& to, float reach);
    /// The caller must first unlink every cell that touches them.
    void erase_roots_out_of_bounds();
    /// The memory that hangs from a node, links included.
    [[nodiscard]] static std::size_t bytes_under(const OctreeNode& node);
    /// Whether `bytes_` is right. It looks at the whole octree, so it is only for assertions.
    [[nodiscard]] bool is_byte_count_right() const;

    Obstacles& obstacles_;
    float leaf_size_;
    /// Cells are made only where they touch this box.
    Box bounds_;
    std::map<Key, OctreeNode> roots_;
    std::size_t bytes_ = 0;
    /// The value of Obstacles::work at which the allowance is spent.
    std::uint64_t deadline_ = 0;
    bool owes_a_cell_ = false;
    /// Counts the nodes that were left unbuilt for want of an allowance.
    std::uint64_t unbuilt_ = 0;
    /// Each begins and ends at a share of the segment's length.
    std::vector<std::pair<float, float>> stretches_;
    std::vector<Facet> facets_;
    std::vector<Waypoint::Link> candidates_;
};

} // namespace atrium::sound::air
