#include <atrium/internal/snapshot_feed.hpp>

namespace atrium {

Snapshot SnapshotFeed::acquire() const
{
    ATRIUM_ASSERT(latest_.load() != nullptr);
    std::atomic<int>& count = reader_counts_[active_count_.load()];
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
    const std::size_t idle_side = 1 - active_count_.load();
    std::bitset<2> empty;
    for (std::size_t side = 0; side < 2; ++side) {
        empty[side] = reader_counts_[side].load() == 0;
    }
    if (empty[idle_side]) {
        active_count_.store(idle_side);
    }
    for (RetiredPublication& old : retired_) {
        old.seen_zero |= empty;
    }
    std::erase_if(retired_, [](const RetiredPublication& old) {
        return old.seen_zero.all() && old.publication.use_count() == 1;
    });
}

} // namespace atrium
