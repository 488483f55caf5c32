// Groups the border links of one brick into patches, by connected-component labelling. Two links
// are in one patch if their cells touch, they lead from the same room to the same region, and both
// are open or both cross the same kind of wall. Bricks are done in parallel on the world's threads.

#include "border_patches.hpp"

#include <algorithm>

#include <atrium/toolkit/internal/disjoint_sets.hpp>

#include "polygon.hpp"
#include "segment/basin_summary.hpp"

namespace atrium::rooms {
namespace {

bool is_on_surface(int cell, const Lattice& lattice)
{
    const auto is_an_end = [&](int axis) { return ((coordinate_of(cell, axis) + 1) & 15) < 2; };
    return is_an_end(0) || is_an_end(1) || (!lattice.flat() && is_an_end(2));
}

/// Adds a point to those of a convex hull. If it continues a line of them along x or y, it takes
/// the place of the last.
void add_corner(std::vector<Point>& corners, const Point& point)
{
    const auto continues = [&](int axis) {
        return corners.back()[axis] == point[axis] &&
               corners[corners.size() - 2][axis] == point[axis];
    };
    if (corners.size() >= 2 && continues(2) && (continues(0) || continues(1))) {
        corners.back() = point;
    } else {
        corners.push_back(point);
    }
}

/// Adds the corners of the square of cells that a coarse brick's crossing stands for, and returns
/// its middle.
Point add_square(BorderPatch& patch, const Point& position, const FaceCrossing& crossing)
{
    const int axis = crossing.direction() / 2;
    const Point normal = crossing.normal();
    const double facing = std::copysign(std::max(crossing.facing(), 0.3), normal[axis]);
    const auto at = [&](int column, int row) {
        Point offset = Point::Zero();
        offset[(axis + 1) % 3] = column - coarse_side / 2.0;
        offset[(axis + 2) % 3] = row - coarse_side / 2.0;
        offset[axis] = -normal.dot(offset) / facing;
        return Point(position + offset);
    };
    constexpr int last = coarse_side - 1;
    for (const Point& corner : {at(0, 0), at(last, 0), at(0, last), at(last, last)}) {
        patch.corners.push_back(corner);
        patch.bounds.extend(corner);
    }
    patch.coarse = true;
    return (at(0, 0) + at(last, last)) / 2;
}

ATRIUM_FLATTEN void add_wall(BorderPatch& patch, const BrickEntry& entry,
                             const WallSamples::Sample& sample)
{
    // The lower limit keeps a patch's total weight above zero, since its sums are divided by it.
    const double area =
        std::max(entry.brick->weight(sample.crossing) * sample.crossing.facing(), 1e-6);
    Point position = sample.crossing.position(entry.key);
    if (entry.brick->coarse) {
        position = add_square(patch, position, sample.crossing);
    } else {
        add_corner(patch.corners, position);
    }
    patch.area += area;
    patch.position += area * position;
    patch.normal += area * sample.crossing.normal();
    patch.depth += area * sample.depth;
    const auto layers = entry.walls->layers_of(sample);
    patch.layers.resize(layers.size());
    for (std::size_t i = 0; i < layers.size(); ++i) {
        patch.layers[i] = {layers[i].material, patch.layers[i].second + area * layers[i].thickness};
    }
}

/// Reduces a closed patch's points to their convex hull. An open patch need not be flat, so it
/// keeps them all.
void drop_inner_corners(BorderPatch& patch, const Lattice& lattice)
{
    if (patch.kind == 0) {
        return;
    }
    const Eigen::Matrix3d axes = axes_about(patch.normal.normalized(), lattice);
    for (Point& corner : patch.corners) {
        corner = axes.transpose() * corner;
    }
    patch.corners = convex_hull(std::move(patch.corners));
    for (Point& corner : patch.corners) {
        corner = axes * corner;
    }
}

/// Calls `join` with enough of the cells that touch `cell`, and come no later, to connect it with
/// them all. `join` returns whether there is anything in that cell.
template <class Join>
void join_with_earlier_cells(int cell, const Join& join)
{
    const auto before = [&](int axis) { return leaves_brick(cell, 2 * axis) ? 0 : -1; };
    const auto after = [&](int axis) { return leaves_brick(cell, 2 * axis + 1) ? 0 : 1; };
    const auto join_row = [&](int y, int z) {
        for (int x = before(0); x <= after(0); ++x) {
            join(cell + x + 16 * y + 256 * z);
        }
    };
    // The cell a step back along z touches all the others, so it has been joined with them.
    if (before(2) < 0 && join(cell - 256)) {
        return;
    }
    // The one a step back along y touches all but one row.
    if (before(1) < 0 && join(cell - 16)) {
        join_row(after(1), before(2));
        return;
    }
    for (int z = before(2); z <= 0; ++z) {
        for (int y = before(1); y <= after(1); ++y) {
            join_row(y, z);
        }
    }
}

} // namespace

void BorderPatch::add(const OpenLink& link)
{
    const Point way = centre(step(link.direction));
    links.push_back(link);
    corners.emplace_back(centre(link.cell) + way / 2);
    area += 1;
    position += corners.back();
    normal += way;
}

BorderPatch& BorderPatch::operator+=(const BorderPatch& other)
{
    area += other.area;
    position += other.position;
    normal += other.normal;
    depth += other.depth;
    layers.resize(other.layers.size());
    for (std::size_t i = 0; i < layers.size(); ++i) {
        layers[i] = {other.layers[i].first, layers[i].second + other.layers[i].second};
    }
    corners.insert(corners.end(), other.corners.begin(), other.corners.end());
    links.insert(links.end(), other.links.begin(), other.links.end());
    bounds.extend(other.bounds);
    return *this;
}

std::vector<BorderPatch> PatchFinder::find(const BrickEntry& entry)
{
    kinds_ = 0;
    find_open_links(entry);
    find_closed_links(entry);

    std::vector<BorderPatch> patches;
    for (const auto& [from, to, kind, links] : std::span(alike_).first(kinds_)) {
        // A coarse brick's walls are alike throughout, and their crossings do not touch.
        const std::vector<std::uint32_t> groups = entry.brick->coarse && links[0].wall != nullptr
                                                      ? std::vector<std::uint32_t>(links.size())
                                                      : connect(links);
        const std::size_t first = patches.size();
        patches.resize(first + std::ranges::max(groups) + 1, {from, to, kind});
        for (std::size_t i = 0; i < links.size(); ++i) {
            BorderPatch& patch = patches[first + groups[i]];
            const Cell cell = cell_of(entry.key, links[i].cell);
            if (links[i].wall != nullptr) {
                add_wall(patch, entry, *links[i].wall);
            } else {
                patch.add({cell, links[i].direction});
            }
            patch.bounds.extend(centre(cell));
            if (is_on_surface(links[i].cell, rooms_.lattice)) {
                patch.rim.push_back(links[i].cell);
            }
        }
    }
    for (BorderPatch& patch : patches) {
        drop_inner_corners(patch, rooms_.lattice);
    }
    if (entry.gap > 0) {
        add_gap_patches(entry, patches);
    }
    return patches;
}

// No face is near a gap, so all of its links are open.
void PatchFinder::add_gap_patches(const BrickEntry& floor, std::vector<BorderPatch>& patches)
{
    const RegionId from = region_at({.floor = &floor}, 0);
    const auto is_other = [&](PartId part) { return region_of(part) != from; };
    for (std::int64_t y = 1; y <= floor.gap && from != outside_id; ++y) {
        const Cell key = floor.key + Cell(0, y, 0);
        for (int direction = 0; direction < rooms_.lattice.directions(); ++direction) {
            const BrickOrGap next = rooms_.map.locate(key + step(direction));
            if (next.entry != nullptr ? std::ranges::none_of(next.entry->owners, is_other)
                                      : region_at(next, 0) == from) {
                continue;
            }
            const std::size_t first = patches.size();
            rooms_.lattice.for_each_on_side(direction, [&](int cell) {
                const RegionId to = region_at(next, cell_beyond(cell, direction));
                if (to == from || to == no_region) {
                    return;
                }
                auto patch =
                    std::ranges::find(patches.begin() + first, patches.end(), to, &BorderPatch::to);
                if (patch == patches.end()) {
                    patch =
                        patches.insert(patch, {.from = from, .to = to, .kind = 0, .coarse = true});
                }
                patch->add({cell_of(key, cell), direction});
                patch->bounds.extend(centre(cell_of(key, cell)));
            });
        }
    }
}

void PatchFinder::find_open_links(const BrickEntry& entry)
{
    const auto region_of_fragment = [&](std::size_t fragment) {
        return region_of(entry.owners[fragment]);
    };
    // For each label, whether it touches another region.
    std::vector<std::uint8_t> on_border;
    for (const BasinContact& contact : entry.summary->contacts) {
        if (region_of_fragment(contact.from) != region_of_fragment(contact.to)) {
            on_border.resize(entry.owners.size() + 1);
            for (const std::uint16_t fragment : {contact.from, contact.to}) {
                on_border[fragment + 1] = region_of_fragment(fragment) != outside_id ? 1 : 0;
            }
        }
    }
    if (on_border.empty()) {
        return;
    }
    const Lattice& lattice = rooms_.lattice;
    entry.basins->labels.unpack(std::span(labels_).first(lattice.cells()));
    entry.brick->mark_cuts(walls_, false);
    for (int cell = 0; cell < lattice.cells(); ++cell) {
        const Label label = labels_[cell];
        for (int direction = 0; on_border[label] != 0 && direction < lattice.directions();
             ++direction) {
            RegionId to = no_region;
            if (leaves_brick(cell, direction)) {
                to = region_of_cell(cell_of(entry.key, cell) + step(direction));
            } else if (const Label next = labels_[cell + index_step[direction]];
                       next != label && next != no_air && !entry.brick->coarse) {
                to = region_of_fragment(next - 1);
            }
            if (to != no_region && (walls_[cell] >> direction & 1) == 0) {
                add_link(region_of_fragment(label - 1), to, {cell, direction, nullptr});
            }
        }
    }
}

// A pocket counts as a hollow in the wall. It is the region behind the wall only if no other region
// is found beyond it.
ATRIUM_FLATTEN void PatchFinder::find_closed_links(const BrickEntry& entry)
{
    const auto& samples = entry.walls->samples;
    // A region, and whether it is a pocket.
    std::pair last_behind(outside_id, false);
    for (auto next = samples.begin(); next != samples.end();) {
        const FaceCrossing& crossing = next->crossing;
        const RegionId from = region_at({.entry = &entry}, crossing.cell());
        BorderLink link{crossing.cell(), crossing.direction(), nullptr};
        RegionId to = from;
        bool settled = false;
        for (; next != samples.end() && next->crossing.link() == crossing.link(); ++next) {
            if (settled) {
                continue;
            }
            const auto [x, y, z] = next->behind;
            const RegionId region = region_of_cell(entry.key * brick_side + Cell(x, y, z));
            if (region != last_behind.first) {
                last_behind = {region, rooms_.is_pocket(region)};
            }
            settled = region == from || !last_behind.second;
            const bool is_earth = region == outside_id && next->underground;
            if (region != from && !is_earth && (settled || to == from)) {
                to = region;
                link.wall = &*next;
            }
        }
        add_link(from, to, link);
    }
}

void PatchFinder::add_link(RegionId from, RegionId to, BorderLink link)
{
    if (from == to) {
        return;
    }
    const std::uint64_t kind = link.wall != nullptr ? link.wall->kind : 0;
    std::size_t index = 0;
    while (index < kinds_ &&
           (alike_[index].kind != kind || alike_[index].from != from || alike_[index].to != to)) {
        ++index;
    }
    if (index == kinds_) {
        alike_.resize(std::max(alike_.size(), ++kinds_));
        alike_[index] = {from, to, kind, std::move(alike_[index].links)};
        alike_[index].links.clear();
    }
    alike_[index].links.emplace_back() = link;
}

// Links come in the order of their cells, so each need only look at the cells before it.
std::vector<std::uint32_t> PatchFinder::connect(std::span<const BorderLink> links)
{
    toolkit::DisjointSets sets(links.size());
    for (std::uint32_t i = 0; i < links.size(); ++i) {
        join_with_earlier_cells(links[i].cell, [&](int other) {
            const std::uint32_t number = link_in_cell_[other];
            if (number != 0) {
                sets.join(i, number - 1);
            }
            return number != 0;
        });
        link_in_cell_[links[i].cell] = i + 1;
    }
    for (const BorderLink& link : links) {
        link_in_cell_[link.cell] = 0;
    }
    return sets.numbered();
}

} // namespace atrium::rooms
