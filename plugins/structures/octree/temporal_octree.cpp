// Spares the octree most moves of slow objects, with Lee and Park's temporal bounding volumes.
//
// An object that has a top speed is stored under a larger box, its volume, which it cannot leave
// before a known time. Until then its moves cost the tree nothing. A priority queue says when each
// volume expires. An object that breaks its promise and leaves early is reinserted at once, so a
// volume always contains its object.

#include "temporal_octree.hpp"

#include <algorithm>
#include <functional>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/detail/instances.hpp>

namespace atrium::octree {

void TemporalOctree::prepare(std::span<const Change> changes, float dt)
{
    dt_ = dt;
    now_ += dt;
    for (const Change& change : changes) {
        if (toolkit::in_structure(change.after)) {
            objects_.insert(toolkit::slot_of(change)).top_speed = change.after->top_speed;
        } else {
            objects_.erase(toolkit::slot_of(change));
        }
    }
}

void TemporalOctree::insert(std::uint32_t slot, const Box& bounds)
{
    objects_[slot] = {bounds, bounds, objects_[slot].top_speed};
    tree_.insert(slot, bounds);
}

void TemporalOctree::move(std::uint32_t slot, const Box& bounds)
{
    TrackedObject& object = objects_[slot];
    object.bounds = bounds;
    object.has_moved = true;
    if (object.expiry == infinity || !object.volume.contains(bounds)) {
        reinsert(slot, true);
    }
}

void TemporalOctree::remove(std::uint32_t slot)
{
    tree_.remove(slot);
}

TemporalOctree::View TemporalOctree::publish()
{
    while (!expiries_.empty() && expiries_.front().first < now_) {
        const auto [time, slot] = expiries_.front();
        std::ranges::pop_heap(expiries_, std::greater<>());
        expiries_.pop_back();
        if (objects_.contains(slot) && objects_[slot].expiry == time) {
            reinsert(slot, objects_[slot].has_moved);
        }
    }
    // Removals, broken promises and builds that pass no time all leave stale entries in the heap.
    if (expiries_.capacity() > 4 * objects_.count() + 64) {
        expiries_ = std::vector<Expiry>();
        objects_.for_each([&](std::uint32_t slot, const TrackedObject& object) {
            if (object.expiry != infinity) {
                expiries_.emplace_back(object.expiry, slot);
            }
        });
        std::ranges::make_heap(expiries_, std::greater<>());
    }
    return {tree_.publish(), reinsertions_, changes_of_cell_};
}

std::size_t TemporalOctree::bytes() const
{
    return tree_.bytes() + objects_.bytes() + expiries_.capacity() * sizeof(Expiry);
}

void TemporalOctree::check_invariants() const
{
    tree_.check_invariants();
    objects_.for_each([&](std::uint32_t /*slot*/, const TrackedObject& object) {
        ATRIUM_ASSERT(object.volume.contains(object.bounds) && object.expiry >= now_);
    });
    ATRIUM_ASSERT(std::ranges::is_heap(expiries_, std::greater<>()));
}

void TemporalOctree::reinsert(std::uint32_t slot, bool expects_motion)
{
    TrackedObject& object = objects_[slot];
    object.has_moved = false;
    object.volume = object.bounds;
    object.expiry = infinity;
    // A larger volume would cost queries more than it saves, so a fast object does without.
    const float reach = object.bounds.sizes().maxCoeff() / 2;
    if (expects_motion && object.top_speed > 0 && 2 * object.top_speed * dt_ < reach) {
        object.volume = toolkit::grown(object.bounds, Vec3::Constant(reach));
        object.expiry = now_ + static_cast<double>(reach) / object.top_speed;
        expiries_.emplace_back(object.expiry, slot);
        std::ranges::push_heap(expiries_, std::greater<>());
    }
    ++reinsertions_;
    changes_of_cell_ += tree_.move(slot, object.volume) ? 1 : 0;
}

} // namespace atrium::octree
