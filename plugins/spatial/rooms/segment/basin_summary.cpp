// Reduces a brick's cells to its share of the region adjacency graph: step 5 in room_store.cpp.
//
// Each basin in the brick gets a fragment, with its peak clearance and its moments. Each pair of
// basins that touch gets a contact, with the clearance and the area of the opening between them.
// Merging reads only these summaries, so its cost follows the number of basins and not of cells.
//
// Bricks are summarized in parallel on the world's threads.

#include "basin_summary.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace atrium::rooms {
namespace {

/// Integer sums over the coordinates of cells within their brick.
struct CellSums {
    int cells = 0;
    std::array<int, 3> first{};
    /// xx, yy, zz, xy, yz, zx.
    std::array<int, 6> second{};
    std::array<int, 3> low{brick_side, brick_side, brick_side};
    std::array<int, 3> high{};
    /// The best cell so far, packed so that the largest number wins: its clearance above bit 20,
    /// then its nearness to the brick's centre, and its index in the low 12 bits.
    int peak_cell = 0;

    /// Adds the cells from `begin` up to `end`, which lie in one row.
    void add_run(int begin, int end)
    {
        const auto squares_below = [](int x) { return (x - 1) * x * (2 * x - 1) / 6; };
        const int x = begin & 15;
        const int y = begin >> 4 & 15;
        const int z = begin >> 8;
        const int count = end - begin;
        const int xs = count * (2 * x + count - 1) / 2;
        cells += count;
        first = {first[0] + xs, first[1] + count * y, first[2] + count * z};
        second = {second[0] + squares_below(x + count) - squares_below(x),
                  second[1] + count * y * y,
                  second[2] + count * z * z,
                  second[3] + xs * y,
                  second[4] + count * y * z,
                  second[5] + xs * z};
        low = {std::min(low[0], x), std::min(low[1], y), std::min(low[2], z)};
        high = {std::max(high[0], x + count - 1), std::max(high[1], y), std::max(high[2], z)};
    }

    [[nodiscard]] AirMoments moments(const Point& origin) const
    {
        const auto point = [](const std::array<int, 3>& of) { return Point(of[0], of[1], of[2]); };
        const double count = cells;
        const Point middle = point(first) / count;
        Eigen::Matrix3d scatter;
        scatter << second[0], second[3], second[5], second[3], second[1], second[4], second[5],
            second[4], second[2];
        // A cell is a cube, and so has some spread of its own.
        scatter += count * (Eigen::Matrix3d::Identity() / 12 - middle * middle.transpose());
        return {count,
                count,
                origin + middle,
                scatter,
                Extent(origin + point(low), origin + point(high)),
                {}};
    }
};

/// For each cell, the low 20 bits of CellSums::peak_cell.
constexpr PerCell<int> centrality = [] {
    PerCell<int> ranks{};
    for (int cell = 0; cell < brick_cells; ++cell) {
        int nearness = 255;
        for (int axis = 0; axis < 3; ++axis) {
            const int offset = (cell >> (4 * axis) & 15) - 8;
            nearness -= offset * offset;
        }
        ranks[cell] = nearness * brick_cells + cell;
    }
    return ranks;
}();

} // namespace

BasinSummary BasinSummarizer::find(const BrickEntry& entry)
{
    summary_ = {};
    origin_ = entry.key * brick_side;
    std::ranges::for_each(contacts_of_, &std::vector<std::uint32_t>::clear);
    joined_ = toolkit::DisjointSets(entry.basins->ids.size());
    if (entry.brick->coarse) {
        entry.basins->labels.unpack(labels_);
        sum_layers(entry);
        sum_crossings(*entry.brick);
        for (int direction = 0; direction < direction_count; ++direction) {
            find_layer_contacts(entry, direction);
        }
    } else if (!entry.basins->ids.empty()) {
        entry.basins->labels.unpack(std::span(labels_).first(lattice_.cells()));
        field_.gather(map_, lattice_, entry);
        sum_cells(entry);
        sum_crossings(*entry.brick);
        for (int direction = 0; direction < lattice_.directions(); ++direction) {
            if (direction % 2 == 1) {
                find_inner_contacts(direction);
            }
            find_side_contacts(entry, direction);
        }
    }
    if (!entry.basins->ids.empty() && !lattice_.flat()) {
        summary_.chambers = find_chambers(entry, labels_, walls_, joined_);
    }
    if (entry.gap > 0) {
        add_gap(entry);
    }
    summary_.fragments.shrink_to_fit();
    summary_.contacts.shrink_to_fit();
    return std::move(summary_);
}

void BasinSummarizer::sum_cells(const BrickEntry& entry)
{
    const auto& ids = entry.basins->ids;
    const auto& clearance = entry.distances->cells;
    std::vector<CellSums> sums_by_label(ids.size() + 1);
    for (int cell = 0; cell < lattice_.cells();) {
        const Label label = labels_[cell];
        const int begin = cell;
        int peak_cell = sums_by_label[label].peak_cell;
        do {
            peak_cell = std::max(peak_cell, clearance[cell] << 20 | centrality[cell]);
        } while (++cell % brick_side != 0 && labels_[cell] == label);
        sums_by_label[label].peak_cell = peak_cell;
        sums_by_label[label].add_run(begin, cell);
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const CellSums& sums = sums_by_label[i + 1];
        summary_.fragments.push_back(
            {ids[i], static_cast<std::uint8_t>(field_.ridge(sums.peak_cell % brick_cells)),
             centre(cell_of(entry.key, sums.peak_cell % brick_cells)),
             sums.moments(centre(entry.key * brick_side))});
    }
}

void BasinSummarizer::sum_layers(const BrickEntry& entry)
{
    const auto& ids = entry.basins->ids;
    std::vector<CellSums> sums_by_label(ids.size() + 1);
    for (int row = 0; row < brick_cells; row += brick_side) {
        const bool whole =
            std::memcmp(&labels_[row], &labels_[row + 1], (brick_side - 1) * sizeof(Label)) == 0;
        for (int begin = row, end = whole ? row + brick_side : row; begin < row + brick_side;
             begin = end) {
            while (end < row + brick_side && labels_[end] == labels_[begin]) {
                ++end;
            }
            CellSums& sums = sums_by_label[labels_[begin]];
            sums.add_run(begin, end);
            sums.peak_cell = std::max(sums.peak_cell, centrality[(begin + end) / 2]);
        }
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const CellSums& sums = sums_by_label[i + 1];
        summary_.fragments.push_back({ids[i], max_clearance,
                                      centre(cell_of(entry.key, sums.peak_cell % brick_cells)),
                                      sums.moments(centre(entry.key * brick_side))});
    }
}

// Corrects the volumes. Counting cells assumes that air ends half a link from the last centre, and
// a crossing tells where it really ends. Links along every axis meet a slanted face, and the
// squares of its normal's components share the correction among them.
void BasinSummarizer::sum_crossings(const Brick& brick)
{
    brick.mark_cuts(walls_, false);
    for (const FaceCrossing& crossing : brick.crossings) {
        ATRIUM_ASSERT(labels_[crossing.cell()] != no_air);
        AirMoments& moments = summary_.fragments[labels_[crossing.cell()] - 1].moments;
        const double area = brick.weight(crossing) * crossing.facing();
        moments.volume += (crossing.distance() - 0.5) * area * crossing.facing();
        moments.borders |= crossing.borders();
        moments.walls += area;
        moments.ground_above +=
            crossing.borders().underground ? (brick.coarse ? coarse_side * coarse_side : 1) : 0;
    }
}

void BasinSummarizer::add_gap(const BrickEntry& entry)
{
    summary_.gap_fragment = label_of({entry.key, BasinId::gap}) - 1;
    const Point first = centre((entry.key + Cell(0, 1, 0)) * brick_side);
    const Point size = centre(lattice_.brick_size() * Cell(1, entry.gap, 1));
    const Extent bounds(first, first + size - Point::Ones());
    BasinFragment& fragment = summary_.fragments[summary_.gap_fragment];
    fragment.peak = max_clearance;
    fragment.peak_cell = centre(round_down(bounds.center()));
    fragment.moments += {size.prod(),     size.prod(),
                         bounds.center(), (size.cwiseAbs2() * (size.prod() / 12)).asDiagonal(),
                         bounds,          {}};

    for (const int direction : {0, 1, 4, 5}) {
        if (direction >= lattice_.directions()) {
            break;
        }
        // Bricks beside the gap count their own links to it. This counts those to other gaps and
        // to the outside, which lie between those bricks.
        Cell beside = entry.key + step(direction) + Cell(0, 1, 0);
        const auto count_up_to = [&](std::int64_t y) {
            if (y > beside.y()) {
                const BrickOrGap place = map_.locate(beside);
                add_large_contact(summary_.gap_fragment + 1, BasinId::of_open_space(entry, place),
                                  direction,
                                  {static_cast<int>(y - beside.y()) * lattice_.rows(), brick_side,
                                   y * brick_side - 1},
                                  place.floor != nullptr ? 1 : 2);
            }
            beside.y() = y + 1;
        };
        const Cell last = beside + Cell(0, entry.gap - 1, 0);
        map_.for_each_in({beside, last},
                         [&](const BrickEntry& each) { count_up_to(each.key.y()); });
        count_up_to(last.y() + 1);
    }
}

// An ordinary brick counts its links to a coarse one itself, since only it knows their clearance.
void BasinSummarizer::find_layer_contacts(const BrickEntry& entry, int direction)
{
    const BrickOrGap place = map_.locate(entry.key + step(direction));
    const CoarseCells* next = place.entry != nullptr ? place.entry->brick->coarse.get() : nullptr;
    if (place.entry != nullptr && next == nullptr) {
        return;
    }
    const int labels = next != nullptr ? next->layers + 1 : 2;
    std::vector<LinkCount> links((entry.basins->ids.size() + 1) * labels);
    lattice_.for_each_on_side(direction, [&](int cell) {
        if (labels_[cell] != no_air && (walls_[cell] >> direction & 1) == 0) {
            links[labels_[cell] * labels +
                  (next != nullptr ? next->labels[cell_beyond(cell, direction)] : 1)]
                .add(origin_.y() + (cell >> 4 & 15));
        }
    });
    for (int pair = 0; pair < std::ssize(links); ++pair) {
        if (const int theirs = pair % labels; links[pair].all > 0 && theirs > 0) {
            add_large_contact(pair / labels,
                              next != nullptr ? BasinId{place.entry->key, BasinId::layer + theirs}
                                              : BasinId::of_open_space(entry, place),
                              direction, links[pair], next != nullptr ? 1 : 2);
        }
    }
}

void BasinSummarizer::add_large_contact(Label from, const BasinId& basin, int direction,
                                        const LinkCount& links, int weight)
{
    const Label to = label_of(basin);
    const int corner = direction % 2 == 0 ? 0 : brick_cells - 1;
    record_contact(from, to, direction, (links.all - links.at_top) * weight,
                   {false, max_clearance, max_clearance, links.top - 1, corner});
    record_contact(from, to, direction, links.at_top * weight,
                   {false, max_clearance, max_clearance, links.top, corner});
}

void BasinSummarizer::find_inner_contacts(int direction)
{
    const int stride = index_step[direction];
    const int end = lattice_.cells() - stride;
    for (int first = 0; first < end; first += 4) {
        // Most runs of four have the same labels as their neighbours.
        if (first + 4 <= end &&
            std::memcmp(&labels_[first], &labels_[first + stride], 4 * sizeof(Label)) == 0) {
            continue;
        }
        for (int cell = first; cell < std::min(first + 4, end); ++cell) {
            const int next = cell + stride;
            if (labels_[cell] == labels_[next] || leaves_brick(cell, direction)) {
                continue;
            }
            if (labels_[cell] != no_air) {
                add_contact(cell, direction, labels_[next], 2);
            } else {
                add_contact(next, direction - 1, no_air, 2);
            }
        }
    }
}

void BasinSummarizer::find_side_contacts(const BrickEntry& entry, int direction)
{
    const BrickOrGap place = map_.locate(entry.key + step(direction));
    const BrickEntry* next = place.entry;
    // Translates the neighbour's labels into this brick's. It is filled in as they are met.
    std::vector<Label> own_label_of(next != nullptr ? next->basins->ids.size() + 1 : 2);
    lattice_.for_each_on_side(direction, [&](int cell) {
        if (labels_[cell] == no_air || (walls_[cell] >> direction & 1) != 0) {
            return;
        }
        const int beyond = cell_beyond(cell, direction);
        const Label theirs = next != nullptr ? next->basins->labels[beyond] : 1;
        if (theirs != no_air && own_label_of[theirs] == no_air) {
            own_label_of[theirs] = label_of(next != nullptr ? next->basins->ids[theirs - 1]
                                                            : BasinId::of_open_space(entry, place));
        }
        if (own_label_of[theirs] != labels_[cell]) {
            add_contact(cell, direction, own_label_of[theirs],
                        next != nullptr && !next->brick->coarse ? 1 : 2);
        }
    });
}

void BasinSummarizer::add_contact(int cell, int direction, Label to, int count)
{
    if ((walls_[cell] >> direction & 1) != 0) {
        return;
    }
    const bool forced = (field_.cuts()[cell] >> direction & 1) != 0;
    const Label from = labels_[cell];
    if (to == no_air) {
        summary_.fragments[from - 1].moments.borders |= {.faceless_matter = !forced};
        return;
    }
    if (!leaves_brick(cell, direction)) {
        joined_.join(from - 1, to - 1);
    }
    const auto neck = static_cast<std::uint8_t>(
        std::min(*field_.at(cell), field_.at(cell)[PaddedField::stride[direction]]));
    // No ridge is higher than the cap.
    const bool capped = neck == max_clearance;
    int ridge = capped ? neck : field_.ridge_along(cell, direction);
    if (!capped && !leaves_brick(cell, direction)) {
        ridge = std::max(ridge, field_.ridge_along(cell + index_step[direction], direction ^ 1));
    }
    record_contact(from, to, direction, count,
                   {forced, neck, ridge, origin_.y() + (cell >> 4 & 15), cell});
}

void BasinSummarizer::record_contact(Label from, Label to, int direction, int count,
                                     const Passage& passage)
{
    const int axis = direction / 2;
    const auto place = static_cast<double>(origin_[axis] + (passage.cell >> (4 * axis) & 15));
    const double moment = (direction % 2 == 0 ? -place : place) + 0.5;
    for (const auto& [own, other, sign] : {std::tuple(from, to, 1), std::tuple(to, from, -1)}) {
        if (!passage.forced && summary_.fragments[other - 1].basin.cell == BasinId::outside) {
            AirMoments& moments = summary_.fragments[own - 1].moments;
            moments.borders |= {.open_air = passage.neck == max_clearance};
            moments.way_out.add({centre(step(direction)), moment}, sign * count / 2.0);
        }
    }
    const int weight = from < to ? count : -count;
    if (from > to) {
        std::swap(from, to);
    }
    contacts_of_.resize(std::max<std::size_t>(contacts_of_.size(), from + 1));
    auto& known = contacts_of_[from];
    auto found = std::ranges::find_if(known, [&](std::uint32_t index) {
        return summary_.contacts[index].to == to - 1 &&
               summary_.contacts[index].forced == passage.forced;
    });
    if (found == known.end()) {
        found = known.insert(found, summary_.contacts.size());
        summary_.contacts.push_back(
            {static_cast<Label>(from - 1), static_cast<Label>(to - 1), passage.forced});
    }
    BasinContact& contact = summary_.contacts[*found];
    contact.neck = std::max(contact.neck, passage.neck);
    contact.ridge = std::max<int>(contact.ridge, passage.ridge);
    contact.links += count;
    const int signed_count = direction % 2 == 0 ? -weight : weight;
    contact.opening[axis] += signed_count;
    contact.moment += moment * weight;
    const auto height = static_cast<float>(lattice_.flat() ? 0 : passage.height);
    if ((lattice_.flat() || axis != 1) && height >= contact.top - 1) {
        if (height > contact.top) {
            contact.second_row = contact.top_row * (height == contact.top + 1 ? 1 : 0);
            contact.top_row.setZero();
            contact.top = height;
        }
        (height == contact.top ? contact.top_row : contact.second_row)[axis] += signed_count;
    }
}

Label BasinSummarizer::label_of(const BasinId& basin)
{
    auto found = std::ranges::find(summary_.fragments, basin, &BasinFragment::basin);
    if (found == summary_.fragments.end()) {
        found = summary_.fragments.insert(found, {basin});
    }
    return found - summary_.fragments.begin() + 1;
}

} // namespace atrium::rooms
