#include "block_pool.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium {
namespace {

/// In blocks: how far ahead reclaim() prefetches, to hide a cache miss behind a few destructors.
constexpr std::size_t reclaim_lookahead = 8;

} // namespace

class BlockPool::EpochPin {
public:
    EpochPin(std::shared_ptr<BlockPool> pool, std::list<PinnedEpoch>::iterator epoch)
        : pool_(std::move(pool)), epoch_(epoch)
    {
    }
    EpochPin(const EpochPin&) = delete;
    EpochPin& operator=(const EpochPin&) = delete;

    ~EpochPin()
    {
        const std::scoped_lock lock(pool_->mutex_);
        std::list<Batch> retired = std::move(epoch_->retired);
        pool_->reclaim(std::move(retired), pool_->epochs_.erase(epoch_));
    }

private:
    std::shared_ptr<BlockPool> pool_;
    std::list<PinnedEpoch>::iterator epoch_;
};

BlockPool::~BlockPool()
{
    for (const auto& slab : slabs_) {
        for (Block& block : *slab) {
            if (!block.state.is_free()) {
                destroy(block);
            }
        }
    }
}

ATRIUM_NOINLINE void BlockPool::retire_unseen(Block& block) noexcept
{
    if (Block* const earlier = std::exchange(unseen_, &block)) {
        destroy(*earlier);
        earlier->push_onto(free_);
        ++free_count_;
    }
}

std::shared_ptr<const void> BlockPool::freeze()
{
    if (unseen_ != nullptr) {
        retired_.push_back({unseen_, epoch_});
        unseen_ = nullptr;
    }
    // Everything that can throw comes before the epoch ends.
    std::list<Batch> batches(1, retired_);
    std::list<PinnedEpoch> added{{epoch_}};
    auto pin = std::make_shared<const EpochPin>(shared_from_this(), added.begin());
    retired_.clear();
    ++epoch_;
    const std::scoped_lock lock(mutex_);
    ATRIUM_ASSERT(epochs_.empty() || epochs_.back().number < added.front().number);
    epochs_.splice(epochs_.end(), added);
    reclaim(std::move(batches), std::prev(epochs_.end()));
    return pin;
}

void BlockPool::trim() noexcept
{
    const std::scoped_lock lock(mutex_);
    const std::size_t in_use = slabs_.size() * blocks_per_slab - free_count_ - reclaimed_count_;
    if (!blocks_in_use_.should_trim(in_use)) {
        return;
    }
    std::erase_if(slabs_, [](const auto& slab) {
        return std::ranges::all_of(*slab, [](const Block& block) { return block.state.is_free(); });
    });
    free_ = reclaimed_ = nullptr;
    free_count_ = reclaimed_count_ = 0;
    for (const auto& slab : slabs_) {
        add_to_free_list(*slab);
    }
    ATRIUM_ASSERT(in_use + free_count_ == slabs_.size() * blocks_per_slab);
    slabs_.shrink_to_fit();
    retired_.shrink_to_fit();
}

ATRIUM_NOINLINE void BlockPool::refill()
{
    ATRIUM_ASSERT(free_count_ == 0);
    {
        const std::scoped_lock lock(mutex_);
        free_ = std::exchange(reclaimed_, nullptr);
        free_count_ = std::exchange(reclaimed_count_, 0);
    }
    if (free_ == nullptr) {
        add_to_free_list(*slabs_.emplace_back(std::make_unique<Slab>()));
        blocks_in_use_.note(slabs_.size() * blocks_per_slab);
    }
}

/// Poisons a free block's bytes after its link, so that AddressSanitizer still catches a pointer to
/// an object that has gone.
void BlockPool::set_usable([[maybe_unused]] Block& block, [[maybe_unused]] bool usable)
{
#ifdef __SANITIZE_ADDRESS__
    (usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(
        &block.bytes[sizeof(void*)], sizeof(Object) - sizeof(void*));
#endif
}

void BlockPool::add_to_free_list(Slab& slab) noexcept
{
    for (std::size_t i = slab.size(); i-- > 0;) {
        if (slab[i].state.is_free()) {
            slab[i].push_onto(free_);
            ++free_count_;
        }
    }
}

ATRIUM_FLATTEN void BlockPool::reclaim(std::list<Batch> batches,
                                       std::list<PinnedEpoch>::iterator later) noexcept
{
    PinnedEpoch* const earlier = later != epochs_.begin() ? &*std::prev(later) : nullptr;
    const auto is_unseen = [&](const RetiredBlock& retired) {
        return earlier == nullptr || retired.epoch > earlier->number;
    };
    Block* freed = reclaimed_;
    for (Batch& batch : batches) {
        // The free list is a stack, so going backward has them reused in the order of retirement.
        auto kept = batch.end();
        for (std::size_t i = batch.size(); i-- > 0;) {
            // Freeing a block touches only its state, its name and its mesh, which come first.
            if (i >= reclaim_lookahead && is_unseen(batch[i - reclaim_lookahead])) {
                platform::prefetch(batch[i - reclaim_lookahead].block);
            }
            if (is_unseen(batch[i])) {
                destroy(*batch[i].block);
                batch[i].block->push_onto(freed);
            } else {
                *--kept = batch[i];
            }
        }
        reclaimed_count_ += kept - batch.begin();
        batch.erase(batch.begin(), kept);
        // A snapshot that is kept for long must not hold room for all that came and went.
        if (batch.size() < batch.capacity() / 2) {
            batch.shrink_to_fit();
        }
    }
    reclaimed_ = freed;
    if (earlier != nullptr) {
        batches.remove_if([](const Batch& batch) { return batch.empty(); });
        earlier->retired.splice(earlier->retired.end(), batches);
    }
}

void BlockPool::destroy(Block& block) noexcept
{
    ATRIUM_ASSERT(!block.state.is_free());
    if (block.state.is_owner()) {
        std::launder(reinterpret_cast<Object*>(block.bytes.data()))->~Object();
    }
    block.state = {};
    set_usable(block, false);
}

} // namespace atrium
