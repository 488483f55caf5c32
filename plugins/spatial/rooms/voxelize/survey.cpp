#include "survey.hpp"

#include <algorithm>

#include "brick_jobs.hpp"
#include "plan_view.hpp"

namespace atrium::rooms {
namespace {

/// That is 4 square kilometres with the default cell size. Each version copies the list of tiles,
/// so a longer one would slow every edit.
constexpr std::ptrdiff_t max_uncovered_tiles = 4096;

} // namespace

Heights Survey::Tile::heights(const Cell& column) const
{
    return enclosure ? enclosure->at(column).heights : Heights();
}

std::optional<Heights> Survey::find(const Cell& column) const
{
    const Cell key = tile_of(column);
    const auto found = std::ranges::lower_bound(tiles_, key, ColumnOrder(), &Tile::key);
    return found != tiles_.end() && same_cell(found->key, key)
               ? std::optional(found->heights(column))
               : std::nullopt;
}

void Survey::add(const StoreUpdate& update, const Lattice& lattice, const BrickKeys& tiles)
{
    std::vector<Tile> added;
    for (const Cell& key : tiles) {
        if (!find(key * tile_side)) {
            added.push_back({key, nullptr});
        }
    }
    update.share(added.size(), [&](std::size_t i) {
        throw_if_stopped(update);
        added[i].enclosure = EnclosureFinder(update, lattice).find(added[i].key);
    });
    const auto first_added = tiles_.insert(tiles_.end(), added.begin(), added.end());
    std::ranges::inplace_merge(tiles_, first_added, ColumnOrder(), &Tile::key);
}

std::vector<Cell> Survey::follow(const StoreUpdate& update, const Lattice& lattice,
                                 std::span<const Extent> changed)
{
    struct Job {
        Tile* tile;
        Tile before;
        std::vector<Extent> edits;
    };
    std::vector<Job> jobs;
    for (Tile& tile : tiles_) {
        const Extent reach = reach_of_columns(lattice, columns_of_tiles({tile.key, tile.key}));
        std::vector<Extent> edits;
        std::ranges::copy_if(changed, std::back_inserter(edits), [&](const Extent& edit) {
            return edit.intersects(reach) ||
                   (tile.enclosure && edit.intersects(tile.enclosure->sampled));
        });
        if (!edits.empty()) {
            jobs.push_back({&tile, tile, std::move(edits)});
        }
    }
    update.share(jobs.size(), [&](std::size_t i) {
        throw_if_stopped(update);
        const auto& [tile, before, edits] = jobs[i];
        tile->enclosure =
            EnclosureFinder(update, lattice).find(tile->key, before.enclosure.get(), edits);
    });
    std::vector<Cell> differing;
    for (const Job& job : jobs) {
        columns_of_tiles({job.before.key, job.before.key}).for_each_column([&](const Cell& column) {
            const Heights was = job.before.heights(column);
            const Heights is = job.tile->heights(column);
            if (was.min() != is.min() || was.max() != is.max()) {
                differing.push_back(column);
            }
        });
    }
    return differing;
}

void Survey::trim()
{
    const auto is_uncovered = [](const Tile& tile) { return !tile.enclosure; };
    if (std::ranges::count_if(tiles_, is_uncovered) > max_uncovered_tiles) {
        std::erase_if(tiles_, is_uncovered);
    }
}

std::size_t Survey::bytes() const
{
    std::size_t bytes = tiles_.size() * sizeof(Tile);
    for (const Tile& tile : tiles_) {
        bytes += tile.enclosure ? tile.enclosure->columns.size() * sizeof(ColumnEnclosure) : 0;
    }
    return bytes;
}

} // namespace atrium::rooms
