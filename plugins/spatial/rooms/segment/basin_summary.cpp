#include "basin_summary.hpp"

#include <algorithm>
#include <utility>

namespace atrium::rooms {
namespace {

/// Sums over cells' places in their brick.
struct Moments {
    int cells = 0;
    std::array<int, 3> first{};
    /// xx, yy, zz, xy, yz, zx.
    std::array<int, 6> second{};
    std::array<int, 3> low{brick_side, brick_side, brick_side};
    std::array<int, 3> high{};
    /// The clearance of the best cell, how central that is, and which it is, in one number.
    int summit = 0;

    /// The cells from `begin` to `end`, which lie in one row.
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

    [[nodiscard]] Summary summary(const Point& origin) const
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

/// The low 20 bits of Moments::summit.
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

Survey Surveyor::find(const Entry& entry)
{
    survey_ = {};
    contacts_of_.resize(std::max(contacts_of_.size(), entry.basins->names.size() + 1));
    std::ranges::for_each(contacts_of_, &std::vector<std::uint32_t>::clear);
    if (!entry.basins->names.empty()) {
        entry.basins->labels.unpack(std::span(labels_).first(lattice_.cells()));
        heights_.gather(map_, lattice_, entry);
        sum_cells(entry);
        sum_crossings(*entry.brick);
        for (int direction = 0; direction < lattice_.directions(); ++direction) {
            if (direction % 2 == 1) {
                find_inner_contacts(direction);
            }
            find_side_contacts(entry, direction);
        }
    }
    if (entry.gap > 0) {
        add_gap(entry);
    }
    survey_.pieces.shrink_to_fit();
    survey_.contacts.shrink_to_fit();
    return std::move(survey_);
}

void Surveyor::sum_cells(const Entry& entry)
{
    const auto& names = entry.basins->names;
    const auto& clearance = entry.clearance->cells;
    std::vector<Moments> moments(names.size() + 1);
    for (int cell = 0; cell < lattice_.cells();) {
        const Label label = labels_[cell];
        const int begin = cell;
        int summit = moments[label].summit;
        do {
            summit = std::max(summit, clearance[cell] << 20 | centrality[cell]);
        } while (++cell % brick_side != 0 && labels_[cell] == label);
        moments[label].summit = summit;
        moments[label].add_run(begin, cell);
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        const Moments& sums = moments[i + 1];
        survey_.pieces.push_back(
            {names[i], static_cast<std::uint8_t>(heights_.crest(sums.summit % brick_cells)),
             centre(cell_of(entry.key, sums.summit % brick_cells)),
             sums.summary(centre(entry.key * brick_side))});
    }
}

// A cell stands for air up to half a link away. Links along every axis meet a slanted face, and the
// squares of its normal share the correction among them.
void Surveyor::sum_crossings(const Brick& brick)
{
    brick.mark_cuts(walls_, false);
    for (const Crossing& crossing : brick.crossings) {
        Summary& summary = survey_.pieces[labels_[crossing.cell()] - 1].summary;
        summary.volume += (crossing.distance() - 0.5) * crossing.facing() * crossing.facing();
        summary.borders |= crossing.borders();
    }
}

void Surveyor::add_gap(const Entry& entry)
{
    survey_.gap_piece = label_of({entry.key, BasinName::gap}) - 1;
    const Point first = centre((entry.key + Cell(0, 1, 0)) * brick_side);
    const Point size = centre(lattice_.brick_size() * Cell(1, entry.gap, 1));
    const Extent bounds(first, first + size - Point::Ones());
    Piece& piece = survey_.pieces[survey_.gap_piece];
    piece.peak = full_clearance;
    piece.summit = centre(round_down(bounds.center()));
    piece.summary += {size.prod(),     size.prod(),
                      bounds.center(), (size.cwiseAbs2() * (size.prod() / 12)).asDiagonal(),
                      bounds,          {}};
}

void Surveyor::find_inner_contacts(int direction)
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
                touch(cell, direction, labels_[next], 2);
            } else {
                touch(next, direction - 1, no_air, 2);
            }
        }
    }
}

void Surveyor::find_side_contacts(const Entry& entry, int direction)
{
    const Place place = map_.place(entry.key + step(direction));
    const Entry* next = place.entry;
    // What each of the neighbour's labels is here, once it is known.
    std::vector<Label> twins(next != nullptr ? next->basins->names.size() + 1 : 2);
    lattice_.for_each_on_side(direction, [&](int cell) {
        if (labels_[cell] == no_air || (walls_[cell] >> direction & 1) != 0) {
            return;
        }
        const int beyond = cell_beyond(cell, direction);
        const Label theirs = next != nullptr ? next->basins->labels[beyond] : 1;
        if (theirs != no_air && twins[theirs] == no_air) {
            twins[theirs] = label_of(next != nullptr ? next->basins->names[theirs - 1]
                                                     : BasinName::of_open_space(entry, place));
        }
        if (twins[theirs] != labels_[cell]) {
            touch(cell, direction, twins[theirs], next != nullptr ? 1 : 2);
        }
    });
}

void Surveyor::touch(int cell, int direction, Label to, int count)
{
    if ((walls_[cell] >> direction & 1) != 0) {
        return;
    }
    const bool forced = (heights_.cuts()[cell] >> direction & 1) != 0;
    Label from = labels_[cell];
    if (to == no_air) {
        survey_.pieces[from - 1].summary.borders |= {.bare_matter = !forced};
        return;
    }
    const int neck = std::min(*heights_.at(cell), heights_.at(cell)[Heights::stride[direction]]);
    int crest = heights_.crest_along(cell, direction);
    if (!leaves_brick(cell, direction)) {
        crest = std::max(crest, heights_.crest_along(cell + index_step[direction], direction ^ 1));
    }
    if (from > to) {
        std::swap(from, to);
        direction ^= 1;
    }
    auto& known = contacts_of_[from];
    auto found = std::ranges::find_if(known, [&](std::uint32_t index) {
        return survey_.contacts[index].to == to - 1 && survey_.contacts[index].forced == forced;
    });
    if (found == known.end()) {
        found = known.insert(found, survey_.contacts.size());
        survey_.contacts.push_back(
            {static_cast<Label>(from - 1), static_cast<Label>(to - 1), forced});
    }
    Contact& contact = survey_.contacts[*found];
    contact.neck = std::max<int>(contact.neck, neck);
    contact.crest = std::max<int>(contact.crest, crest);
    contact.links += count;
    contact.opening[direction / 2] += direction % 2 == 0 ? -count : count;
}

Label Surveyor::label_of(const BasinName& basin)
{
    auto found = std::ranges::find(survey_.pieces, basin, &Piece::basin);
    if (found == survey_.pieces.end()) {
        found = survey_.pieces.insert(found, {basin});
    }
    return found - survey_.pieces.begin() + 1;
}

} // namespace atrium::rooms
