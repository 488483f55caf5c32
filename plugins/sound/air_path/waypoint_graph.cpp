#include "waypoint_graph.hpp"

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>

#include "octants.hpp"

// A sparse visibility graph over the air of a world, which costs only as much as is searched.
//
// Space is a fixed lattice of cubes, each the root of an octree. A node is split when it is first
// visited, if a triangle touches it, down to the size of a leaf. So open air has large cells with
// one waypoint at the centre, and cells near surfaces are small and have several. A waypoint is
// linked to the nearest visible one in each of 54 cones, which makes this a Yao graph: it has few
// links, and keeps a link in every direction that has one.
//
// Invariants:
//
// - A cell depends only on the triangles within open_width of it, so an edit frees only nearby
//   cells.
// - Links join only cells that touch. Before a cell is freed, every cell that touches it loses its
//   links, so that no link dangles.
// - `bytes_` is the sum over all that the roots hold.

namespace atrium::sound::air {
namespace {

/// The side of a root, in leaves: 32 m by default. Larger roots cross open air in fewer steps, and
/// take more splits to reach a wall.
constexpr int leaves_per_root = 16;
/// A segment of more leaves than this is searched for gaps only where it passes near an edge. That
/// takes a search of the triangles, but builds no cells along the open ground. Indoors, where
/// the cells exist and the triangles are many, a lower limit costs more.
constexpr float leaves_in_a_long_segment = 40;

/// In leaves, the room that is left around the world, for routes over and round everything.
constexpr float world_margin = 4;
/// In leaves. Only when the margin has become wider than this are the outer cells freed. The
/// difference keeps an object that moves at the edge of the world from resizing it again and again.
constexpr float max_world_margin = 16;
/// An estimate of what the allocator adds to each block, and of one entry in the map of roots.
constexpr std::size_t allocation_overhead = 16;
constexpr std::size_t bytes_per_root = 80;

/// The offset of the lattice, in leaves. It keeps the cells' faces off the round numbers where
/// people put walls.
const Point lattice_origin(0.2137, 0.1783, 0.3519);

Box grown_by(const Box& box, float margin)
{
    return toolkit::grown(box, Vec3::Constant(margin));
}

/// The cone that holds a direction, from 0 to 53. Each face of a cube is divided into three by
/// three.
int cone_of(const Vec3& way)
{
    int axis = 0;
    const float longest = way.cwiseAbs().maxCoeff(&axis);
    const auto third = [&](int turn) {
        const float part = way[(axis + turn) % 3];
        return (part > longest / 3 ? 1 : 0) + (part > -longest / 3 ? 1 : 0);
    };
    return (2 * axis + (way[axis] > 0 ? 1 : 0)) * 9 + third(1) * 3 + third(2);
}

template <class Element>
std::size_t bytes_of(const std::vector<Element>& list)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some lists are of pointers.
    return list.capacity() * sizeof(Element) + (list.capacity() > 0 ? allocation_overhead : 0);
}

std::size_t bytes_of(const GraphCell& leaf)
{
    return sizeof(GraphCell) + allocation_overhead + bytes_of(leaf.gaps) + bytes_of(leaf.waypoints);
}

/// The links count twice, since the space with closed cracks may keep a copy of them.
std::size_t bytes_of_links(const Waypoint& waypoint)
{
    return waypoint.links[0] ? 2 * bytes_of(*waypoint.links[0]) : 0;
}

void add_gaps(GraphCell& leaf, std::span<const DiffractionEdge> edges)
{
    for (const DiffractionEdge& edge : edges) {
        if (const auto& gap = edge.gap) {
            Box bounds;
            for (const Corners& triangle : gap->triangles()) {
                for (const Point& corner : triangle) {
                    bounds.extend(corner.cast<float>());
                }
            }
            bounds = grown_by(bounds, 4 * toolkit::clearance(bounds.center()));
            leaf.gaps.push_back({bounds, static_cast<float>(gap->width()), *gap});
            leaf.gap_bounds.extend(bounds);
        }
    }
    std::ranges::stable_sort(leaf.gaps, {}, &GraphCell::BoxedGap::width);
    leaf.gaps.shrink_to_fit();
}

} // namespace

template <class Shape, class Visitor>
bool WaypointGraph::visit_nodes(const Box& box, Growth growth, const Shape& shape,
                                const Visitor& visit)
{
    // A cell may reach beyond the bounds, and an edit there must still find it.
    const Box searched = growth == Growth::none ? box : box.intersection(bounds_);
    if (searched.isEmpty()) {
        return true;
    }
    const std::uint64_t unbuilt_before = unbuilt_;
    const auto choose = [&](const Box& cell, const Vec3& middle) {
        return octants_in(searched, middle) & shape.octants(cell, middle);
    };
    const auto key_of = [&](const Vec3& point) {
        const Point place = (precise(point) / leaf_size_ - lattice_origin) / leaves_per_root;
        return Key{static_cast<std::int64_t>(std::floor(place.x())),
                   static_cast<std::int64_t>(std::floor(place.y())),
                   static_cast<std::int64_t>(std::floor(place.z()))};
    };
    const Key first = key_of(searched.min());
    const Key last = key_of(searched.max());
    if (growth == Growth::none) {
        for (auto root = roots_.lower_bound(first);
             root != roots_.end() && root->first[0] <= last[0]; ++root) {
            if (const Box cell = cell_of(root->first); cell.intersects(searched)) {
                descend(root->second, cell, growth, choose, visit);
            }
        }
        return true;
    }
    for (std::int64_t x = first[0]; x <= last[0]; ++x) {
        for (std::int64_t y = first[1]; y <= last[1]; ++y) {
            for (std::int64_t z = first[2]; z <= last[2]; ++z) {
                if (const Box cell = cell_of({x, y, z}); shape.touches(cell)) {
                    descend(root_at({x, y, z}), cell, growth, choose, visit);
                }
            }
        }
    }
    return unbuilt_ == unbuilt_before;
}

template <class Choose, class Visitor>
void WaypointGraph::descend(OctreeNode& node, const Box& cell, Growth growth, const Choose& choose,
                            const Visitor& visit)
{
    ATRIUM_ASSERT(!node.leaf || !node.children);
    if (!node.leaf && !node.children && growth == Growth::on_demand) {
        if (is_allowance_spent() && !owes_a_cell_) {
            ++unbuilt_;
            return;
        }
        grow(node, cell);
    }
    if (node.leaf) {
        visit(node);
    } else if (node.children) {
        const Vec3 middle = cell.center();
        for (Octants left = choose(cell, middle); left != 0; left &= left - 1) {
            const int octant = std::countr_zero(left);
            if (OctreeNode& child = (*node.children)[octant]; child.leaf) {
                visit(child);
            } else {
                descend(child, octant_of(cell, middle, octant), growth, choose, visit);
            }
        }
    }
}

WaypointGraph::OctreeNode& WaypointGraph::root_at(const Key& key)
{
    const auto [root, is_new] = roots_.try_emplace(key);
    bytes_ += is_new ? bytes_per_root : 0;
    return root->second;
}

Box WaypointGraph::cell_of(const Key& root) const
{
    const Point low = Point(root[0], root[1], root[2]) * leaves_per_root + lattice_origin;
    return {(low * leaf_size_).cast<float>(),
            ((low.array() + leaves_per_root) * leaf_size_).cast<float>()};
}

bool WaypointGraph::fit_to(const Box& world)
{
    const Box old = bounds_;
    if (world.isEmpty()) {
        clear();
        bounds_.setEmpty();
        return !old.isEmpty();
    }
    const Box wanted = grown_by(world, world_margin * leaf_size_);
    if (!old.isEmpty() && !grown_by(world, max_world_margin * leaf_size_).contains(old)) {
        bounds_ = wanted;
    } else if (!old.contains(grown_by(world, leaf_size_))) {
        bounds_.extend(wanted);
    } else {
        return false;
    }
    // Links end at the bounds, so a cell near the old or the new bounds has too few or too many.
    const Box unaffected = old.intersection(bounds_);
    visit_nodes(old, Growth::none, Everywhere(), [&](OctreeNode& node) {
        if (!unaffected.contains(grown_by(node.leaf->box, leaf_size_ / 50))) {
            unlink(*node.leaf);
        }
    });
    erase_roots_out_of_bounds();
    return true;
}

void WaypointGraph::forget(const Box& box)
{
    drop_leaves(grown_by(box, open_width));
}

void WaypointGraph::drop_leaves(const Box& box)
{
    Box dropped = box;
    visit_nodes(box, Growth::none, Everywhere(), [&](OctreeNode& node) {
        dropped.extend(node.leaf->box);
        unlink(*node.leaf);
        bytes_ -= bytes_of(*node.leaf);
        node.leaf.reset();
    });
    const Box touching = grown_by(dropped, leaf_size_ / 50);
    // A link between two cells that do not touch the box may still pass through it.
    visit_nodes(grown_by(touching, leaf_size_), Growth::none, Everywhere(), [&](OctreeNode& node) {
        if (node.leaf->box.intersects(touching) || node.leaf->waypoint_bounds.intersects(box)) {
            unlink(*node.leaf);
        }
    });
}

void WaypointGraph::unlink(GraphCell& leaf)
{
    for (Waypoint& waypoint : leaf.waypoints) {
        bytes_ -= bytes_of_links(waypoint);
        waypoint.links = {};
    }
    bytes_ -= bytes_of(leaf.neighbours);
    leaf.neighbours = std::vector<GraphCell*>();
    leaf.waypoint_bounds.setEmpty();
}

void WaypointGraph::trim(const Vec3& point, std::size_t bytes)
{
    std::vector<std::pair<float, Key>> by_distance;
    by_distance.reserve(roots_.size());
    for (const auto& [key, root] : roots_) {
        by_distance.emplace_back(cell_of(key).exteriorDistance(point), key);
    }
    std::ranges::sort(by_distance);
    for (; bytes_ > bytes && !by_distance.empty(); by_distance.pop_back()) {
        const Key& key = by_distance.back().second;
        drop_leaves(cell_of(key));
        bytes_ -= bytes_per_root + bytes_under(roots_[key]);
        roots_.erase(key);
    }
    ATRIUM_ASSERT(is_byte_count_right());
}

void WaypointGraph::erase_roots_out_of_bounds()
{
    std::erase_if(roots_, [&](const auto& root) {
        const bool erased = !cell_of(root.first).intersects(bounds_);
        bytes_ -= erased ? bytes_per_root + bytes_under(root.second) : 0;
        return erased;
    });
    ATRIUM_ASSERT(is_byte_count_right());
}

std::size_t WaypointGraph::bytes_under(const OctreeNode& node)
{
    std::size_t bytes = 0;
    if (node.leaf) {
        bytes = bytes_of(*node.leaf) + bytes_of(node.leaf->neighbours);
        for (const Waypoint& waypoint : node.leaf->waypoints) {
            bytes += bytes_of_links(waypoint);
        }
    } else if (node.children) {
        bytes = sizeof(*node.children);
        for (const OctreeNode& child : *node.children) {
            bytes += bytes_under(child);
        }
    }
    return bytes;
}

bool WaypointGraph::is_byte_count_right() const
{
    std::size_t bytes = 0;
    for (const auto& [key, root] : roots_) {
        bytes += bytes_per_root + bytes_under(root);
    }
    return bytes == bytes_;
}

void WaypointGraph::clear()
{
    roots_.clear();
    facets_ = std::vector<Facet>();
    bytes_ = 0;
}

void WaypointGraph::allow(std::uint64_t work)
{
    deadline_ = obstacles_.work() + work;
    owes_a_cell_ = work > 0;
}

bool WaypointGraph::find_waypoints_around(const Vec3& point, std::vector<Waypoint*>& found)
{
    found.clear();
    if (bounds_.isEmpty()) {
        return true;
    }
    GraphCell* home = nullptr;
    if (!visit_nodes(Box(Vec3(point.cwiseMax(bounds_.min()).cwiseMin(bounds_.max()))),
                     Growth::on_demand, Everywhere(),
                     [&](OctreeNode& node) { home = node.leaf.get(); }) ||
        !find_neighbours(*home)) {
        return false;
    }
    for (GraphCell* leaf : home->neighbours) {
        for (Waypoint& waypoint : leaf->waypoints) {
            found.push_back(&waypoint);
        }
    }
    return true;
}

bool WaypointGraph::find_neighbours(GraphCell& leaf)
{
    if (!leaf.neighbours.empty()) {
        return true;
    }
    std::vector<GraphCell*> neighbours;
    if (!visit_nodes(grown_by(leaf.box, leaf_size_ / 100), Growth::on_demand, Everywhere(),
                     [&](OctreeNode& node) { neighbours.push_back(node.leaf.get()); })) {
        return false;
    }
    for (const GraphCell* neighbour : neighbours) {
        for (const Waypoint& waypoint : neighbour->waypoints) {
            leaf.waypoint_bounds.extend(waypoint.position);
        }
    }
    obstacles_.add_work(neighbours.size() / 2);
    leaf.neighbours = std::move(neighbours);
    bytes_ += bytes_of(leaf.neighbours);
    return true;
}

const std::vector<Waypoint::Link>* WaypointGraph::links_of(Waypoint& waypoint)
{
    if (waypoint.links[0]) {
        return &*waypoint.links[0];
    }
    if (!find_neighbours(*waypoint.leaf)) {
        return nullptr;
    }
    std::vector<Waypoint::Link>& links = candidates_;
    links.clear();
    for (GraphCell* leaf : waypoint.leaf->neighbours) {
        for (Waypoint& other : leaf->waypoints) {
            if (&other != &waypoint) {
                links.push_back({&other, (other.position - waypoint.position).norm()});
            }
        }
    }
    const Obstacles::WithoutWalkers at_rest(obstacles_);
    obstacles_.add_work(links.size() / 4);
    std::ranges::stable_sort(links, {}, &Waypoint::Link::length);
    std::uint64_t linked_cones = 0;
    std::erase_if(links, [&](const Waypoint::Link& link) {
        const std::uint64_t cone = std::uint64_t{1}
                                   << cone_of(link.to->position - waypoint.position);
        const bool kept =
            (linked_cones & cone) == 0 && obstacles_.is_free(waypoint.position, link.to->position);
        linked_cones |= kept ? cone : 0;
        return !kept;
    });
    waypoint.links[0].emplace(links.begin(), links.end());
    bytes_ += bytes_of_links(waypoint);
    return &*waypoint.links[0];
}

void WaypointGraph::find_stretches_near_edges(const Vec3& from, const Vec3& to, float reach)
{
    const Point start = precise(from);
    const double length = (precise(to) - start).norm();
    const Point x = (precise(to) - start) / length;
    const Point y = x.unitOrthogonal();
    const Point z = x.cross(y);
    const auto note_edges = [&](const Corners& corners) {
        obstacles_.add_work(1);
        for (int i = 0; i < 3; ++i) {
            // Clip the edge to a square tube round the segment.
            const Point a = corners[i] - start;
            const Point run = corners[(i + 1) % 3] - corners[i];
            double enter = 0;
            double exit = 1;
            for (const Point& axis : {y, z}) {
                const double speed = axis.dot(run) == 0 ? 1e-30 : axis.dot(run);
                const auto [low, high] =
                    std::minmax({(-reach - axis.dot(a)) / speed, (reach - axis.dot(a)) / speed});
                enter = std::max(enter, low);
                exit = std::min(exit, high);
            }
            if (enter <= exit) {
                const auto [low, high] =
                    std::minmax({x.dot(a + run * enter), x.dot(a + run * exit)});
                stretches_.emplace_back(std::clamp((low - reach) / length, 0.0, 1.0),
                                        std::clamp((high + reach) / length, 0.0, 1.0));
            }
        }
    };
    obstacles_.add_work(15);
    obstacles_.visit_near({from, (from + to) / 2 + y.cast<float>() / 16, to}, reach, {},
                          note_edges);
    std::ranges::sort(stretches_);
}

bool WaypointGraph::visit_gaps(const Vec3& from, const Vec3& to, float width, float margin,
                               FunctionRef<void(const Gap&)> visit)
{
    const Beam line(from, to, margin);
    const auto visit_leaf = [&](const OctreeNode& node) {
        const GraphCell& leaf = *node.leaf;
        if (leaf.gaps.empty() || !line.touches(leaf.gap_bounds)) {
            return;
        }
        for (auto each = leaf.gaps.begin(); each != leaf.gaps.end() && each->width < width;
             ++each) {
            if (line.touches(each->bounds)) {
                visit(each->gap);
            }
        }
    };
    // A gap reaches out of its cell by no more than its width.
    const float reach = width + margin;
    stretches_.clear();
    if ((to - from).norm() > leaves_in_a_long_segment * leaf_size_) {
        find_stretches_near_edges(from, to, reach);
    } else {
        stretches_.emplace_back(0, 1);
    }
    for (auto next = stretches_.begin(); next != stretches_.end();) {
        auto [first, last] = *next;
        for (; next != stretches_.end() && next->first <= last; ++next) {
            last = std::max(last, next->second);
        }
        const Vec3 start = from + (to - from) * first;
        const Vec3 end = from + (to - from) * last;
        obstacles_.add_work(3);
        if (!visit_nodes(grown_by(Box(start).extend(end), reach), Growth::on_demand,
                         Beam(start, end, reach), visit_leaf)) {
            return false;
        }
    }
    return true;
}

void WaypointGraph::grow(OctreeNode& node, const Box& cell)
{
    const Obstacles::WithoutWalkers at_rest(obstacles_);
    obstacles_.add_work(5);
    const bool touched = obstacles_.any_touches(cell);
    // The second size test stops the splitting far from the origin, where floats are coarse.
    if (touched && cell.sizes().maxCoeff() > 1.5F * leaf_size_ &&
        cell.sizes().minCoeff() > 100 * toolkit::clearance(cell.center())) {
        node.children = std::make_unique<std::array<OctreeNode, 8>>();
        bytes_ += sizeof(*node.children);
        return;
    }
    owes_a_cell_ = false;
    auto leaf = std::make_unique<GraphCell>(GraphCell{cell});
    std::vector<Vec3> points{cell.center()};
    if (touched) {
        obstacles_.find_facets(grown_by(cell, open_width), facets_);
        const std::vector<DiffractionEdge> edges =
            find_diffraction_edges(obstacles_, cell, facets_);
        points = choose_waypoints(obstacles_, cell, facets_, edges);
        add_gaps(*leaf, edges);
    }
    leaf->waypoints.reserve(points.size());
    for (const Vec3& point : points) {
        leaf->waypoints.push_back({point, leaf.get()});
    }
    bytes_ += bytes_of(*leaf);
    node.leaf = std::move(leaf);
}

} // namespace atrium::sound::air
