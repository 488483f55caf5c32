#pragma once

#include <mutex>

#include "rooms.hpp"
#include "segment/distance_field.hpp"

namespace atrium::rooms {

/// The settings that docs/rooms.md describes. All are in metres.
struct RoomSettings {
    float cell_size;
    std::optional<float> plan_height;
    float max_opening_width;
    float max_wall_thickness;
};

/// Keeps the rooms and their apertures current. room_store.cpp describes the method and the
/// threads.
class RoomStore final : public Store {
public:
    explicit RoomStore(const RoomSettings& settings);

    [[nodiscard]] bool depends_on(const Object& object) const override;
    [[nodiscard]] std::shared_ptr<const Version> update(const StoreUpdate& update) override;
    void announce(World& world, const Version& visible) override;

private:
    /// Returns the update's boxes in lattice space. On the first update it returns one box around
    /// all the architecture. It also moves the outside's point clear of them.
    [[nodiscard]] std::vector<Extent> changed_extents(const StoreUpdate& update,
                                                      Rooms& rooms) const;

    float max_wall_thickness_;
    /// The newest version, for the worker's thread alone. Before the first update it is empty and
    /// has no geometry.
    std::shared_ptr<const Rooms> latest_;
    DistanceMetric metric_;

    std::mutex unannounced_mutex_;
    /// The changes that the worker has made and the writer has not yet announced, each with the
    /// number of its version. Every build drains the list, so it holds only a few versions' worth.
    std::vector<std::pair<std::uint64_t, RoomChange>> unannounced_;
};

} // namespace atrium::rooms
