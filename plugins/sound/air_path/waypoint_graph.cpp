#include "waypoint_graph.hpp"

#include <algorithm>
#include <bit>

#include "octants.hpp"
#include "waypoint_placement.hpp"

namespace atrium::air {
namespace {

constexpr int leaves_per_root = 16;
/// Gates are looked for in stretches of this many leaves, and only so many from each end.
constexpr float leaves_per_stretch = 16;
constexpr int stretches_per_end = 4;

/// In leaves. It keeps cells off the round numbers where people put walls.
const Point lattice_origin(0.2137, 0.1783, 0.3519);

Box grown_by(const Box& box, float margin)
{
    return toolkit::grown(box, Vec3::Constant(margin));
}

/// One of nine on each side of a cube.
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

/// With what the allocator adds.
template <class Element>
std::size_t bytes_of(const std::vector<Element>& list)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some lists are of pointers.
    return list.capacity() * sizeof(Element) + (list.capacity() > 0 ? 16 : 0);
}

std::size_t bytes_of(const Leaf& leaf)
{
    return sizeof(Leaf) + 16 + bytes_of(leaf.gates) + bytes_of(leaf.waypoints);
}

/// Twice, since the other medium may keep as many.
std::size_t bytes_of_links(const Waypoint& waypoint)
{
    return waypoint.links[0] ? 2 * bytes_of(*waypoint.links[0]) : 0;
}

void add_gates(Leaf& leaf, std::span<const Crease> creases)
{
    for (const Crease& crease : creases) {
        if (const auto& gate = crease.gate) {
            Box bounds;
            for (const Corners& triangle : gate->triangles()) {
                for (const Point& corner : triangle) {
                    bounds.extend(corner.cast<float>());
                }
            }
            bounds = grown_by(bounds, 4 * toolkit::clearance(bounds.center()));
            leaf.gates.push_back({bounds, static_cast<float>(gate->width()), *gate});
            leaf.gate_bounds.extend(bounds);
        }
    }
    std::ranges::stable_sort(leaf.gates, {}, &Leaf::BoxedGate::width);
    leaf.gates.shrink_to_fit();
}

} // namespace

template <class Shape, class Visitor>
void Cells::visit_nodes(const Box& box, Growth growth, const Shape& shape, const Visitor& visit)
{
    const Box searched = box.intersection(bounds_);
    if (searched.isEmpty()) {
        return;
    }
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
        return;
    }
    for (std::int64_t x = first[0]; x <= last[0]; ++x) {
        for (std::int64_t y = first[1]; y <= last[1]; ++y) {
            for (std::int64_t z = first[2]; z <= last[2]; ++z) {
                if (const Box cell = cell_of({x, y, z}); shape.touches(cell)) {
                    descend(roots_[{x, y, z}], cell, growth, choose, visit);
                }
            }
        }
    }
}

template <class Choose, class Visitor>
void Cells::descend(Node& node, const Box& cell, Growth growth, const Choose& choose,
                    const Visitor& visit)
{
    if (!node.leaf && !node.children && growth == Growth::on_demand) {
        grow(node, cell);
    }
    if (node.leaf) {
        visit(node);
    } else if (node.children) {
        const Vec3 middle = cell.center();
        for (Octants left = choose(cell, middle); left != 0; left &= left - 1) {
            const int octant = std::countr_zero(left);
            if (Node& child = (*node.children)[octant]; child.leaf) {
                visit(child);
            } else {
                descend(child, octant_of(cell, middle, octant), growth, choose, visit);
            }
        }
    }
}

Box Cells::cell_of(const Key& root) const
{
    const Point low = Point(root[0], root[1], root[2]) * leaves_per_root + lattice_origin;
    return {(low * leaf_size_).cast<float>(),
            ((low.array() + leaves_per_root) * leaf_size_).cast<float>()};
}

bool Cells::cover(const Box& box)
{
    if (box.isEmpty() || bounds_.contains(grown_by(box, leaf_size_))) {
        return false;
    }
    // Links end at the bounds, so those that were made near them are too few now.
    visit_nodes(bounds_, Growth::none, Everywhere(), [&](Node& node) {
        if (!bounds_.contains(grown_by(node.leaf->box, leaf_size_ / 50))) {
            unlink(*node.leaf);
        }
    });
    bounds_.extend(grown_by(box, 4 * leaf_size_));
    return true;
}

void Cells::forget(const Box& box)
{
    drop_leaves(grown_by(box, open_width));
}

void Cells::drop_leaves(const Box& box)
{
    Box dropped = box;
    visit_nodes(box, Growth::none, Everywhere(), [&](Node& node) {
        dropped.extend(node.leaf->box);
        unlink(*node.leaf);
        bytes_ -= bytes_of(*node.leaf);
        node.leaf.reset();
    });
    const Box touching = grown_by(dropped, leaf_size_ / 50);
    // A link may pass through the box from a leaf that does not touch it.
    visit_nodes(grown_by(touching, leaf_size_), Growth::none, Everywhere(), [&](Node& node) {
        if (node.leaf->box.intersects(touching) || node.leaf->reach.intersects(box)) {
            unlink(*node.leaf);
        }
    });
}

void Cells::unlink(Leaf& leaf)
{
    for (Waypoint& waypoint : leaf.waypoints) {
        bytes_ -= bytes_of_links(waypoint);
        waypoint.links = {};
    }
    bytes_ -= bytes_of(leaf.neighbours);
    leaf.neighbours = std::vector<Leaf*>();
    leaf.reach.setEmpty();
}

void Cells::trim(const Vec3& point, std::size_t bytes)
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
        bytes_ -= bytes_of_children(roots_[key]);
        roots_.erase(key);
    }
}

std::size_t Cells::bytes_of_children(const Node& node)
{
    if (!node.children) {
        return 0;
    }
    std::size_t bytes = sizeof(*node.children);
    for (const Node& child : *node.children) {
        bytes += bytes_of_children(child);
    }
    return bytes;
}

void Cells::clear()
{
    roots_.clear();
    bytes_ = 0;
}

void Cells::find_waypoints_around(const Vec3& point, std::vector<Waypoint*>& found)
{
    if (bounds_.isEmpty()) {
        return;
    }
    Leaf* home = nullptr;
    visit_nodes(Box(Vec3(point.cwiseMax(bounds_.min()).cwiseMin(bounds_.max()))), Growth::on_demand,
                Everywhere(), [&](Node& node) { home = node.leaf.get(); });
    for (Leaf* leaf : neighbours_of(*home)) {
        for (Waypoint& waypoint : leaf->waypoints) {
            found.push_back(&waypoint);
        }
    }
}

const std::vector<Leaf*>& Cells::neighbours_of(Leaf& leaf)
{
    if (leaf.neighbours.empty()) {
        const auto note = [&](Node& node) {
            leaf.neighbours.push_back(node.leaf.get());
            for (const Waypoint& waypoint : node.leaf->waypoints) {
                leaf.reach.extend(waypoint.position);
            }
        };
        visit_nodes(grown_by(leaf.box, leaf_size_ / 100), Growth::on_demand, Everywhere(), note);
        bytes_ += bytes_of(leaf.neighbours);
    }
    return leaf.neighbours;
}

const std::vector<Waypoint::Link>& Cells::links_of(Waypoint& waypoint)
{
    if (waypoint.links[0]) {
        return *waypoint.links[0];
    }
    std::vector<Waypoint::Link>& links = candidates_;
    links.clear();
    for (Leaf* leaf : neighbours_of(*waypoint.leaf)) {
        for (Waypoint& other : leaf->waypoints) {
            if (&other != &waypoint) {
                links.push_back({&other, (other.position - waypoint.position).norm()});
            }
        }
    }
    space_.add_work(links.size() / 4);
    std::ranges::stable_sort(links, {}, &Waypoint::Link::length);
    std::uint64_t served = 0;
    std::erase_if(links, [&](const Waypoint::Link& link) {
        const std::uint64_t cone = std::uint64_t{1}
                                   << cone_of(link.to->position - waypoint.position);
        const bool kept =
            (served & cone) == 0 && space_.is_free(waypoint.position, link.to->position);
        served |= kept ? cone : 0;
        return !kept;
    });
    waypoint.links[0].emplace(links.begin(), links.end());
    bytes_ += bytes_of_links(waypoint);
    return *waypoint.links[0];
}

void Cells::visit_gates(const Vec3& from, const Vec3& to, float width, float margin,
                        FunctionRef<void(const Gate&)> visit)
{
    space_.add_work(3);
    const Beam line(from, to, margin);
    const auto visit_leaf = [&](const Node& node) {
        const Leaf& leaf = *node.leaf;
        if (leaf.gates.empty() || !line.touches(leaf.gate_bounds)) {
            return;
        }
        for (auto each = leaf.gates.begin(); each != leaf.gates.end() && each->width < width;
             ++each) {
            if (line.touches(each->bounds)) {
                visit(each->gate);
            }
        }
    };
    // A gate reaches out of its leaf by no more than its width.
    const auto visit_stretch = [&](const Vec3& start, const Vec3& end) {
        visit_nodes(grown_by(Box(start).extend(end), width + margin), Growth::on_demand,
                    Beam(start, end, width + margin), visit_leaf);
    };
    const float stretches = std::ceil((to - from).norm() / (leaves_per_stretch * leaf_size_));
    const Vec3 step = (to - from) / std::max(stretches, 1.0F);
    for (int i = 0; i < 2 * stretches_per_end && static_cast<float>(i) < stretches; ++i) {
        const int pair = i / 2;
        const Vec3 start = i % 2 == 0 ? Vec3(from + step * pair) : Vec3(to - step * (pair + 1));
        visit_stretch(start, start + step);
    }
}

void Cells::grow(Node& node, const Box& cell)
{
    const bool touched = space_.any_touches(cell);
    if (touched && cell.sizes().maxCoeff() > 1.5F * leaf_size_ &&
        cell.sizes().minCoeff() > 100 * toolkit::clearance(cell.center())) {
        node.children = std::make_unique<std::array<Node, 8>>();
        bytes_ += sizeof(*node.children);
        return;
    }
    auto leaf = std::make_unique<Leaf>(Leaf{cell});
    std::vector<Vec3> points{cell.center()};
    if (touched) {
        space_.find_facets(grown_by(cell, open_width), facets_);
        const std::vector<Crease> creases = find_creases(cell, facets_);
        points = choose_waypoints(space_, cell, facets_, creases);
        add_gates(*leaf, creases);
    }
    leaf->waypoints.reserve(points.size());
    for (const Vec3& point : points) {
        leaf->waypoints.push_back({point, leaf.get()});
    }
    bytes_ += bytes_of(*leaf);
    node.leaf = std::move(leaf);
}

} // namespace atrium::air
