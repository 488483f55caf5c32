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
    const Cell offset = offset_in_brick(cell);
    return (offset.head(lattice.axes()) == 0).any() || (offset == brick_side - 1).any();
}

void add_wall(BorderPatch& patch, const BrickEntry& entry, const WallSamples::Sample& sample)
{
    // The lower limit keeps a patch's total weight above zero, since its sums are divided by it.
    const double area = std::max(sample.crossing.facing(), 1e-6);
    patch.corners.push_back(sample.crossing.position(entry.key));
    patch.area += area;
    patch.position += area * patch.corners.back();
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
    empty_patches_.clear();
    links_.clear();
    find_open_links(entry);
    find_closed_links(entry);
    std::ranges::stable_sort(links_, {}, &BorderLink::key_index);

    std::vector<BorderPatch> patches;
    for (auto begin = links_.begin(); begin != links_.end();) {
        const std::span links(begin, std::ranges::upper_bound(begin, links_.end(), begin->key_index,
                                                              {}, &BorderLink::key_index));
        const std::vector<std::uint32_t> groups = connect(links);
        const std::size_t first = patches.size();
        patches.resize(first + std::ranges::max(groups) + 1, empty_patches_[begin->key_index]);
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
        begin += std::ssize(links);
    }
    for (BorderPatch& patch : patches) {
        drop_inner_corners(patch, rooms_.lattice);
    }
    return patches;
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
                       next != label && next != no_air) {
                to = region_of_fragment(next - 1);
            }
            if (to != no_region && (walls_[cell] >> direction & 1) == 0) {
                add_link(region_of_fragment(label - 1), to, {0, cell, direction, nullptr});
            }
        }
    }
}

// A pocket counts as a hollow in the wall. It is the region behind the wall only if no other region
// is found beyond it.
void PatchFinder::find_closed_links(const BrickEntry& entry)
{
    const auto& samples = entry.walls->samples;
    for (auto next = samples.begin(); next != samples.end();) {
        const FaceCrossing& crossing = next->crossing;
        const RegionId from = region_at({.entry = &entry}, crossing.cell());
        BorderLink link{0, crossing.cell(), crossing.direction(), nullptr};
        RegionId to = from;
        bool settled = false;
        for (; next != samples.end() && next->crossing.link() == crossing.link(); ++next) {
            if (settled) {
                continue;
            }
            const auto [x, y, z] = next->behind;
            const RegionId region = region_of_cell(entry.key * brick_side + Cell(x, y, z));
            settled = region == from || !rooms_.is_pocket(region);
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
    auto known =
        std::ranges::find(empty_patches_, std::tuple(from, to, kind), &BorderPatch::join_key);
    if (known == empty_patches_.end()) {
        known = empty_patches_.insert(known, {from, to, kind});
    }
    link.key_index = known - empty_patches_.begin();
    links_.push_back(link);
}

// Links come in the order of their cells, so each need only look at the cells before it.
std::vector<std::uint32_t> PatchFinder::connect(std::span<const BorderLink> links)
{
    toolkit::DisjointSets sets(links.size());
    for (std::uint32_t i = 0; i < links.size(); ++i) {
        const Eigen::Array3i place = offset_in_brick(links[i].cell).cast<int>();
        const Eigen::Array3i low = (place - 1).max(0);
        const Eigen::Array3i high = (place + 1).min(brick_side - 1);
        for (int z = low.z(); z <= place.z(); ++z) {
            for (int y = low.y(); y <= high.y(); ++y) {
                for (int x = low.x(); x <= high.x(); ++x) {
                    if (const std::uint32_t other = link_in_cell_[x | y << 4 | z << 8];
                        other != 0) {
                        sets.join(i, other - 1);
                    }
                }
            }
        }
        link_in_cell_[links[i].cell] = i + 1;
    }
    for (const BorderLink& link : links) {
        link_in_cell_[link.cell] = 0;
    }
    return sets.numbered();
}

} // namespace atrium::rooms
