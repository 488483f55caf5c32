#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/object.hpp>

namespace atrium {

/// Holds the objects and pages that frames share, with no count on each, so that copying a page
/// touches nothing else. A block is seen by the frames that were frozen between its making and its
/// retirement. It hangs on the newest of those that lives, and is freed with the last.
///
/// Blocks come back in about the order in which they went out, so what changes each frame stays
/// side by side. The store keeps what it has had. It is for the writer, but for the end of a lease.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
public:
    BlockPool() = default;
    BlockPool(const BlockPool&) = delete;
    BlockPool& operator=(const BlockPool&) = delete;
    /// Every block must have been retired or abandoned.
    ~BlockPool();

    /// An Object, or anything as small that needs no destructor.
    template <class Item, class... Arguments>
    [[nodiscard]] Item* make(const Arguments&... arguments)
    {
        static_assert(sizeof(Item) <= sizeof(Block::bytes));
        static_assert(alignof(Item) <= alignof(Block));
        Block& block = next_free();
        Item* const item = new (block.bytes.data()) Item(arguments...);
        free_ = block.next;
        if (free_ != nullptr) {
            platform::prefetch_whole(*free_);
        }
        block.made = edition_;
        block.is_object = std::is_same_v<Item, Object>;
        return item;
    }

    /// Whether no frame has seen it, so that it may be changed.
    [[nodiscard]] bool is_new(const void* item) const { return block_of(item).made == edition_; }

    /// Later frames do without it. It lasts at least until the next call of this or `freeze`.
    /// It cannot fail for a new block, or for the first after `prepare_to_retire`.
    void retire(const void* item);
    void prepare_to_retire()
    {
        if (retired_.size() == retired_.capacity()) {
            retired_.reserve(2 * retired_.size() + 16);
        }
    }
    /// There will be no more frames. It lasts as long as the store.
    void abandon(const void* item) noexcept
    {
        block_of(item).next = std::exchange(abandoned_, &block_of(item));
    }

    /// Keeps all that has not been retired for as long as the result lives.
    [[nodiscard]] std::shared_ptr<const void> freeze();

private:
    struct Block {
        alignas(Object) std::array<std::byte, sizeof(Object)> bytes;
        Block* next;
        /// The edition.
        std::uint64_t made : 63;
        bool is_object : 1;
    };
    /// With its edition, so that sorting them out touches no block.
    using Retired = std::vector<std::pair<Block*, std::uint64_t>>;
    struct Era {
        std::uint64_t edition;
        std::list<Retired> retired{};
    };
    class Lease;

    [[nodiscard]] static Block& block_of(const void* item)
    {
        return *static_cast<Block*>(const_cast<void*>(item));
    }

    [[nodiscard]] Block& next_free();
    /// Hangs those that the era before `later` sees on that one, and frees the others.
    void hand_down(std::list<Retired> batches, std::list<Era>::iterator later) noexcept;
    static void destroy(Block& block) noexcept;

    std::uint64_t edition_ = 0;
    std::vector<std::vector<Block>> slabs_;
    Block* free_ = nullptr;
    /// Since the last freeze: those that a frame has seen, and the last that none has.
    Retired retired_;
    Block* unseen_ = nullptr;
    Block* abandoned_ = nullptr;

    std::mutex mutex_;
    /// Of the frames that live, the oldest first.
    std::list<Era> eras_;
    Block* returned_ = nullptr;
};

} // namespace atrium
