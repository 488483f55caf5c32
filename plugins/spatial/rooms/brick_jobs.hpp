#pragma once

#include <algorithm>

#include <atrium/error.hpp>

#include "rooms.hpp"

namespace atrium::rooms {

/// Works out one record for each of some bricks, on all threads. `make_finder` gives something that
/// may own scratch space, and whose `find` takes an entry. Throws if the update is stopped.
template <class MakeFinder>
[[nodiscard]] auto compute_per_brick(const StoreUpdate& update, const BrickMap& map,
                                     const BrickKeys& keys, const MakeFinder& make_finder)
{
    using Record = decltype(make_finder().find(std::declval<BrickEntry>()));
    std::vector<std::shared_ptr<const Record>> records(keys.size());
    const std::size_t batch = std::clamp<std::size_t>(keys.size() / 8, 1, 32);
    update.share((keys.size() + batch - 1) / batch, [&](std::size_t job) {
        auto finder = make_finder();
        for (std::size_t i = job * batch; i < std::min((job + 1) * batch, keys.size()); ++i) {
            if (update.stop.stop_requested()) {
                throw Error("rooms: stopped");
            }
            records[i] = std::make_shared<const Record>(finder.find(*map.find(keys[i])));
        }
    });
    return records;
}

/// The same, straight into the entries.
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

/// The bricks that feel any of `extents`, once those are `margin` larger.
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
