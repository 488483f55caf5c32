#pragma once

#include <mutex>

#include "rooms.hpp"
#include "segment/distance_field.hpp"

namespace atrium::rooms {

struct RoomSettings {
    float cell_size;
    std::optional<float> plan_height;
    float max_opening_width;
    float max_wall_thickness;
};

/// Keeps the rooms and their apertures current. A version is made from a copy of the last, so an
/// update that fails changes nothing.
class RoomStore final : public Store {
public:
    explicit RoomStore(const RoomSettings& settings);

    [[nodiscard]] bool depends_on(const Object& object) const override;
    [[nodiscard]] std::shared_ptr<const Version> update(const StoreUpdate& update) override;
    void announce(World& world, const Version& visible) override;

private:
    [[nodiscard]] std::vector<Extent> changed_extents(const StoreUpdate& update,
                                                      Rooms& rooms) const;

    float max_wall_thickness_;
    /// Empty, and without geometry, before the first update.
    std::shared_ptr<const Rooms> latest_;
    DistanceMetric metric_;

    std::mutex unannounced_mutex_;
    /// What has not been announced, with the numbers of the versions that brought it.
    std::vector<std::pair<std::uint64_t, RoomChange>> unannounced_;
};

} // namespace atrium::rooms
