// Follows an edit through the steps that work brick by brick: voxels, distance field,
// ascent field, basins and summaries (steps 2 to 5 in room_store.cpp).
//
// The method is change propagation. Each step recomputes its dirty bricks and compares the results
// with the old records. Only the bricks that differ, and those that read them, are dirty for the
// next step. Afterwards every record is what a fresh build would give.

#include "cell_update.hpp"

#include "brick_jobs.hpp"
#include "segment/basin_summary.hpp"
#include "voxelize/brick_builder.hpp"

namespace atrium::rooms {
namespace {

/// Returns the bricks that geometry in any of `extents` may make coarse, or keep from being so.
BrickKeys bricks_examining(const Rooms& rooms, std::span<const Extent> extents, double cap)
{
    const Point range = CoarseBrickBuilder::range(LargeAir(rooms.lattice, cap));
    std::vector<Cell> keys;
    for (const Extent& extent : extents) {
        // The cell allows for rounding.
        const Extent near = grown(extent, Point::Ones());
        rooms.map.for_each_in(BrickRange::reaching(grown(extent, range)),
                              [&](const BrickEntry& entry) {
                                  if (entry.brick && entry.brick->examined.intersects(near)) {
                                      keys.push_back(entry.key);
                                  }
                              });
    }
    return BrickKeys(std::move(keys));
}

class CellUpdate {
public:
    CellUpdate(const StoreUpdate& update, const DistanceMetric& metric, Rooms& rooms)
        : update_(update), metric_(metric), rooms_(rooms), map_(rooms.map), lattice_(rooms.lattice)
    {
    }

    CellChanges run(const BrickChanges& bricks, std::span<const Extent> changed)
    {
        add_and_remove(bricks);
        const BrickKeys beside_new_gaps = beside_columns(changes_.added.with(changes_.removed));
        const BrickKeys rebuilt = update_voxels(changed);
        recompute_records(update_, map_, rebuilt.with(changes_.added), &BrickEntry::runs,
                          [] { return RunFinder(); });
        const BrickKeys beside_large = beside_new_gaps.with(BrickKeys(std::move(beside_coarse_)));
        const BrickKeys new_field = update_distances().with(rebuilt).with(beside_large);
        const BrickKeys relabelled = update_basins(update_ascent(new_field).with(beside_large));
        changes_.summarized = new_field.with(relabelled);
        recompute_records(update_, map_, changes_.summarized, &BrickEntry::summary,
                          [&] { return BasinSummarizer(map_, lattice_); });
        return std::move(changes_);
    }

private:
    void add_and_remove(const BrickChanges& bricks)
    {
        changes_.added = bricks.added;
        changes_.removed = bricks.removed;
        // In an empty map there are no other bricks for the new ones to affect.
        for (const Cell& key :
             map_.size() > 0 ? changes_.added.with(changes_.removed) : BrickKeys()) {
            changes_.altered.push_back(lattice_.reach_of({key, key}));
        }
        for (const Cell& key : changes_.added) {
            if (map_.find(key) == nullptr) {
                map_.insert(key);
            }
        }
        for (const Cell& key : changes_.removed) {
            map_.erase(key);
        }
    }

    /// Returns the bricks in and next to the columns of `bricks`. The gaps that they border on may
    /// have changed.
    [[nodiscard]] BrickKeys beside_columns(const BrickKeys& bricks) const
    {
        std::vector<Cell> columns;
        for (const Cell& key : bricks) {
            for (const int direction : {0, 1, 2, 4, 5}) {
                columns.emplace_back((key + step(direction)) * Cell(1, 0, 1));
            }
        }
        std::vector<Cell> keys;
        for (const Cell& column : BrickKeys(std::move(columns))) {
            map_.for_each_in(BrickRange{column, column}.columns(),
                             [&](const BrickEntry& entry) { keys.push_back(entry.key); });
        }
        return BrickKeys(std::move(keys));
    }

    /// Voxelizes the bricks that the edit reaches. Returns those whose air or crossings have
    /// changed.
    BrickKeys update_voxels(std::span<const Extent> changed)
    {
        const BrickKeys reached = bricks_near(rooms_, changed, Point::Zero()).with(changes_.added);
        const BrickKeys keys = bricks_examining(rooms_, changed, metric_.cap()).with(reached);
        auto bricks = compute_per_brick(update_, map_, keys, [&] {
            return BrickBuilder(*rooms_.geometry, lattice_, metric_.cap(), reached);
        });
        std::vector<Cell> differing;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const auto was = std::exchange(map_.edit(keys[i]).brick, bricks[i]);
            if (const Extent extent = was ? difference(keys[i], *was, *bricks[i]) : Extent();
                !extent.isEmpty()) {
                changes_.altered.push_back(grown(extent, Point::Ones()));
                differing.push_back(keys[i]);
                if (was->coarse || bricks[i]->coarse) {
                    beside_coarse_.push_back(keys[i]);
                    add_neighbours(keys[i], ~0U, beside_coarse_);
                }
            }
        }
        return BrickKeys(std::move(differing));
    }

    /// Measures clearance again within range of the altered cells. Returns the bricks in which it
    /// has changed, and their neighbours across a side on which it has.
    BrickKeys update_distances()
    {
        const Point margin = metric_.reach().cast<double>() - 1;
        const BrickKeys keys =
            bricks_near(rooms_, changes_.altered, margin.cwiseMax(0)).with(changes_.added);
        auto found = compute_per_brick(update_, map_, keys,
                                       [&] { return DistanceTransform(map_, lattice_, metric_); });
        std::vector<Cell> differing;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const auto was = map_.find(keys[i])->distances;
            if (was && was->cells == found[i]->cells) {
                continue;
            }
            map_.edit(keys[i]).distances = found[i];
            differing.push_back(keys[i]);
            if (was) {
                add_neighbours(keys[i], differing_sides(lattice_, *was, *found[i]), differing);
            }
        }
        return BrickKeys(std::move(differing));
    }

    /// Returns the bricks whose ascent field has changed.
    BrickKeys update_ascent(const BrickKeys& keys)
    {
        auto found = compute_per_brick(update_, map_, keys,
                                       [&] { return AscentFinder(map_, lattice_, metric_); });
        std::vector<Cell> differing;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (const AscentField* was = map_.find(keys[i])->ascent.get();
                was == nullptr || *was != *found[i]) {
                map_.edit(keys[i]).ascent = std::move(found[i]);
                differing.push_back(keys[i]);
            }
        }
        return BrickKeys(std::move(differing));
    }

    /// Labels basins again. If a cell on a brick's side changes its basin, cells of the next brick
    /// may climb through it, so the work spreads there in the next wave. Returns every brick that
    /// was labelled.
    BrickKeys update_basins(BrickKeys wave)
    {
        BrickKeys done;
        while (!wave.empty()) {
            auto found =
                compute_per_brick(update_, map_, wave, [&] { return BasinFinder(map_, lattice_); });
            std::vector<Cell> next;
            for (std::size_t i = 0; i < wave.size(); ++i) {
                if (const auto was = std::exchange(map_.edit(wave[i]).basins, found[i])) {
                    add_neighbours(wave[i], differing_sides(lattice_, *was, *found[i]), next);
                }
            }
            done = done.with(wave);
            wave = BrickKeys(std::move(next)).without(done);
        }
        return done;
    }

    /// Appends the existing neighbours of `key` across the sides whose bits are set in `sides`.
    void add_neighbours(const Cell& key, unsigned sides, std::vector<Cell>& keys) const
    {
        for (int direction = 0; direction < lattice_.directions(); ++direction) {
            if ((sides >> direction & 1U) != 0 && map_.find(key + step(direction)) != nullptr) {
                keys.emplace_back(key + step(direction));
            }
        }
    }

    const StoreUpdate& update_;
    const DistanceMetric& metric_;
    const Rooms& rooms_;
    BrickMap& map_;
    const Lattice& lattice_;
    CellChanges changes_;
    /// The changed bricks that are or were coarse, and their neighbours, which read their layers.
    std::vector<Cell> beside_coarse_;
};

} // namespace

CellChanges update_cells(const StoreUpdate& update, const BrickChanges& bricks,
                         std::span<const Extent> changed, const DistanceMetric& metric,
                         Rooms& rooms)
{
    return CellUpdate(update, metric, rooms).run(bricks, changed);
}

} // namespace atrium::rooms
