#pragma once

#include <mutex>

#include "plan.hpp"

namespace atrium::irndorfer {

/// Keeps a RoomPlan current. plan_store.cpp describes the method and the threads.
class PlanStore final : public Store {
public:
    explicit PlanStore(const PlanSettings& settings) : settings_(settings) {}

    [[nodiscard]] bool depends_on(const Object& object) const override;
    [[nodiscard]] std::shared_ptr<const Version> update(const StoreUpdate& update) override;
    void announce(World& world, const Version& visible) override;

private:
    struct ObjectSection {
        /// A copy, so that the store keeps no snapshot, and no mesh but those of its own walls.
        Object object;
        std::shared_ptr<const std::vector<ConvexWall>> walls;
    };
    /// The key is Object::order, so the oldest object's walls come first.
    using Sections = std::map<std::uint64_t, ObjectSection>;

    /// Returns the sections of all the objects that matter. Walls that have not changed are shared
    /// with `sections_`.
    [[nodiscard]] Sections cut(const Frame& frame) const;
    /// Algorithm 4.13: returns the bounds of the walls that were added or removed.
    [[nodiscard]] Extent outer_bounds(const Sections& next) const;
    /// Gives the plan's regions their ids, and returns how its rooms differ from the latest plan's.
    std::vector<RoomChange> assign_ids(RoomPlan& plan);

    PlanSettings settings_;
    Sections sections_;
    std::shared_ptr<const RoomPlan> latest_;
    RegionId last_id_ = outside_id;

    std::mutex unannounced_mutex_;
    /// The changes that the worker has made and the writer has not yet announced, by
    /// RoomPlan::number. Every build drains them.
    std::map<std::uint64_t, std::vector<RoomChange>> unannounced_;
};

} // namespace atrium::irndorfer
