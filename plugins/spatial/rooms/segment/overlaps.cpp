#include "overlaps.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

class OverlapCounter {
public:
    OverlapCounter(const Rooms& before, const BrickMap& map, const Regrouping& regrouping)
        : before_(before), map_(map), regrouping_(regrouping)
    {
    }

    /// Of a brick whose survey is as it was.
    void count_pieces(std::size_t index)
    {
        const Entry& entry = *map_.find(regrouping_.bricks[index]);
        for (std::size_t piece = 0; piece < entry.owners.size(); ++piece) {
            const double cells = entry.survey->pieces[piece].summary.cells;
            if (cells > 0 && regrouping_.body_of(index, piece) != Regrouping::untouched) {
                add(region_of(entry.owners[piece]), body_at(index, piece), cells);
            }
        }
        finish_brick(entry.key);
    }

    void count_cells(const Cell& key)
    {
        const Place was = before_.map.place(key);
        const Place is = map_.place(key);
        std::vector<RegionId> regions{was.entry != nullptr ? no_region : region_at(was, 0)};
        for (std::size_t i = 0; was.entry != nullptr && i < was.entry->basins->names.size(); ++i) {
            regions.push_back(region_of(was.entry->owners[i]));
        }
        const std::vector<std::uint32_t> bodies = bodies_by_label(is);
        const int cells = before_.lattice.cells();
        unpack(was, std::span(old_labels_).first(cells));
        unpack(is, std::span(new_labels_).first(cells));
        for (int begin = 0, end = 0; begin < cells; begin = end) {
            const RegionId region = regions[old_labels_[begin]];
            const std::uint32_t body = bodies[new_labels_[begin]];
            while (end < cells && regions[old_labels_[end]] == region &&
                   bodies[new_labels_[end]] == body) {
                ++end;
            }
            add(region, body, end - begin);
        }
        finish_brick(key);
    }

    /// The space of a gap that was a room's, but for the bricks that it has now.
    void count_gap(const Entry& floor)
    {
        const RegionId region = region_at({.floor = &floor}, 0);
        for (std::int64_t y = 1; y <= floor.gap && region != outside_id; ++y) {
            if (const Place is = map_.place(floor.key + Cell(0, y, 0)); is.entry == nullptr) {
                add(region, bodies_by_label(is).front(), before_.lattice.cells());
            }
        }
        finish_brick(floor.key);
    }

    [[nodiscard]] Overlaps take() { return std::move(overlaps_); }

private:
    struct Tally {
        RegionId was;
        std::uint32_t is;
        double cells;
    };

    static void unpack(const Place& place, std::span<Label> labels)
    {
        (place.entry != nullptr ? place.entry->basins->labels : Labels()).unpack(labels);
    }

    [[nodiscard]] std::uint32_t body_at(std::size_t brick, std::size_t piece) const
    {
        const std::uint32_t body = regrouping_.body_of(brick, piece);
        return regrouping_.bodies[body].outside ? Overlaps::outside : body;
    }

    /// A place without a brick has one label, 0.
    [[nodiscard]] std::vector<std::uint32_t> bodies_by_label(const Place& place) const
    {
        if (place.entry == nullptr) {
            return {place.floor == nullptr ? Overlaps::outside
                                           : body_at(regrouping_.bricks.index_of(place.floor->key),
                                                     place.floor->survey->gap_piece)};
        }
        const std::size_t index = regrouping_.bricks.index_of(place.entry->key);
        std::vector<std::uint32_t> bodies{Overlaps::matter};
        for (std::size_t piece = 0; piece < place.entry->basins->names.size(); ++piece) {
            bodies.push_back(body_at(index, piece));
        }
        return bodies;
    }

    void add(RegionId was, std::uint32_t is, double cells)
    {
        const auto found = std::ranges::find_if(
            tallies_, [&](const Tally& tally) { return tally.was == was && tally.is == is; });
        (found != tallies_.end() ? *found : tallies_.emplace_back(Tally{was, is, 0})).cells +=
            cells;
    }

    void finish_brick(const Cell& key)
    {
        for (const auto& [was, is, cells] : tallies_) {
            overlaps_.moves.push_back({key, was, is});
            if (was > outside_id && is != Overlaps::matter) {
                overlaps_.cells[was][is] += cells;
            }
        }
        tallies_.clear();
    }

    const Rooms& before_;
    const BrickMap& map_;
    const Regrouping& regrouping_;
    PerCell<Label> old_labels_{};
    PerCell<Label> new_labels_{};
    std::vector<Tally> tallies_;
    Overlaps overlaps_;
};

} // namespace

Overlaps find_overlaps(const Rooms& before, const BrickMap& map, const Keys& touched,
                       const Regrouping& regrouping)
{
    if (before.map.size() == 0) {
        return {};
    }
    OverlapCounter counter(before, map, regrouping);
    for (std::size_t index = 0; index < regrouping.bricks.size(); ++index) {
        if (!touched.contains(regrouping.bricks[index])) {
            counter.count_pieces(index);
        }
    }
    for (const Cell& key : touched) {
        counter.count_cells(key);
        if (const Entry* was = before.map.find(key); was != nullptr && was->gap > 0) {
            counter.count_gap(*was);
        }
    }
    return counter.take();
}

} // namespace atrium::rooms
