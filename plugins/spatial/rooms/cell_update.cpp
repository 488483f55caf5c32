#include "cell_update.hpp"

#include "voxelize/brick_builder.hpp"
#include "voxelize/footprint.hpp"
#include "brick_jobs.hpp"
#include "segment/basin_summary.hpp"

namespace atrium::rooms {
namespace {

class CellUpdate {
public:
    CellUpdate(const StoreUpdate& update, const ClearanceScale& scale, Rooms& rooms)
        : update_(update), scale_(scale), rooms_(rooms), map_(rooms.map), lattice_(rooms.lattice)
    {
    }

    CellChanges run(std::span<const Extent> changed)
    {
        replan(changed);
        const Keys replanned = beside_columns(changes_.added.with(changes_.removed));
        const Keys rebuilt = renew_bricks(changed);
        const Keys steered = renew_clearance().with(rebuilt).with(replanned);
        const Keys relabelled = renew_basins(renew_slopes(steered).with(replanned));
        changes_.surveyed = steered.with(relabelled);
        renew(update_, map_, changes_.surveyed, &Entry::survey,
              [&] { return Surveyor(map_, lattice_); });
        return std::move(changes_);
    }

private:
    /// An edit at any height can cover or uncover a column, so whole columns are planned anew.
    void replan(std::span<const Extent> changed)
    {
        std::vector<Cell> wanted;
        std::vector<Cell> present;
        for (const Extent& extent : changed) {
            BrickRange range = BrickRange::feeling(extent);
            if (lattice_.flat()) {
                range.first.z() = range.last.z() = 0;
            }
            const auto found =
                find_footprint(*rooms_.geometry, lattice_, range, scale_.cap(), update_.stop);
            wanted.insert(wanted.end(), found.begin(), found.end());
            if (wanted.size() > max_bricks) {
                const Keys distinct(std::move(wanted));
                require_affordable(distinct.size(), lattice_);
                wanted.assign(distinct.begin(), distinct.end());
            }
            map_.for_each_in(range.columns(),
                             [&](const Entry& entry) { present.push_back(entry.key); });
        }
        const Keys after(std::move(wanted));
        const Keys before(std::move(present));
        require_affordable(map_.size() - before.size() + after.size(), lattice_);
        changes_.removed = before.without(after);
        changes_.added = after.without(before);
        // The first bricks of a world disturb no others.
        for (const Cell& key : map_.size() > 0 ? changes_.added.with(changes_.removed) : Keys()) {
            changes_.altered.push_back(lattice_.reach_of({key, key}));
        }
        for (const Cell& key : changes_.added) {
            map_.insert(key);
        }
        for (const Cell& key : changes_.removed) {
            map_.erase(key);
        }
    }

    /// The bricks in and next to these bricks' columns, which may border on other gaps than before.
    [[nodiscard]] Keys beside_columns(const Keys& bricks) const
    {
        std::vector<Cell> columns;
        for (const Cell& key : bricks) {
            for (const int direction : {0, 1, 2, 4, 5}) {
                columns.emplace_back((key + step(direction)) * Cell(1, 0, 1));
            }
        }
        std::vector<Cell> keys;
        for (const Cell& column : Keys(std::move(columns))) {
            map_.for_each_in(BrickRange{column, column}.columns(),
                             [&](const Entry& entry) { keys.push_back(entry.key); });
        }
        return Keys(std::move(keys));
    }

    /// Returns those whose air or crossings differ.
    Keys renew_bricks(std::span<const Extent> changed)
    {
        const Keys keys = bricks_near(rooms_, changed, Point::Zero()).with(changes_.added);
        auto bricks =
            work_out(update_, map_, keys, [&] { return BrickBuilder(*rooms_.geometry, lattice_); });
        std::vector<Cell> differing;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const auto was = std::exchange(map_.edit(keys[i]).brick, bricks[i]);
            if (const Extent extent = was ? difference(keys[i], *was, *bricks[i]) : Extent();
                !extent.isEmpty()) {
                changes_.altered.push_back(grown(extent, Point::Ones()));
                differing.push_back(keys[i]);
            }
        }
        return Keys(std::move(differing));
    }

    /// Returns the bricks whose clearance differs, or that of the cells next to them.
    Keys renew_clearance()
    {
        const Point margin = scale_.reach().cast<double>() - 1;
        const Keys keys =
            bricks_near(rooms_, changes_.altered, margin.cwiseMax(0)).with(changes_.added);
        auto found =
            work_out(update_, map_, keys, [&] { return ClearanceFinder(map_, lattice_, scale_); });
        std::vector<Cell> differing;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const auto was = map_.find(keys[i])->clearance;
            if (was && was->cells == found[i]->cells) {
                continue;
            }
            map_.edit(keys[i]).clearance = found[i];
            differing.push_back(keys[i]);
            if (was) {
                add_neighbours(keys[i], differing_sides(lattice_, *was, *found[i]), differing);
            }
        }
        return Keys(std::move(differing));
    }

    /// Returns those that differ.
    Keys renew_slopes(const Keys& keys)
    {
        auto found =
            work_out(update_, map_, keys, [&] { return SlopeFinder(map_, lattice_, scale_); });
        std::vector<Cell> differing;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (const Slopes* was = map_.find(keys[i])->slopes.get();
                was == nullptr || *was != *found[i]) {
                map_.edit(keys[i]).slopes = std::move(found[i]);
                differing.push_back(keys[i]);
            }
        }
        return Keys(std::move(differing));
    }

    /// Spreads to every brick that may drain through a cell whose basin differs. Returns all that
    /// it did.
    Keys renew_basins(Keys wave)
    {
        Keys done;
        while (!wave.empty()) {
            auto found = work_out(update_, map_, wave, [&] { return BasinFinder(map_, lattice_); });
            std::vector<Cell> next;
            for (std::size_t i = 0; i < wave.size(); ++i) {
                if (const auto was = std::exchange(map_.edit(wave[i]).basins, found[i])) {
                    add_neighbours(wave[i], differing_sides(lattice_, *was, *found[i]), next);
                }
            }
            done = done.with(wave);
            wave = Keys(std::move(next)).without(done);
        }
        return done;
    }

    void add_neighbours(const Cell& key, unsigned sides, std::vector<Cell>& keys) const
    {
        for (int direction = 0; direction < lattice_.directions(); ++direction) {
            if ((sides >> direction & 1U) != 0 && map_.find(key + step(direction)) != nullptr) {
                keys.emplace_back(key + step(direction));
            }
        }
    }

    const StoreUpdate& update_;
    const ClearanceScale& scale_;
    const Rooms& rooms_;
    BrickMap& map_;
    const Lattice& lattice_;
    CellChanges changes_;
};

} // namespace

CellChanges update_cells(const StoreUpdate& update, std::span<const Extent> changed,
                         const ClearanceScale& scale, Rooms& rooms)
{
    return CellUpdate(update, scale, rooms).run(changed);
}

} // namespace atrium::rooms
