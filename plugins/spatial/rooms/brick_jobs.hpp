#pragma once

// Runs one step of the method over a set of bricks, in parallel. While the jobs run they only read
// the map. Their caller writes their results into it afterwards, so no lock is needed and the
// results do not depend on the number of threads.

#include <algorithm>

#include <atrium/error.hpp>

#include "rooms.hpp"

namespace atrium::rooms {

inline void throw_if_stopped(const StoreUpdate& update)
{
    if (update.stop.stop_requested()) {
        throw Error("rooms: stopped");
    }
}

/// Computes one record for each of `keys`, on the world's threads. Each job calls `make_finder`
/// once, for an object that may own scratch space, and then calls its `find(entry)` for each brick.
/// Throws if the update is stopped.
template <class MakeFinder>
[[nodiscard]] auto compute_per_brick(const StoreUpdate& update, const BrickMap& map,
                                     const BrickKeys& keys, const MakeFinder& make_finder)
{
    using Record = decltype(make_finder().find(std::declval<BrickEntry>()));
    std::vector<std::shared_ptr<const Record>> records(keys.size());
    // Enough jobs to keep several threads busy, and enough bricks in each to pay for its finder.
    constexpr std::size_t wanted_jobs = 8;
    constexpr std::size_t max_bricks_per_job = 32;
    const auto batch = std::clamp<std::size_t>(keys.size() / wanted_jobs, 1, max_bricks_per_job);
    update.share((keys.size() + batch - 1) / batch, [&](std::size_t job) {
        auto finder = make_finder();
        for (std::size_t i = job * batch; i < std::min((job + 1) * batch, keys.size()); ++i) {
            throw_if_stopped(update);
            records[i] = std::make_shared<const Record>(finder.find(*map.find(keys[i])));
        }
    });
    return records;
}

/// Like compute_per_brick, but stores each result in the `record` member of its brick's entry.
template <class Record, class MakeFinder>
void recompute_records(const StoreUpdate& update, BrickMap& map, const BrickKeys& keys,
                       std::shared_ptr<const Record> BrickEntry::*record,
                       const MakeFinder& make_finder)
{
    auto records = compute_per_brick(update, map, keys, make_finder);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        map.edit(keys[i]).*record = std::move(records[i]);
    }
}

/// Returns the bricks whose reach touches any of `extents`, once those have grown by `margin`
/// cells.
[[nodiscard]] inline BrickKeys bricks_near(const Rooms& rooms, std::span<const Extent> extents,
                                           const Point& margin)
{
    std::vector<Cell> keys;
    for (const Extent& extent : extents) {
        rooms.map.for_each_in(BrickRange::reaching(grown(extent, margin)),
                              [&](const BrickEntry& entry) { keys.push_back(entry.key); });
    }
    return BrickKeys(std::move(keys));
}

} // namespace atrium::rooms
