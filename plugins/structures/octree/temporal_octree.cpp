#include "temporal_octree.hpp"

namespace atrium::octree {

void TemporalOctree::prepare(std::span<const Change> changes, float dt)
{
    dt_ = dt;
    now_ += dt;
    for (const Change& change : changes) {
        if (change.after != nullptr) {
            const std::uint32_t slot = change.after->id.slot;
            objects_.resize(std::max<std::size_t>(objects_.size(), slot + 1));
            objects_[slot].top_speed = change.after->top_speed;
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
    objects_[slot].expiry = infinity;
    tree_.remove(slot);
}

TemporalOctree::View TemporalOctree::publish()
{
    while (!expiries_.empty() && expiries_.top().first < now_) {
        const auto [time, slot] = expiries_.top();
        expiries_.pop();
        if (objects_[slot].expiry == time) {
            reinsert(slot, objects_[slot].has_moved);
        }
    }
    // Builds that pass no time, or broken promises, would otherwise fill the queue with stale ones.
    if (expiries_.size() > 2 * objects_.size()) {
        expiries_ = {};
        for (std::uint32_t slot = 0; slot < objects_.size(); ++slot) {
            if (objects_[slot].expiry != infinity) {
                expiries_.emplace(objects_[slot].expiry, slot);
            }
        }
    }
    return {tree_.publish(), reinsertions_, changes_of_cell_};
}

std::size_t TemporalOctree::bytes() const
{
    return tree_.bytes() + objects_.capacity() * sizeof(TrackedObject) +
           expiries_.size() * sizeof(Expiry);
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
        expiries_.emplace(object.expiry, slot);
    }
    ++reinsertions_;
    changes_of_cell_ += tree_.move(slot, object.volume) ? 1 : 0;
}

} // namespace atrium::octree
