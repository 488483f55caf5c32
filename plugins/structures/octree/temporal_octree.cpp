#include "temporal_octree.hpp"

namespace atrium::octree {

void TemporalOctree::prepare(std::span<const Change> changes, float dt)
{
    dt_ = dt;
    now_ += dt;
    for (const Change& change : changes) {
        if (change.after != nullptr) {
            const std::uint32_t slot = change.after->id.slot;
            movers_.resize(std::max<std::size_t>(movers_.size(), slot + 1));
            movers_[slot].top_speed = change.after->top_speed;
        }
    }
}

void TemporalOctree::insert(std::uint32_t slot, const Box& bounds)
{
    movers_[slot] = {bounds, bounds, movers_[slot].top_speed};
    tree_.insert(slot, bounds);
}

void TemporalOctree::move(std::uint32_t slot, const Box& bounds)
{
    Mover& mover = movers_[slot];
    mover.bounds = bounds;
    mover.has_moved = true;
    if (mover.expiry == infinity || !mover.filed.contains(bounds)) {
        file_again(slot, true);
    }
}

void TemporalOctree::remove(std::uint32_t slot)
{
    movers_[slot].expiry = infinity;
    tree_.remove(slot);
}

TemporalOctree::View TemporalOctree::publish()
{
    while (!expiries_.empty() && expiries_.top().first < now_) {
        const auto [time, slot] = expiries_.top();
        expiries_.pop();
        if (movers_[slot].expiry == time) {
            file_again(slot, movers_[slot].has_moved);
        }
    }
    // Builds that pass no time, or broken promises, would otherwise fill the queue with stale ones.
    if (expiries_.size() > 2 * movers_.size()) {
        expiries_ = {};
        for (std::uint32_t slot = 0; slot < movers_.size(); ++slot) {
            if (movers_[slot].expiry != infinity) {
                expiries_.emplace(movers_[slot].expiry, slot);
            }
        }
    }
    return {tree_.publish(), reinsertions_, changes_of_cell_};
}

std::size_t TemporalOctree::bytes() const
{
    return tree_.bytes() + movers_.capacity() * sizeof(Mover) + expiries_.size() * sizeof(Expiry);
}

void TemporalOctree::file_again(std::uint32_t slot, bool expects_motion)
{
    Mover& mover = movers_[slot];
    mover.has_moved = false;
    mover.filed = mover.bounds;
    mover.expiry = infinity;
    // A larger volume would cost queries more than it saves, so a fast object does without.
    const float reach = mover.bounds.sizes().maxCoeff() / 2;
    if (expects_motion && mover.top_speed > 0 && 2 * mover.top_speed * dt_ < reach) {
        mover.filed = toolkit::grown(mover.bounds, Vec3::Constant(reach));
        mover.expiry = now_ + static_cast<double>(reach) / mover.top_speed;
        expiries_.emplace(mover.expiry, slot);
    }
    ++reinsertions_;
    changes_of_cell_ += tree_.move(slot, mover.filed) ? 1 : 0;
}

} // namespace atrium::octree
