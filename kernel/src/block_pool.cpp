#include "block_pool.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium {
namespace {

/// That is about 8 kB. Larger slabs mean fewer allocations, but one surviving object holds more.
constexpr std::size_t blocks_per_slab = 32;
/// In blocks: how far ahead reclaim() prefetches, to hide a cache miss behind a few destructors.
constexpr std::size_t reclaim_lookahead = 8;

/// Poisons free blocks, so that AddressSanitizer still catches a pointer to an object that has
/// gone.
void set_usable([[maybe_unused]] void* start, [[maybe_unused]] bool usable)
{
#ifdef __SANITIZE_ADDRESS__
    (usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(start, sizeof(Object));
#endif
}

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
    for (const RetiredBlock& retired : retired_) {
        destroy(*retired.block);
    }
    for (Block* list : {abandoned_, unseen_}) {
        for (; list != nullptr; list = list->next) {
            destroy(*list);
        }
    }
    ATRIUM_ASSERT(std::ranges::all_of(slabs_, is_all_free));
}

void BlockPool::retire(const void* item)
{
    Block& block = block_of(item);
    ATRIUM_ASSERT(!block.is_free && &block != unseen_);
    if (block.epoch != epoch_) {
        retired_.push_back({&block, block.epoch});
        return;
    }
    block.next = nullptr;
    if (Block* const earlier = std::exchange(unseen_, &block)) {
        destroy(*earlier);
        earlier->next = std::exchange(free_, earlier);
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
    std::erase_if(slabs_, is_all_free);
    free_ = reclaimed_ = nullptr;
    free_count_ = reclaimed_count_ = 0;
    for (std::vector<Block>& slab : slabs_) {
        add_to_free_list(slab);
    }
    ATRIUM_ASSERT(in_use + free_count_ == slabs_.size() * blocks_per_slab);
    slabs_.shrink_to_fit();
    retired_.shrink_to_fit();
}

BlockPool::Block& BlockPool::next_free()
{
    if (free_ == nullptr) {
        ATRIUM_ASSERT(free_count_ == 0);
        const std::scoped_lock lock(mutex_);
        free_ = std::exchange(reclaimed_, nullptr);
        free_count_ = std::exchange(reclaimed_count_, 0);
    }
    if (free_ == nullptr) {
        add_to_free_list(slabs_.emplace_back(blocks_per_slab, Block{{}, nullptr, 0, false, true}));
        blocks_in_use_.note(slabs_.size() * blocks_per_slab);
    }
    ATRIUM_ASSERT(free_->is_free && free_count_ > 0);
    set_usable(free_, true);
    return *free_;
}

void BlockPool::add_to_free_list(std::vector<Block>& slab) noexcept
{
    for (std::size_t i = slab.size(); i-- > 0;) {
        if (slab[i].is_free) {
            slab[i].next = std::exchange(free_, &slab[i]);
            ++free_count_;
        }
    }
}

void BlockPool::reclaim(std::list<Batch> batches, std::list<PinnedEpoch>::iterator later) noexcept
{
    PinnedEpoch* const earlier = later != epochs_.begin() ? &*std::prev(later) : nullptr;
    const auto is_unseen = [&](const RetiredBlock& retired) {
        return earlier == nullptr || retired.epoch > earlier->number;
    };
    for (Batch& batch : batches) {
        // The free list is a stack, so going backward has them reused in the order of retirement.
        for (std::size_t i = batch.size(); i-- > 0;) {
            if (i >= reclaim_lookahead && is_unseen(batch[i - reclaim_lookahead])) {
                // These are what freeing it touches: the link, the name and the end of the mesh.
                const Block& soon = *batch[i - reclaim_lookahead].block;
                platform::prefetch(static_cast<const void*>(&soon.next));
                platform::prefetch(&soon.bytes[offsetof(Object, name)]);
                platform::prefetch(&soon.bytes[offsetof(Object, user_data) - 1]);
            }
            if (is_unseen(batch[i])) {
                Block* const block = std::exchange(batch[i].block, nullptr);
                destroy(*block);
                block->next = std::exchange(reclaimed_, block);
                ++reclaimed_count_;
            }
        }
        std::erase_if(batch, [](const RetiredBlock& each) { return each.block == nullptr; });
        // A snapshot that is kept for long must not hold room for all that came and went.
        if (batch.size() < batch.capacity() / 2) {
            batch.shrink_to_fit();
        }
    }
    if (earlier != nullptr) {
        batches.remove_if([](const Batch& batch) { return batch.empty(); });
        earlier->retired.splice(earlier->retired.end(), batches);
    }
}

bool BlockPool::is_all_free(const std::vector<Block>& slab)
{
    return std::ranges::all_of(slab, [](const Block& block) { return block.is_free; });
}

void BlockPool::destroy(Block& block) noexcept
{
    ATRIUM_ASSERT(!block.is_free);
    if (block.is_object) {
        std::launder(reinterpret_cast<Object*>(block.bytes.data()))->~Object();
    }
    block.is_free = true;
    set_usable(&block, false);
}

} // namespace atrium
