// Decides which bricks exist: step 1 in room_store.cpp, and the main file of that step.
//
// A column gets bricks if it holds enclosed air (enclosure.cpp), or if it is covered (cover.cpp)
// and lies beside one that does. It gets them for the heights of that air, and of the geometry that
// stands on it or hangs from it (column_bricks.cpp). All other space is the outside.
//
// Columns with bricks that lie near each other form a site, such as one house of a town. Nothing in
// a site depends on the bricks of another, so each can be made, dropped and made again on its own.
// A site is found by a flood fill from any of its columns, and a map has all of a site or none.
//
// A plan has no roofs, so there every column with a face gets bricks, and all are one site.

#include "footprint.hpp"

#include <algorithm>
#include <string>

#include "brick_jobs.hpp"
#include "plan_view.hpp"

namespace atrium::rooms {
namespace {

/// That is 67 square kilometres with the default cell size, which take some minutes to test.
constexpr std::size_t max_covered_tiles = 65'536;

std::string millimetres_of(const Lattice& lattice)
{
    return std::to_string(std::lround(lattice.cell_size() * 1000)) + " mm";
}

/// Bisects a range as a k-d tree does, and appends each single key that is left when the parts
/// that are not `wanted` have been dropped.
void bisect(const BrickRange& range, FunctionRef<bool(const BrickRange&)> wanted,
            std::vector<Cell>& keys)
{
    if (!wanted(range)) {
        return;
    }
    const Cell size = range.last - range.first;
    const int axis = size.x() >= size.z() ? 0 : 2;
    if (size[axis] == 0) {
        keys.push_back(column_of(range.first));
        return;
    }
    BrickRange lower = range;
    BrickRange upper = range;
    lower.last[axis] = range.first[axis] + size[axis] / 2;
    upper.first[axis] = lower.last[axis] + 1;
    bisect(lower, wanted, keys);
    bisect(upper, wanted, keys);
}

/// Extends `heights` over the faces in a column that touch them, and those that touch those. A
/// chimney or a lantern that no line has found is then not cut off.
Heights with_attached_faces(const Traversal& geometry, const Lattice& lattice, const Extent& reach,
                            Heights heights)
{
    std::vector<std::pair<double, double>> beyond;
    visit_faces_in_columns(geometry, lattice, reach, shapes_rooms, [&](const LatticeFace& face) {
        if (!heights.contains(heights_of(face.bounds))) {
            beyond.emplace_back(face.bounds.min().y(), face.bounds.max().y());
        }
        return Visit::more;
    });
    double& low = heights.min()[0];
    double& high = heights.max()[0];
    std::ranges::sort(beyond);
    for (const auto& [bottom, top] : beyond) {
        high = bottom <= high + 1 ? std::max(high, top) : high;
    }
    std::ranges::sort(beyond, std::greater(), &std::pair<double, double>::second);
    for (const auto& [bottom, top] : beyond) {
        low = top >= low - 1 ? std::min(low, bottom) : low;
    }
    low -= 1;
    high += 1;
    return heights;
}

void append_bricks_in(const BrickMap& map, const BrickRange& range, std::vector<Cell>& keys)
{
    map.for_each_in(range.columns(), [&](const BrickEntry& entry) { keys.push_back(entry.key); });
}

} // namespace

std::string too_many_bricks(const Lattice& lattice)
{
    return "rooms: with a cell_size of " + millimetres_of(lattice) + ", " +
           (lattice.flat() ? "this plan" : "one building of this world") + " needs more than " +
           std::to_string(max_bricks) + " bricks of cells; raise cell_size";
}

BrickKeys columns_around(const BrickKeys& bricks, std::int64_t margin)
{
    std::vector<Cell> columns;
    std::optional<Cell> last;
    for (const Cell& brick : bricks) {
        if (const Cell middle = column_of(brick); !last || !same_cell(*last, middle)) {
            BrickRange{middle, middle}.widened(margin).for_each_column(
                [&](const Cell& column) { columns.push_back(column); });
            last = middle;
        }
    }
    return BrickKeys(std::move(columns));
}

BrickKeys sites_in(const BrickMap& map, std::span<const BrickRange> ranges,
                   const Influence& influence, FunctionRef<bool(const BrickEntry&)> counts)
{
    std::set<Cell, ColumnOrder> seen;
    std::vector<Cell> columns;
    const auto add = [&](const BrickEntry& entry) {
        if (counts(entry) && seen.insert(column_of(entry.key)).second) {
            columns.push_back(column_of(entry.key));
        }
    };
    for (const BrickRange& range : ranges) {
        map.for_each_in(range.columns(), add);
    }
    std::vector<Cell> bricks;
    while (!columns.empty()) {
        const BrickRange column{columns.back(), columns.back()};
        columns.pop_back();
        append_bricks_in(map, column, bricks);
        map.for_each_in(column.widened(influence.columns).columns(), add);
    }
    return BrickKeys(std::move(bricks));
}

std::vector<Cell> tiles_with_rooms(const Traversal& geometry, const Lattice& lattice,
                                   const BrickRange& tiles)
{
    CoverFinder cover(geometry, lattice);
    std::vector<Cell> found;
    const auto wanted = [&](const BrickRange& part) {
        if (found.size() > max_covered_tiles) {
            throw StoreError("rooms: with a cell_size of " + millimetres_of(lattice) +
                             ", too much of this world is covered for all its rooms to be made; "
                             "raise cell_size");
        }
        return cover.may_hold_a_room(reach_of_columns(lattice, columns_of_tiles(part)));
    };
    bisect(tiles, wanted, found);
    return found;
}

BrickChanges plan_footprint(const StoreUpdate& update, const Lattice& lattice, const BrickMap& map,
                            std::span<const Extent> changed, double cap)
{
    const Traversal& geometry = *update.geometry;
    const auto has_a_wall = [&](const BrickRange& part) {
        bool found = false;
        visit_faces_in_columns(
            geometry, lattice, reach_of_columns(lattice, part),
            [](const Object& object) { return object.role == Role::architecture; },
            [&](const LatticeFace& /*face*/) {
                found = true;
                return Visit::stop;
            });
        return found;
    };
    const Point margin = centre(LargeAir(lattice, cap).margin());
    std::vector<Cell> columns;
    std::vector<Cell> present;
    for (const Extent& extent : changed) {
        BrickRange range = BrickRange::reaching(grown(extent, margin));
        range.first.z() = range.last.z() = 0;
        bisect(range, has_a_wall, columns);
        append_bricks_in(map, range, present);
    }
    const BrickKeys before(std::move(present));
    ColumnBricks bricks(geometry, lattice, cap);
    std::vector<Cell> wanted;
    for (const Cell& column : BrickKeys(std::move(columns))) {
        throw_if_stopped(update);
        bricks.find(column, heights_of(reach_of_columns(lattice, {column, column})), wanted);
        if (map.size() - before.size() + wanted.size() > max_bricks) {
            throw StoreError(too_many_bricks(lattice));
        }
    }
    const BrickKeys after(std::move(wanted));
    return {after.without(before), before.without(after)};
}

bool Footprint::add_sites_of(BrickKeys columns)
{
    const auto growth = [&] { return std::ssize(wanted_) - std::ssize(present_); };
    const std::ptrdiff_t limit = growth() + std::ptrdiff_t{max_bricks};
    const auto is_refused = [&](const Cell& column) { return refused_.contains(column); };
    std::vector<Cell> reached;
    while (growth() <= limit && std::ranges::none_of(columns, is_refused)) {
        std::vector<Cell> wave;
        std::ranges::copy_if(columns, std::back_inserter(wave),
                             [&](const Cell& column) { return visited_.insert(column).second; });
        if (wave.empty()) {
            return true;
        }
        std::vector<Cell> tiles;
        std::ranges::transform(columns_around(BrickKeys(wave), 1), std::back_inserter(tiles),
                               tile_of);
        survey_.add(update_, lattice_, BrickKeys(std::move(tiles)));

        std::vector<std::vector<Cell>> bricks(wave.size());
        update_.share(wave.size(), [&](std::size_t i) { bricks[i] = bricks_of(wave[i]); });
        std::vector<Cell> filled;
        for (std::size_t i = 0; i < wave.size(); ++i) {
            wanted_.insert(wanted_.end(), bricks[i].begin(), bricks[i].end());
            append_bricks_in(map_, {wave[i], wave[i]}, present_);
            if (!bricks[i].empty()) {
                reached.push_back(wave[i]);
            }
            if (!bricks[i].empty() && map_.lowest_in(wave[i]) == nullptr) {
                filled.push_back(wave[i]);
            }
        }
        std::vector<Cell> next;
        std::ranges::copy_if(columns_around(BrickKeys(std::move(filled)), influence_.columns),
                             std::back_inserter(next),
                             [&](const Cell& column) { return map_.lowest_in(column) == nullptr; });
        columns = BrickKeys(std::move(next));
    }
    refuse(BrickKeys(std::move(reached)));
    return false;
}

/// Refuses these columns, and with them the map's sites that they have joined.
void Footprint::refuse(const BrickKeys& columns)
{
    std::vector<BrickRange> around;
    for (const Cell& column : columns) {
        around.push_back(BrickRange{column, column}.widened(influence_.columns));
    }
    const BrickKeys joined =
        sites_in(map_, around, influence_, [](const BrickEntry& /*entry*/) { return true; });
    present_.insert(present_.end(), joined.begin(), joined.end());
    refused_ = refused_.with(columns).with(columns_around(joined, 0));
    std::erase_if(wanted_, [&](const Cell& key) { return refused_.contains(column_of(key)); });
}

std::vector<BrickRange> Footprint::follow(std::span<const Extent> changed)
{
    std::vector<BrickRange> stale;
    for (const Extent& extent : changed) {
        stale.push_back(influence_.of(extent));
    }
    for (const Cell& column : survey_.follow(update_, lattice_, changed)) {
        stale.push_back(BrickRange{column, column}.widened(1).columns());
    }
    std::vector<Cell> columns;
    for (const BrickRange& range : stale) {
        std::vector<Cell> near;
        append_bricks_in(map_, range.widened(influence_.columns), near);
        std::ranges::copy_if(columns_around(BrickKeys(std::move(near)), influence_.columns),
                             std::back_inserter(columns),
                             [&](const Cell& column) { return range.holds(column); });
    }
    // An edit among the refused sites may have made them smaller.
    const auto is_stale = [&](const Cell& column) {
        return std::ranges::any_of(stale, [&](const auto& range) { return range.holds(column); });
    };
    if (std::ranges::any_of(refused_, is_stale)) {
        refused_ = {};
    }
    // New columns are flooded one by one, so that a site which is too large takes no other with it.
    const auto fresh = std::ranges::partition(
        columns, [&](const Cell& column) { return map_.lowest_in(column) != nullptr; });
    add_sites_of(BrickKeys({columns.begin(), fresh.begin()}));
    for (const Cell& column : fresh) {
        add_sites_of(BrickKeys({column}));
    }
    return stale;
}

BrickChanges Footprint::changes() const
{
    const BrickKeys after(wanted_);
    const BrickKeys before(present_);
    return {after.without(before), before.without(after)};
}

std::vector<Cell> Footprint::bricks_of(const Cell& column) const
{
    throw_if_stopped(update_);
    const auto heights_in = [&](const Cell& each) {
        return survey_.find(each).value_or(Heights());
    };
    Heights heights;
    BrickRange{column, column}.widened(1).for_each_column(
        [&](const Cell& each) { heights.extend(heights_in(each)); });
    if (heights.isEmpty()) {
        return {};
    }
    const Traversal& geometry = *update_.geometry;
    Extent reach = reach_of_columns(lattice_, {column, column});
    heights = with_attached_faces(geometry, lattice_, reach, heights);
    reach.min().y() = heights.min()[0];
    reach.max().y() = heights.max()[0];
    std::vector<Cell> keys;
    if (!heights_in(column).isEmpty() ||
        CoverFinder(geometry, lattice_).find(reach) != Cover::none) {
        ColumnBricks(geometry, lattice_, influence_.cap).find(column, heights, keys);
    }
    return keys;
}

} // namespace atrium::rooms
