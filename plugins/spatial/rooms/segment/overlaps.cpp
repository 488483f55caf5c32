// Counts how much air each old room shares with each new segment, for room_ids.cpp. Only the
// touched bricks are compared cell by cell. In the others, whole fragments have changed hands.

#include "overlaps.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

class OverlapCounter {
public:
    OverlapCounter(const Rooms& before, const BrickMap& map, const LocalMerge& merge)
        : before_(before), map_(map), merge_(merge)
    {
    }

    /// Counts a brick whose summary has not changed.
    void count_fragments(std::size_t index)
    {
        const BrickEntry& entry = *map_.find(merge_.bricks[index]);
        for (std::size_t fragment = 0; fragment < entry.owners.size(); ++fragment) {
            if (merge_.segment_of(index, fragment) == LocalMerge::untouched) {
                continue;
            }
            if (const double cells = entry.summary->fragments[fragment].moments.cells; cells > 0) {
                add(region_of(entry.owners[fragment]), segment_at(index, fragment), cells);
            }
        }
        finish_brick(entry.key);
    }

    /// Counts a touched key, which may have had no brick before, or may have none now.
    void count_cells(const Cell& key)
    {
        const BrickOrGap was = before_.map.locate(key);
        const BrickOrGap is = map_.locate(key);
        std::vector<RegionId> regions{was.entry != nullptr ? no_region : region_at(was, 0)};
        for (std::size_t i = 0; was.entry != nullptr && i < was.entry->basins->ids.size(); ++i) {
            regions.push_back(region_of(was.entry->owners[i]));
        }
        const std::vector<std::uint32_t> segments = segments_by_label(is);
        const int cells = before_.lattice.cells();
        unpack(was, std::span(old_labels_).first(cells));
        unpack(is, std::span(new_labels_).first(cells));
        for (int begin = 0, end = 0; begin < cells; begin = end) {
            const RegionId region = regions[old_labels_[begin]];
            const std::uint32_t segment = segments[new_labels_[begin]];
            while (end < cells && regions[old_labels_[end]] == region &&
                   segments[new_labels_[end]] == segment) {
                ++end;
            }
            add(region, segment, end - begin);
        }
        finish_brick(key);
    }

    /// Counts a gap that belonged to a room, apart from any bricks that have been added in it.
    void count_gap(const BrickEntry& floor)
    {
        const RegionId region = region_at({.floor = &floor}, 0);
        for (std::int64_t y = 1; y <= floor.gap && region != outside_id; ++y) {
            if (const BrickOrGap is = map_.locate(floor.key + Cell(0, y, 0)); is.entry == nullptr) {
                add(region, segments_by_label(is).front(), before_.lattice.cells());
            }
        }
        finish_brick(floor.key);
    }

    [[nodiscard]] Overlaps take() { return std::move(overlaps_); }

private:
    struct OverlapCount {
        RegionId was;
        std::uint32_t is;
        double cells;
    };

    static void unpack(const BrickOrGap& place, std::span<Label> labels)
    {
        (place.entry != nullptr ? place.entry->basins->labels : PackedLabels()).unpack(labels);
    }

    [[nodiscard]] std::uint32_t segment_at(std::size_t brick, std::size_t fragment) const
    {
        const std::uint32_t segment = merge_.segment_of(brick, fragment);
        ATRIUM_ASSERT(segment < merge_.segments.size());
        return merge_.segments[segment].outside ? Overlaps::outside : segment;
    }

    /// Returns the segment of each label. Space without a brick has only the label 0.
    [[nodiscard]] std::vector<std::uint32_t> segments_by_label(const BrickOrGap& place) const
    {
        if (place.entry == nullptr) {
            return {place.floor == nullptr ? Overlaps::outside
                                           : segment_at(merge_.bricks.index_of(place.floor->key),
                                                        place.floor->summary->gap_fragment)};
        }
        const std::size_t index = merge_.bricks.index_of(place.entry->key);
        std::vector<std::uint32_t> segments{Overlaps::matter};
        for (std::size_t fragment = 0; fragment < place.entry->basins->ids.size(); ++fragment) {
            segments.push_back(segment_at(index, fragment));
        }
        return segments;
    }

    void add(RegionId was, std::uint32_t is, double cells)
    {
        const auto found = std::ranges::find_if(
            counts_, [&](const OverlapCount& count) { return count.was == was && count.is == is; });
        (found != counts_.end() ? *found : counts_.emplace_back(OverlapCount{was, is, 0})).cells +=
            cells;
    }

    void finish_brick(const Cell& key)
    {
        for (const auto& [was, is, cells] : counts_) {
            overlaps_.moves.push_back({key, was, is});
            if (was > outside_id && is != Overlaps::matter) {
                overlaps_.cells[was][is] += cells;
            }
        }
        counts_.clear();
    }

    const Rooms& before_;
    const BrickMap& map_;
    const LocalMerge& merge_;
    PerCell<Label> old_labels_{};
    PerCell<Label> new_labels_{};
    std::vector<OverlapCount> counts_;
    Overlaps overlaps_;
};

} // namespace

Overlaps find_overlaps(const Rooms& before, const BrickMap& map, const BrickKeys& touched,
                       const LocalMerge& merge)
{
    if (before.map.size() == 0) {
        return {};
    }
    OverlapCounter counter(before, map, merge);
    for (std::size_t index = 0; index < merge.bricks.size(); ++index) {
        if (!touched.contains(merge.bricks[index])) {
            counter.count_fragments(index);
        }
    }
    for (const Cell& key : touched) {
        counter.count_cells(key);
        if (const BrickEntry* was = before.map.find(key); was != nullptr && was->gap > 0) {
            counter.count_gap(*was);
        }
    }
    return counter.take();
}

} // namespace atrium::rooms
