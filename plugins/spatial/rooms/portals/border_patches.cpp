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

void add_wall(Patch& patch, const Entry& entry, const WallSamples::Sample& sample)
{
    // The floor keeps the weights of a patch from summing to nothing.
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

/// An opening's share may be bent any way, so it keeps all its points.
void drop_inner_corners(Patch& patch, const Lattice& lattice)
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

void Patch::add(const OpenLink& link)
{
    const Point way = centre(step(link.direction));
    links.push_back(link);
    corners.emplace_back(centre(link.cell) + way / 2);
    area += 1;
    position += corners.back();
    normal += way;
}

Patch& Patch::operator+=(const Patch& other)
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

std::vector<Patch> PatchFinder::find(const Entry& entry)
{
    sorts_.clear();
    spots_.clear();
    find_open_spots(entry);
    find_closed_spots(entry);
    std::ranges::stable_sort(spots_, {}, &Spot::sort);

    std::vector<Patch> patches;
    for (auto begin = spots_.begin(); begin != spots_.end();) {
        const std::span spots(
            begin, std::ranges::upper_bound(begin, spots_.end(), begin->sort, {}, &Spot::sort));
        const std::vector<std::uint32_t> groups = connect(spots);
        const std::size_t first = patches.size();
        patches.resize(first + std::ranges::max(groups) + 1, sorts_[begin->sort]);
        for (std::size_t i = 0; i < spots.size(); ++i) {
            Patch& patch = patches[first + groups[i]];
            const Cell cell = cell_of(entry.key, spots[i].cell);
            if (spots[i].wall != nullptr) {
                add_wall(patch, entry, *spots[i].wall);
            } else {
                patch.add({cell, spots[i].direction});
            }
            patch.bounds.extend(centre(cell));
            if (is_on_surface(spots[i].cell, rooms_.lattice)) {
                patch.rim.push_back(spots[i].cell);
            }
        }
        begin += std::ssize(spots);
    }
    for (Patch& patch : patches) {
        drop_inner_corners(patch, rooms_.lattice);
    }
    return patches;
}

void PatchFinder::find_open_spots(const Entry& entry)
{
    const auto region_of_piece = [&](std::size_t piece) { return region_of(entry.owners[piece]); };
    // For each label, whether it touches another region.
    std::vector<std::uint8_t> on_border;
    for (const Contact& contact : entry.survey->contacts) {
        if (region_of_piece(contact.from) != region_of_piece(contact.to)) {
            on_border.resize(entry.owners.size() + 1);
            for (const std::uint16_t piece : {contact.from, contact.to}) {
                on_border[piece + 1] = region_of_piece(piece) != outside_id ? 1 : 0;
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
                to = region_of_piece(next - 1);
            }
            if (to != no_region && (walls_[cell] >> direction & 1) == 0) {
                add_spot(region_of_piece(label - 1), to, {0, cell, direction, nullptr});
            }
        }
    }
}

// Pockets count as hollows of the wall, so one is the answer only if nothing else lies behind it.
void PatchFinder::find_closed_spots(const Entry& entry)
{
    const auto& samples = entry.walls->samples;
    for (auto next = samples.begin(); next != samples.end();) {
        const Crossing& crossing = next->crossing;
        const RegionId from = region_at({.entry = &entry}, crossing.cell());
        Spot spot{0, crossing.cell(), crossing.direction(), nullptr};
        RegionId to = from;
        bool settled = false;
        for (; next != samples.end() && next->crossing.link() == crossing.link(); ++next) {
            if (settled) {
                continue;
            }
            const auto [x, y, z] = next->behind;
            const RegionId region = region_of_cell(entry.key * brick_side + Cell(x, y, z));
            settled = region == from || !rooms_.is_pocket(region);
            if (region != from && (settled || to == from)) {
                to = region;
                spot.wall = &*next;
            }
        }
        add_spot(from, to, spot);
    }
}

void PatchFinder::add_spot(RegionId from, RegionId to, Spot spot)
{
    if (from == to) {
        return;
    }
    const std::uint64_t kind = spot.wall != nullptr ? spot.wall->kind : 0;
    auto sort = std::ranges::find(sorts_, std::tuple(from, to, kind), &Patch::sort);
    if (sort == sorts_.end()) {
        sort = sorts_.insert(sort, {from, to, kind});
    }
    spot.sort = sort - sorts_.begin();
    spots_.push_back(spot);
}

// Spots come in the order of their cells, so each need only look back.
std::vector<std::uint32_t> PatchFinder::connect(std::span<const Spot> spots)
{
    toolkit::DisjointSets sets(spots.size());
    for (std::uint32_t i = 0; i < spots.size(); ++i) {
        const Eigen::Array3i place = offset_in_brick(spots[i].cell).cast<int>();
        const Eigen::Array3i low = (place - 1).max(0);
        const Eigen::Array3i high = (place + 1).min(brick_side - 1);
        for (int z = low.z(); z <= place.z(); ++z) {
            for (int y = low.y(); y <= high.y(); ++y) {
                for (int x = low.x(); x <= high.x(); ++x) {
                    if (const std::uint32_t other = spot_in_cell_[x | y << 4 | z << 8];
                        other != 0) {
                        sets.join(i, other - 1);
                    }
                }
            }
        }
        spot_in_cell_[spots[i].cell] = i + 1;
    }
    for (const Spot& spot : spots) {
        spot_in_cell_[spot.cell] = 0;
    }
    return sets.numbered();
}

} // namespace atrium::rooms
