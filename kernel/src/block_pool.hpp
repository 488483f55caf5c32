#pragma once

// The memory of the objects and table pages that frames share.
//
// Problem: a frame must cost only what changed in it, and any old frame may stay alive. Reference
// counts would do, but copying a page would then touch every object on it.
//
// Method: a slab allocator with epoch-based reclamation. Each freeze() ends an epoch and returns a
// pin, which the frame holds. A block is visible to the frames of the epochs from the one in which
// it was made, up to but not including the one in which it was retired. A retired block is listed
// under the newest pinned epoch that can see it. When that pin goes, the block passes to the pinned
// epoch before, or is freed if that one is older than the block. So a frame that is kept for long
// holds only the blocks that it can see.
//
// The versions of a moving object share one count of its mesh and name, since two atomic operations
// would be a fifth of a move's cost. The newest version owns that count. When it is retired, it is
// treated as visible to every frame that can see one of the others.
//
// Invariants:
// - A block is in one place: in use, retired, or on one of the two free lists.
// - is_free() is true exactly on the free lists, whose lengths are `free_count_` and
//   `reclaimed_count_`.
// - `epochs_` is sorted, oldest first, and each epoch can see every block that is listed under it.
// - A block never moves, so a slab is released only when all its blocks are free.
//
// Threads: the writer makes every call. A pin may be destroyed on any thread, so `mutex_` guards
// what that touches.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <list>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/internal/high_water_mark.hpp>
#include <atrium/object.hpp>

namespace atrium {

/// Blocks are reused in about the order in which they were retired, so the objects that change in
/// every frame stay side by side in memory.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
public:
    BlockPool() = default;
    BlockPool(const BlockPool&) = delete;
    BlockPool& operator=(const BlockPool&) = delete;
    /// Destroys the items that are left.
    ~BlockPool();

    /// Constructs an Object, or anything no larger that needs no destructor. The constructor must
    /// not throw.
    template <class Item, class... Arguments>
    [[nodiscard]] Item* make(const Arguments&... arguments)
    {
        static_assert(sizeof(Item) <= sizeof(Block::bytes));
        static_assert(alignof(Item) <= alignof(Block));
        return new (allocate(std::is_same_v<Item, Object>)) Item(arguments...);
    }

    /// Copies an object whose mesh and name are to stay as they are. Either hand_over() or the
    /// copy's retirement must come before the original is retired.
    [[nodiscard]] Object* make_version(const Object& original)
    {
        if (epoch_ - block_of(&original).state.first_epoch() > max_inherited) [[unlikely]] {
            return make<Object>(original);
        }
        return std::launder(static_cast<Object*>(
            std::memcpy(allocate(false), static_cast<const void*>(&original), sizeof(Object))));
    }

    /// Makes a new object the owner of the mesh and name, unless it has counts of its own.
    void hand_over(const Object& original, const Object& successor) const
    {
        Block::State& from = block_of(&original).state;
        if (Block::State& to = block_of(&successor).state; !to.is_owner()) {
            to = {epoch_, from.first_epoch(), true};
            from = {from.epoch(), from.epoch(), false};
        }
    }

    /// Whether the item was made since the last freeze(), so that it may be changed in place.
    [[nodiscard]] bool is_new(const void* item) const
    {
        return block_of(item).state.epoch() == epoch_;
    }

    /// Leaves an item out of all later frames. It stays readable at least until the next retire()
    /// or freeze(). This cannot throw for the first item after prepare_to_retire(), or for a new
    /// one that has had nothing handed over.
    void retire(const void* item)
    {
        Block& block = block_of(item);
        ATRIUM_ASSERT(!block.state.is_free() && &block != unseen_);
        if (block.state.first_epoch() != epoch_) {
            retired_.push_back({&block, block.state.first_epoch()});
        } else {
            retire_unseen(block);
        }
    }
    void prepare_to_retire()
    {
        if (retired_.size() == retired_.capacity()) {
            retired_.reserve(2 * retired_.size() + 16);
        }
    }

    /// Ends the epoch. Every item that is not yet retired lives as long as the returned pin.
    [[nodiscard]] std::shared_ptr<const void> freeze();

    /// Releases the empty slabs, if far fewer blocks are in use than at the peak.
    void trim() noexcept;

private:
    /// In epochs. An object whose counts are older than this takes new ones when it next moves.
    static constexpr std::uint64_t max_inherited = 255;

    struct Block {
        /// It is always written whole. Bit fields would be written in parts, and reading the whole
        /// just after that stalls the processor.
        class State {
        public:
            /// That of a free block.
            State() = default;
            State(std::uint64_t epoch, std::uint64_t first_epoch, bool is_owner)
                : bits_(epoch << 10U | (epoch - first_epoch) << 2U | (is_owner ? 2U : 0U))
            {
            }

            /// The epoch in which its item was made.
            [[nodiscard]] std::uint64_t epoch() const { return bits_ >> 10U; }
            /// The first epoch in which a version of its object relied on the counts that it owns.
            [[nodiscard]] std::uint64_t first_epoch() const
            {
                return epoch() - (bits_ >> 2U & max_inherited);
            }
            /// Whether its item is an Object whose destructor must run.
            [[nodiscard]] bool is_owner() const { return (bits_ & 2U) != 0; }
            [[nodiscard]] bool is_free() const { return (bits_ & 1U) != 0; }

        private:
            std::uint64_t bits_ = 1;
        };

        /// A free block has its link in the place of an item.
        [[nodiscard]] Block* next() const
        {
            void* link = nullptr;
            std::memcpy(static_cast<void*>(&link), bytes.data(), sizeof link);
            return static_cast<Block*>(link);
        }
        void push_onto(Block*& list)
        {
            const void* const link = std::exchange(list, this);
            std::memcpy(bytes.data(), static_cast<const void*>(&link), sizeof link);
        }

        State state;
        alignas(Object) std::array<std::byte, sizeof(Object)> bytes;
    };
    /// That is about 8 kB. Larger slabs mean fewer allocations, but one surviving object holds
    /// more.
    static constexpr std::size_t blocks_per_slab = 48;
    using Slab = std::array<Block, blocks_per_slab>;
    /// It repeats the block's first epoch, so that deciding what to free reads no block.
    struct RetiredBlock {
        Block* block;
        std::uint64_t epoch;
    };
    using Batch = std::vector<RetiredBlock>;
    struct PinnedEpoch {
        std::uint64_t number;
        std::list<Batch> retired{};
    };
    class EpochPin;

    [[nodiscard]] static Block& block_of(const void* item)
    {
        return *reinterpret_cast<Block*>(static_cast<std::byte*>(const_cast<void*>(item)) -
                                         offsetof(Block, bytes));
    }

    [[nodiscard]] void* allocate(bool is_owner)
    {
        if (free_ == nullptr) {
            refill();
        }
        Block& block = *free_;
        ATRIUM_ASSERT(block.state.is_free() && free_count_ > 0);
        set_usable(block, true);
        free_ = block.next();
        --free_count_;
        if (free_ != nullptr) {
            platform::prefetch_whole(*free_);
        }
        block.state = {epoch_, epoch_, is_owner};
        return block.bytes.data();
    }

    void retire_unseen(Block& block) noexcept;
    /// Takes over the reclaimed blocks, or adds a slab.
    void refill();
    static void set_usable(Block& block, bool usable);
    /// Puts the free blocks of a slab at the head of the writer's free list, in address order.
    void add_to_free_list(Slab& slab) noexcept;
    /// Lists under the epoch before `later` the blocks that it can see, and frees the others.
    void reclaim(std::list<Batch> batches, std::list<PinnedEpoch>::iterator later) noexcept;
    static void destroy(Block& block) noexcept;

    std::uint64_t epoch_ = 0;
    std::vector<std::unique_ptr<Slab>> slabs_;
    HighWaterMark blocks_in_use_;
    Block* free_ = nullptr;
    std::size_t free_count_ = 0;
    /// The blocks that were retired in this epoch, and that some frame has seen.
    Batch retired_;
    /// The last retired block that no frame has seen. It is freed when the next such block comes.
    Block* unseen_ = nullptr;

    std::mutex mutex_;
    std::list<PinnedEpoch> epochs_;
    /// The second free list, which the writer takes over whole when its own runs out.
    Block* reclaimed_ = nullptr;
    std::size_t reclaimed_count_ = 0;
};

} // namespace atrium
