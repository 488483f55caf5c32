#pragma once

#include "cell_update.hpp"
#include "recent_use.hpp"
#include "segment/room_ids.hpp"

namespace atrium::rooms {

/// The settings that docs/rooms.md describes. Lengths are in metres.
struct RoomSettings {
    float cell_size;
    std::optional<float> plan_height;
    float max_opening_width;
    float max_wall_thickness;
    /// The most that the bricks' records may take.
    std::size_t max_bytes;
};

/// Changes a copy of some rooms, by the steps that room_store.cpp lists. Whenever they outgrow
/// their memory, it evicts the sites that are farthest from its work. If a method throws, the
/// builder is of no further use, and the original is as it was.
class RoomBuilder {
public:
    using Share = decltype(StoreUpdate::share);

    /// `metric`, `in_use`, `share` and `new_id` must outlive it.
    RoomBuilder(const RoomSettings& settings, const DistanceMetric& metric, const RecentUse& in_use,
                std::shared_ptr<const Rooms> start, Share share, std::stop_token stop,
                IdSource new_id);

    [[nodiscard]] const std::shared_ptr<const Rooms>& rooms() const { return rooms_; }
    /// Returns the rooms that have come and gone since the last call.
    [[nodiscard]] std::vector<RoomChange> take_changes() { return std::exchange(changes_, {}); }

    /// Makes the sites that have enclosed air in these columns and have never been made. It stops
    /// and returns false at one that is too large.
    [[nodiscard]] bool add_sites(const BrickKeys& columns);
    /// Brings back the site that has bricks in this column, if it has been evicted.
    void restore_site(const Cell& column);
    /// In cells: how far from an edit there are bricks that it can change directly.
    [[nodiscard]] double edit_margin() const
    {
        return influence_.margin() + static_cast<double>((influence_.columns + 1) * brick_side);
    }
    void set_complete(bool is_complete);

    /// Moves to a newer snapshot, and updates the sites that have been made. Returns the columns in
    /// which any site may have changed.
    std::vector<BrickRange> follow(std::shared_ptr<const Traversal> geometry,
                                   std::span<const Box> changed);

private:
    [[nodiscard]] StoreUpdate update_for(const Rooms& rooms) const;
    /// Brings back the evicted sites that reach into these ranges. Returns whether there were any.
    bool restore_sites(std::span<const BrickRange> ranges);
    void evict_far_from(const Cell& focus);
    /// Runs steps 2 to 8 on `after`, which is a copy of `rooms_`, and then puts it in that place.
    /// With `all_walls`, every wall that has not been evicted is probed again.
    void finish(const BrickChanges& bricks, std::span<const Extent> changed,
                std::shared_ptr<Rooms> after, bool all_walls = false);

    RoomSettings settings_;
    const RecentUse& in_use_;
    std::shared_ptr<const Rooms> rooms_;
    Share share_;
    std::stop_token stop_;
    IdSource new_id_;
    const DistanceMetric& metric_;
    Influence influence_;
    std::vector<RoomChange> changes_;
};

} // namespace atrium::rooms
