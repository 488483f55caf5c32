#include "block_pool.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium {
namespace {

constexpr std::size_t blocks_per_slab = 32;

/// So that AddressSanitizer still catches a pointer to an object that has gone.
void set_usable([[maybe_unused]] void* start, [[maybe_unused]] bool usable)
{
#ifdef __SANITIZE_ADDRESS__
    (usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(start, sizeof(Object));
#endif
}

} // namespace

class BlockPool::Lease {
public:
    Lease(std::shared_ptr<BlockPool> store, std::list<Era>::iterator era)
        : store_(std::move(store)), era_(era)
    {
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    ~Lease()
    {
        const std::scoped_lock lock(store_->mutex_);
        std::list<Retired> retired = std::move(era_->retired);
        store_->hand_down(std::move(retired), store_->eras_.erase(era_));
    }

private:
    std::shared_ptr<BlockPool> store_;
    std::list<Era>::iterator era_;
};

BlockPool::~BlockPool()
{
    for (const auto& [block, made] : retired_) {
        destroy(*block);
    }
    for (Block* list : {abandoned_, unseen_}) {
        for (; list != nullptr; list = list->next) {
            destroy(*list);
        }
    }
}

void BlockPool::retire(const void* item)
{
    Block& block = block_of(item);
    if (block.made != edition_) {
        retired_.emplace_back(&block, std::uint64_t{block.made});
        return;
    }
    block.next = nullptr;
    if (Block* const earlier = std::exchange(unseen_, &block)) {
        destroy(*earlier);
        earlier->next = std::exchange(free_, earlier);
    }
}

std::shared_ptr<const void> BlockPool::freeze()
{
    if (unseen_ != nullptr) {
        retired_.emplace_back(unseen_, edition_);
        unseen_ = nullptr;
    }
    std::list<Retired> batches(1, retired_);
    std::list<Era> added{{edition_}};
    auto lease = std::make_shared<const Lease>(shared_from_this(), added.begin());
    retired_.clear();
    ++edition_;
    const std::scoped_lock lock(mutex_);
    eras_.splice(eras_.end(), added);
    hand_down(std::move(batches), std::prev(eras_.end()));
    return lease;
}

BlockPool::Block& BlockPool::next_free()
{
    if (free_ == nullptr) {
        const std::scoped_lock lock(mutex_);
        free_ = std::exchange(returned_, nullptr);
    }
    if (free_ == nullptr) {
        std::vector<Block>& slab = slabs_.emplace_back(blocks_per_slab);
        for (std::size_t i = slab.size(); i-- > 0;) {
            slab[i].next = std::exchange(free_, &slab[i]);
        }
    }
    set_usable(free_, true);
    return *free_;
}

void BlockPool::hand_down(std::list<Retired> batches, std::list<Era>::iterator later) noexcept
{
    Era* const heir = later != eras_.begin() ? &*std::prev(later) : nullptr;
    for (Retired& batch : batches) {
        // Backward, so that they go out again in the order in which they were retired.
        for (std::size_t i = batch.size(); i-- > 0;) {
            const auto is_unseen = [&](std::size_t at) {
                return heir == nullptr || batch[at].second > heir->edition;
            };
            if (i >= 8 && is_unseen(i - 8)) {
                // What its destructor reads: the name, and the end of the mesh.
                platform::prefetch(&batch[i - 8].first->next);
                platform::prefetch(&batch[i - 8].first->bytes[offsetof(Object, name)]);
                platform::prefetch(&batch[i - 8].first->bytes[offsetof(Object, user_data) - 1]);
            }
            if (is_unseen(i)) {
                Block* const block = std::exchange(batch[i].first, nullptr);
                destroy(*block);
                block->next = std::exchange(returned_, block);
            }
        }
        std::erase_if(batch, [](const auto& each) { return each.first == nullptr; });
        // A snapshot that is kept for long must not hold room for all that came and went.
        if (batch.size() < batch.capacity() / 2) {
            batch.shrink_to_fit();
        }
    }
    if (heir != nullptr) {
        batches.remove_if([](const Retired& batch) { return batch.empty(); });
        heir->retired.splice(heir->retired.end(), batches);
    }
}

void BlockPool::destroy(Block& block) noexcept
{
    if (block.is_object) {
        std::launder(reinterpret_cast<Object*>(block.bytes.data()))->~Object();
    }
    set_usable(&block, false);
}

} // namespace atrium
