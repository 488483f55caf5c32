#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include <atrium/object.hpp>

namespace atrium {

/// Has the cache fetch all of it. It may be null.
template <class Item>
[[gnu::always_inline]] inline void prefetch(const Item* item)
{
#pragma GCC unroll 8
    for (std::size_t offset = 0; item != nullptr && offset < sizeof(Item); offset += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(item) + offset);
    }
}

/// Memory for objects. Blocks come back in about the order in which they went out, so the objects
/// that change each frame stay side by side, and the passes over them stream. It keeps what it has
/// had. One thread takes blocks, and any may give them back.
class BlockPool {
public:
    /// For std::allocate_shared. The pool must outlive what it makes.
    template <class Item>
    struct Allocator {
        using value_type = Item;

        explicit Allocator(BlockPool& from) : pool(&from) {}
        template <class Other>
        Allocator(const Allocator<Other>& other) : pool(other.pool)
        {
        }

        Item* allocate(std::size_t /*one*/)
        {
            static_assert(sizeof(Item) <= sizeof(Block) && alignof(Item) <= alignof(Block));
            return reinterpret_cast<Item*>(pool->take());
        }
        void deallocate(Item* item, std::size_t /*one*/) { pool->give_back(new (item) Block); }
        friend bool operator==(const Allocator&, const Allocator&) = default;

        BlockPool* pool;
    };

private:
#ifdef __SANITIZE_ADDRESS__
    /// So that a pointer to an object that has gone is still caught.
    static constexpr bool reuses_blocks = false;
#else
    static constexpr bool reuses_blocks = true;
#endif

    /// With room for a shared_ptr's counts and its allocator.
    union Block {
        Block* next;
        std::array<std::byte, sizeof(Object) + 24> bytes;
    };
    using Slab = std::array<Block, 32>;

    Block* take()
    {
        if (!reuses_blocks) {
            return new Block;
        }
        if (free_ == nullptr) {
            free_ = returned_.exchange(nullptr, std::memory_order_acquire);
        }
        if (free_ == nullptr) {
            Slab& slab = *slabs_.emplace_back(std::make_unique_for_overwrite<Slab>());
            for (std::size_t i = slab.size(); i-- > 0;) {
                slab[i].next = std::exchange(free_, &slab[i]);
            }
        }
        Block* const block = std::exchange(free_, free_->next);
        prefetch(free_);
        return block;
    }

    void give_back(Block* block)
    {
        if (!reuses_blocks) {
            delete block;
            return;
        }
        block->next = returned_.load(std::memory_order_relaxed);
        while (!returned_.compare_exchange_weak(block->next, block, std::memory_order_release,
                                                std::memory_order_relaxed)) {
        }
    }

    std::vector<std::unique_ptr<Slab>> slabs_;
    Block* free_ = nullptr;
    std::atomic<Block*> returned_ = nullptr;
};

} // namespace atrium
