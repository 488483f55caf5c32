#include <atrium/internal/snapshot_feed.hpp>

namespace atrium {

Snapshot SnapshotFeed::acquire() const
{
    std::atomic<int>& count = arriving_[side_.load()];
    ++count;
    Snapshot snapshot(latest_.load()->shared_from_this());
    --count;
    return snapshot;
}

void SnapshotFeed::publish(std::shared_ptr<const Publication> publication)
{
    if (current_) {
        retired_.push_back({current_, {}});
    }
    current_ = std::move(publication);
    latest_.store(current_.get());
}

void SnapshotFeed::collect()
{
    const std::size_t idle_side = 1 - side_.load();
    std::bitset<2> empty;
    for (std::size_t side = 0; side < 2; ++side) {
        empty[side] = arriving_[side].load() == 0;
    }
    if (empty[idle_side]) {
        side_.store(idle_side);
    }
    for (Retired& old : retired_) {
        old.seen_empty |= empty;
    }
    std::erase_if(retired_, [](const Retired& old) {
        return old.seen_empty.all() && old.publication.use_count() == 1;
    });
}

} // namespace atrium
