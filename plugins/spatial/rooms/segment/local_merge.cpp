// Confines merging (step 6 in room_store.cpp) to the rooms that an edit can affect.
//
// A part is a room, a pocket or a connected piece of the outside; see RegionPart. The parts that
// have air in a touched brick are dissolved into their basins and merged again, together with their
// direct neighbours. If every neighbour comes out as it was, the change ends there. A neighbour
// that does not is replaced too, its own neighbours are added, and the merge is repeated. The set
// only grows, so this ends.
//
// The result is that of merging the whole world, because whether two clusters merge depends on
// those two alone. It runs on the store's worker.

#include "local_merge.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace atrium::rooms {
namespace {

using PartSet = std::set<PartId>;
constexpr std::uint32_t no_basin = std::numeric_limits<std::uint32_t>::max();
constexpr PartId no_part = 0;

/// Numbers basins in the order in which they are met. It is a hash table with linear probing, sized
/// for `most` basins so that it stays under half full.
class BasinNumbers {
public:
    explicit BasinNumbers(std::size_t most) : slots_(std::bit_ceil(2 * most + 1), no_basin) {}

    [[nodiscard]] std::uint32_t operator()(const BasinId& name)
    {
        auto hash = static_cast<std::uint64_t>(name.cell);
        for (const std::int64_t coordinate : name.brick) {
            hash = (std::rotl(hash, 21) ^ static_cast<std::uint64_t>(coordinate)) *
                   0x9E3779B97F4A7C15U;
        }
        for (std::size_t slot = hash >> 32U;; ++slot) {
            std::uint32_t& number = slots_[slot & (slots_.size() - 1)];
            if (number == no_basin) {
                ATRIUM_ASSERT(2 * names_.size() < slots_.size());
                number = names_.size();
                names_.push_back(&name);
            }
            if (*names_[number] == name) {
                return number;
            }
        }
    }
    [[nodiscard]] std::uint32_t count() const { return names_.size(); }

private:
    std::vector<std::uint32_t> slots_;
    std::vector<const BasinId*> names_;
};

class LocalMerger {
public:
    LocalMerger(const Rooms& before, const BrickMap& map, const BrickKeys& touched)
        : before_(before), map_(map), touched_(touched)
    {
    }

    LocalMerge run(const DistanceMetric& metric)
    {
        for (PartSet changed = touched_parts();;) {
            replace_parts(changed);
            gather();
            Segmentation segmentation = merge_basins(graph_, before_.lattice, metric);
            changed = changed_neighbours(segmentation);
            if (changed.empty()) {
                return finish(segmentation);
            }
        }
    }

private:
    [[nodiscard]] PartSet touched_parts() const
    {
        PartSet parts;
        for (const Cell& key : touched_) {
            if (const BrickEntry* was = before_.map.find(key)) {
                parts.insert(was->owners.begin(), was->owners.end());
            }
            // A brick can come to border on large air that belongs to an untouched brick. Any other
            // basin that it meets, it also met before, since the link between them is unchanged.
            const BrickEntry* is = map_.find(key);
            for (const BasinFragment& fragment :
                 is != nullptr ? is->summary->fragments : std::span<const BasinFragment>()) {
                if (fragment.basin.cell == BasinId::gap &&
                    !touched_.contains(fragment.basin.brick)) {
                    const BrickEntry& floor = *map_.find(fragment.basin.brick);
                    parts.insert(floor.owners[floor.summary->gap_fragment]);
                } else if (fragment.basin.cell > BasinId::layer &&
                           !touched_.contains(fragment.basin.brick)) {
                    const int layer = fragment.basin.cell - BasinId::layer - 1;
                    parts.insert(map_.find(fragment.basin.brick)->owners[layer]);
                }
            }
        }
        return parts;
    }

    /// Marks `parts` as replaced, and notes their neighbours.
    void replace_parts(const PartSet& parts)
    {
        for (const PartId part : parts) {
            replaced_.insert(part);
            neighbours_.erase(part);
        }
        for (const PartId part : parts) {
            for (const Cell& key : *before_.part(part)->bricks) {
                add_neighbours(part, *before_.map.find(key));
            }
        }
    }

    void add_neighbours(PartId part, const BrickEntry& entry)
    {
        if (std::ranges::count(entry.owners, part) == std::ssize(entry.owners)) {
            return;
        }
        for (const BasinContact& contact : entry.summary->contacts) {
            const PartId from = entry.owners[contact.from];
            const PartId to = entry.owners[contact.to];
            // Where exactly one side is `part`, the exclusive or gives the other side.
            if ((from == part) != (to == part) && !replaced_.contains(from ^ to ^ part)) {
                neighbours_.insert(from ^ to ^ part);
            }
        }
    }

    /// Builds the graph of the replaced parts, their neighbours and the touched bricks.
    void gather()
    {
        std::vector<Cell> keys;
        for (const PartSet* parts : {&replaced_, &neighbours_}) {
            for (const PartId part : *parts) {
                const BrickKeys& bricks = *before_.part(part)->bricks;
                keys.insert(keys.end(), bricks.begin(), bricks.end());
            }
        }
        std::vector<Cell> existing;
        std::vector<const BrickEntry*> entries;
        std::size_t fragments = 0;
        for (const Cell& key : BrickKeys(std::move(keys)).with(touched_)) {
            if (const BrickEntry* entry = map_.find(key)) {
                existing.push_back(key);
                entries.push_back(entry);
                fragments += entry->summary->fragments.size();
            }
        }
        result_ = {};
        result_.bricks = BrickKeys(std::move(existing));
        graph_ = {};
        neighbour_of_basin_.clear();
        BasinNumbers numbers(fragments);
        for (const BrickEntry* entry : entries) {
            add_brick(*entry, numbers);
        }
        graph_.basin_count = numbers.count();
    }

    /// Until finish() runs, `segment_of_fragment` holds the numbers of basins.
    void add_brick(const BrickEntry& entry, BasinNumbers& numbers)
    {
        const bool is_touched = touched_.contains(entry.key);
        const std::size_t first = result_.segment_of_fragment.size();
        result_.first_fragment.push_back(first);
        for (std::size_t i = 0; i < entry.summary->fragments.size(); ++i) {
            const bool replaced = is_touched || replaced_.contains(entry.owners[i]);
            std::uint32_t basin = no_basin;
            if (replaced || neighbours_.contains(entry.owners[i])) {
                basin = numbers(entry.summary->fragments[i].basin);
                graph_.members.push_back({basin, &entry.summary->fragments[i]});
                neighbour_of_basin_.resize(numbers.count(), replaced ? no_part : entry.owners[i]);
            }
            result_.segment_of_fragment.push_back(basin);
        }
        for (const BasinContact& contact : entry.summary->contacts) {
            const std::uint32_t from = result_.segment_of_fragment[first + contact.from];
            const std::uint32_t to = result_.segment_of_fragment[first + contact.to];
            if (from != no_basin && to != no_basin) {
                graph_.links.push_back({from, to, &contact});
            }
        }
    }

    /// Returns the neighbours that share a segment with anything else. The others have merged just
    /// as they did before.
    [[nodiscard]] PartSet changed_neighbours(const Segmentation& segmentation) const
    {
        std::vector<std::optional<PartId>> firsts(segmentation.segments.size());
        PartSet changed;
        for (std::uint32_t basin = 0; basin < graph_.basin_count; ++basin) {
            const PartId part = neighbour_of_basin_[basin];
            auto& first = firsts[segmentation.segment_of_basin[basin]];
            first = first.value_or(part);
            if (*first != part) {
                changed.insert({*first, part});
            }
        }
        changed.erase(no_part);
        return changed;
    }

    /// Drops the unchanged neighbours' segments, and numbers the rest from 0.
    LocalMerge finish(const Segmentation& segmentation)
    {
        std::vector<std::uint32_t> numbers(segmentation.segments.size(), LocalMerge::untouched);
        for (std::uint32_t& fragment : result_.segment_of_fragment) {
            if (fragment == no_basin || neighbour_of_basin_[fragment] != no_part) {
                fragment = LocalMerge::untouched;
                continue;
            }
            const std::uint32_t segment = segmentation.segment_of_basin[fragment];
            if (numbers[segment] == LocalMerge::untouched) {
                numbers[segment] = result_.segments.size();
                result_.segments.push_back(segmentation.segments[segment]);
            }
            fragment = numbers[segment];
        }
        result_.replaced.assign(replaced_.begin(), replaced_.end());
        return std::move(result_);
    }

    const Rooms& before_;
    const BrickMap& map_;
    const BrickKeys& touched_;
    PartSet replaced_;
    PartSet neighbours_;
    BasinGraph graph_;
    /// For each basin, the neighbour that it belongs to, or no_part if it is being replaced.
    std::vector<PartId> neighbour_of_basin_;
    LocalMerge result_;
};

} // namespace

LocalMerge merge_locally(const Rooms& before, const BrickMap& map, const BrickKeys& touched,
                         const DistanceMetric& metric)
{
    return LocalMerger(before, map, touched).run(metric);
}

} // namespace atrium::rooms
