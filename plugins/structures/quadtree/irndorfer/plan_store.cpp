// Finds rooms and apertures on a floor plan by chapter 4 of Stefan Irndorfer's thesis, "Geometry
// Middleware for Audio Engines in Games with Dynamic Worlds" (Hagenberg, 2014). Comments in this
// folder give the thesis's numbers for its algorithms, and docs/methods/irndorfer.md lists where
// they differ. Start reading here.
//
// The method is connected-component labelling of a region quadtree. Unlike the default method, it
// does not find doorways: only a door or an `air` object divides two rooms.
//
// 1. section.cpp cuts the architecture at plan_height into convex walls.
// 2. leaf_tree.cpp divides the plan until each leaf is wall or room, as classifier.cpp decides.
// 3. labelling.cpp joins neighbouring room leaves into regions.
// 4. succession.cpp passes the old rooms' ids on to the new regions.
// 5. apertures.cpp walks through the wall leaves around each region, to the region behind.
//
// After an edit, only the changed objects are cut again, and only the smallest subtree around their
// walls is classified again. Steps 3 to 5 are redone in full. Apart from the ids, the result equals
// a fresh build.
//
// update() runs on the store's worker thread. The writer's thread calls depends_on() and
// announce(). Queries read an immutable RoomPlan on any thread (queries.cpp).

#include "plan_store.hpp"

#include <atrium/world.hpp>

#include "section.hpp"
#include "succession.hpp"

namespace atrium::irndorfer {
namespace {

/// Whether two states of an object agree in all that walls_of() reads.
bool leave_same_walls(const Object& a, const Object& b)
{
    return a.mesh.identity() == b.mesh.identity() && a.linear == b.linear &&
           a.position == b.position && a.material == b.material && a.solid == b.solid;
}

} // namespace

bool PlanStore::depends_on(const Object& object) const
{
    return object.role == Role::architecture && object.bounds.min().y() <= settings_.plan_height &&
           object.bounds.max().y() > settings_.plan_height;
}

std::shared_ptr<const Store::Version> PlanStore::update(const StoreUpdate& update)
{
    Sections sections = cut(update.geometry->frame());
    const Extent changed = outer_bounds(sections);
    if (latest_ && update.changed.empty() && changed.isEmpty()) {
        sections_ = std::move(sections);
        return latest_;
    }
    WallList walls;
    std::size_t wall_bytes = 0;
    for (const auto& [order, section] : sections) {
        for (const ConvexWall& wall : *section.walls) {
            walls.push_back(&wall);
            wall_bytes += sizeof(ConvexWall) + std::span(wall.sides).size_bytes();
        }
    }
    // A door that is shut in an opening of `air` must not be hidden by it.
    std::ranges::stable_partition(
        walls, [](const ConvexWall* wall) { return wall->material != air_material; });

    const Classifier classifier{settings_.method, settings_.epsilon, update.stop};
    const auto plan = std::make_shared<RoomPlan>(
        latest_ ? LeafTree(walls, classifier, latest_->tree, changed) : LeafTree(walls, classifier),
        settings_);
    if (update.stop.stop_requested()) {
        return nullptr;
    }
    plan->number = latest_ ? latest_->number + 1 : 0;
    plan->wall_bytes = wall_bytes;
    std::vector<RoomChange> changes = assign_ids(*plan);
    plan->apertures = Apertures(plan->tree, plan->labelling, settings_);

    if (!changes.empty()) {
        const std::scoped_lock lock(unannounced_mutex_);
        unannounced_[plan->number] = std::move(changes);
    }
    sections_ = std::move(sections);
    latest_ = plan;
    return plan;
}

void PlanStore::announce(World& world, const Version& visible)
{
    std::vector<RoomChange> changes;
    {
        const std::scoped_lock lock(unannounced_mutex_);
        while (!unannounced_.empty() &&
               unannounced_.begin()->first <= static_cast<const RoomPlan&>(visible).number) {
            std::ranges::copy(unannounced_.begin()->second, std::back_inserter(changes));
            unannounced_.erase(unannounced_.begin());
        }
    }
    if (!changes.empty()) {
        world.send(RoomsChanged{changes});
    }
}

PlanStore::Sections PlanStore::cut(const Frame& frame) const
{
    Sections sections;
    frame.for_each_object([&](const Object& object) {
        if (!depends_on(object)) {
            return;
        }
        const auto known = sections_.find(object.order);
        const bool is_known = known != sections_.end();
        auto walls = is_known ? known->second.walls : nullptr;
        if (!is_known || !leave_same_walls(known->second.object, object)) {
            std::vector<ConvexWall> fresh = walls_of(object, settings_);
            if (!is_known || fresh != *walls) {
                walls = std::make_shared<const std::vector<ConvexWall>>(std::move(fresh));
            }
        }
        sections.emplace(object.order, ObjectSection{object, std::move(walls)});
    });
    return sections;
}

Extent PlanStore::outer_bounds(const Sections& next) const
{
    Extent bounds;
    for (const auto& [these, those] :
         {std::pair(&sections_, &next), std::pair(&next, &sections_)}) {
        for (const auto& [order, section] : *these) {
            const auto counterpart = those->find(order);
            if (counterpart == those->end() || counterpart->second.walls != section.walls) {
                for (const ConvexWall& wall : *section.walls) {
                    bounds.extend(wall.bounds);
                }
            }
        }
    }
    return bounds;
}

std::vector<RoomChange> PlanStore::assign_ids(RoomPlan& plan)
{
    std::optional<RegionMatching> matching;
    if (latest_) {
        matching.emplace(*latest_, plan);
    }
    std::vector<Region>& regions = plan.labelling.regions;
    for (Label label = 0; label < regions.size(); ++label) {
        RegionId id = matching ? matching->id_for(label) : no_region;
        if (label == outside_label) {
            id = outside_id;
        } else if (id == no_region) {
            id = ++last_id_;
        }
        regions[label].id = id;
        plan.labels_by_id[id] = label;
    }
    std::ranges::remove_copy_if(regions, std::back_inserter(plan.listed), is_pocket);
    std::ranges::sort(plan.listed, {}, &Region::id);
    return matching ? matching->changes() : std::vector<RoomChange>();
}

} // namespace atrium::irndorfer
