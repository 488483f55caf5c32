#pragma once

#include <optional>

#include "partition.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// Keeps the rooms current. An edit redoes the bricks that feel it, and joins all bricks anew.
class RoomStore final : public Store {
public:
    explicit RoomStore(float cell_size) : lattice_{cell_size} {}

    [[nodiscard]] bool depends_on(const Object& object) const override;
    [[nodiscard]] std::shared_ptr<const Version> update(const StoreUpdate& update) override;

private:
    [[nodiscard]] std::vector<BrickRange> stale_ranges(const Traversal& geometry,
                                                       std::span<const Box> changed) const;
    /// Nothing if it was stopped.
    [[nodiscard]] std::optional<BrickMap> renew_bricks(const Traversal& geometry,
                                                       std::span<const BrickRange> stale,
                                                       const std::stop_token& stop) const;
    void name_regions(Rooms& rooms, const Partition& parts);

    Lattice lattice_;
    /// Null before the first update.
    std::shared_ptr<const Rooms> latest_;
    RegionId last_id_ = outside_id;
};

} // namespace atrium::rooms
