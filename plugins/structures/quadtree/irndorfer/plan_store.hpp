#pragma once

#include <mutex>

#include "plan.hpp"

namespace atrium::irndorfer {

/// Keeps a Plan current.
class PlanStore final : public Store {
public:
    explicit PlanStore(const PlanSettings& settings) : settings_(settings) {}

    [[nodiscard]] bool depends_on(const Object& object) const override;
    [[nodiscard]] std::shared_ptr<const Version> update(const StoreUpdate& update) override;
    void announce(World& world, const Version& visible) override;

private:
    struct ObjectSection {
        /// Its address changes with each edit.
        const Object* object;
        std::shared_ptr<const std::vector<ConvexWall>> walls;
    };
    /// By Object::order.
    using Sections = std::map<std::uint64_t, ObjectSection>;

    [[nodiscard]] Sections cut(const Frame& frame) const;
    /// Algorithm 4.13: the bounds of the walls that have come or gone.
    [[nodiscard]] Extent outer_bounds(const Sections& next) const;
    /// Returns how its rooms differ from the latest plan's.
    std::vector<RoomChange> assign_ids(RoomPlan& plan);

    PlanSettings settings_;
    /// Keeps the objects of `sections_` alive.
    std::shared_ptr<const Traversal> geometry_;
    Sections sections_;
    std::shared_ptr<const RoomPlan> latest_;
    RegionId last_id_ = outside_id;

    std::mutex unannounced_mutex_;
    /// By Plan::number.
    std::map<std::uint64_t, std::vector<RoomChange>> unannounced_;
};

} // namespace atrium::irndorfer
