#include "cells.hpp"

#include <algorithm>

#include <atrium/toolkit/bounds.hpp>

#include "waypoints.hpp"

namespace atrium::air {
namespace {

constexpr int leaves_per_root = 16;
/// Gates are looked for in stretches of this many leaves, and only so many from each end.
constexpr float leaves_per_stretch = 16;
constexpr int stretches_per_end = 4;

/// In leaves. It keeps cells off the round numbers where people put walls.
const Point lattice_origin(0.2137, 0.1783, 0.3519);

constexpr auto any_cell = [](const Box& /*cell*/) { return true; };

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

std::size_t bytes_of(const Leaf& leaf)
{
    return sizeof(Leaf) + leaf.gates.size() * sizeof(Gate) +
           leaf.waypoints.size() * sizeof(Waypoint);
}

/// Twice, since the other medium may keep as many.
std::size_t bytes_of_links(const Waypoint& waypoint)
{
    return waypoint.links[0] ? 2 * waypoint.links[0]->size() * sizeof(Waypoint::Link) : 0;
}

} // namespace

void Cells::cover(const Box& box)
{
    if (!box.isEmpty() && !bounds_.contains(grown_by(box, leaf_size_))) {
        // Links end at the bounds, so those that were made near them are too few now.
        clear();
        bounds_.extend(grown_by(box, 4 * leaf_size_));
    }
}

void Cells::forget(const Box& box)
{
    Box forgotten;
    const auto unlink = [&](Node& node) {
        for (Waypoint& waypoint : node.leaf->waypoints) {
            bytes_ -= bytes_of_links(waypoint);
            waypoint.links = {};
        }
    };
    visit_nodes(grown_by(box, open_width), Growth::none, any_cell, [&](Node& node) {
        forgotten.extend(node.leaf->box);
        unlink(node);
        bytes_ -= bytes_of(*node.leaf);
        node.leaf.reset();
    });
    // A link may pass through the box from a leaf that does not touch it.
    visit_nodes(grown_by(forgotten.merged(box), leaf_size_ * 1.01F), Growth::none, any_cell,
                unlink);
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
    const Vec3 within = point.cwiseMax(bounds_.min()).cwiseMin(bounds_.max());
    Box around;
    visit_nodes(Box(within), Growth::on_demand, any_cell,
                [&](Node& node) { around.extend(node.leaf->box); });
    find_waypoints_touching(around, found);
}

void Cells::find_waypoints_touching(const Box& box, std::vector<Waypoint*>& found)
{
    visit_nodes(grown_by(box, leaf_size_ / 100), Growth::on_demand, any_cell, [&](Node& node) {
        for (Waypoint& waypoint : node.leaf->waypoints) {
            found.push_back(&waypoint);
        }
    });
}

const std::vector<Waypoint::Link>& Cells::links_of(Waypoint& waypoint)
{
    if (waypoint.links[0]) {
        return *waypoint.links[0];
    }
    nearby_.clear();
    find_waypoints_touching(waypoint.leaf->box, nearby_);
    std::vector<Waypoint::Link> links;
    links.reserve(nearby_.size());
    for (Waypoint* other : nearby_) {
        if (other != &waypoint) {
            links.push_back({other, (other->position - waypoint.position).norm()});
        }
    }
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

void Cells::visit_gates(const Vec3& from, const Vec3& to, FunctionRef<void(const Gate&)> visit)
{
    const auto visit_stretch = [&](const Vec3& start, const Vec3& end) {
        const Probe probe{start, end - start, 1, Vec3::Constant(open_width)};
        const Probe line{start, end - start, 1};
        const toolkit::ProbeTest near(probe);
        const toolkit::ProbeTest on_line(line);
        visit_nodes(
            grown_by(Box(start).extend(end), open_width), Growth::on_demand,
            [&](const Box& cell) { return near.touches(cell); },
            [&](Node& node) {
                if (!node.leaf->gates.empty() && on_line.touches(node.leaf->gate_bounds)) {
                    std::ranges::for_each(node.leaf->gates, visit);
                }
            });
    };
    const float stretches = std::ceil((to - from).norm() / (leaves_per_stretch * leaf_size_));
    const Vec3 step = (to - from) / std::max(stretches, 1.0F);
    for (int i = 0; i < 2 * stretches_per_end && static_cast<float>(i) < stretches; ++i) {
        const int pair = i / 2;
        const Vec3 start = i % 2 == 0 ? Vec3(from + step * pair) : Vec3(to - step * (pair + 1));
        visit_stretch(start, start + step);
    }
}

void Cells::visit_nodes(const Box& box, Growth growth, Filter filter,
                        FunctionRef<void(Node&)> visit)
{
    const Box searched = box.intersection(bounds_);
    if (searched.isEmpty()) {
        return;
    }
    const auto passes = [&](const Box& cell) { return cell.intersects(searched) && filter(cell); };
    const auto cell_of = [&](const std::array<std::int64_t, 3>& key) {
        const Point low = Point(key[0], key[1], key[2]) * leaves_per_root + lattice_origin;
        return Box((low * leaf_size_).cast<float>(),
                   ((low.array() + leaves_per_root) * leaf_size_).cast<float>());
    };
    const auto key_of = [&](const Vec3& point) {
        return Eigen::Array<std::int64_t, 3, 1>(
            ((precise(point) / leaf_size_ - lattice_origin) / leaves_per_root)
                .array()
                .floor()
                .cast<std::int64_t>());
    };
    const auto first = key_of(searched.min());
    const auto last = key_of(searched.max());
    if (growth == Growth::none) {
        for (auto root = roots_.lower_bound({first.x(), first.y(), first.z()});
             root != roots_.end() && root->first[0] <= last.x(); ++root) {
            descend(root->second, cell_of(root->first), growth, passes, visit);
        }
        return;
    }
    for (std::int64_t x = first.x(); x <= last.x(); ++x) {
        for (std::int64_t y = first.y(); y <= last.y(); ++y) {
            for (std::int64_t z = first.z(); z <= last.z(); ++z) {
                descend(roots_[{x, y, z}], cell_of({x, y, z}), growth, passes, visit);
            }
        }
    }
}

void Cells::descend(Node& node, const Box& cell, Growth growth, Filter filter,
                    FunctionRef<void(Node&)> visit)
{
    if (!filter(cell)) {
        return;
    }
    if (!node.leaf && !node.children && growth == Growth::on_demand) {
        grow(node, cell);
    }
    if (node.leaf) {
        visit(node);
    } else if (node.children) {
        const std::array<Vec3, 3> planes{cell.min(), cell.center(), cell.max()};
        for (int i = 0; i < 8; ++i) {
            const int x = i & 1;
            const int y = i >> 1 & 1;
            const int z = i >> 2;
            descend((*node.children)[i],
                    Box(Vec3(planes[x].x(), planes[y].y(), planes[z].z()),
                        Vec3(planes[x + 1].x(), planes[y + 1].y(), planes[z + 1].z())),
                    growth, filter, visit);
        }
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
        for (const Crease& crease : creases) {
            if (crease.gate) {
                leaf->gates.push_back(*crease.gate);
            }
        }
    }
    for (const Gate& gate : leaf->gates) {
        for (const Corners& triangle : gate.triangles()) {
            for (const Point& corner : triangle) {
                leaf->gate_bounds.extend(
                    grown_by(Box(Vec3(corner.cast<float>())), toolkit::clearance(cell.center())));
            }
        }
    }
    for (const Vec3& point : points) {
        leaf->waypoints.push_back({point, leaf.get()});
    }
    bytes_ += bytes_of(*leaf);
    node.leaf = std::move(leaf);
}

} // namespace atrium::air
