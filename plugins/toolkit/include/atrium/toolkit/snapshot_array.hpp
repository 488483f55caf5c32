/// @file
/// An array that a structure edits in place while readers go on using earlier versions of it.

#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <atrium/detail/platform.hpp>

namespace atrium::toolkit {

/// An array that the writer edits, and publishes as flat, immutable copies.
///
/// The writer edits a copy that no reader holds, and publishes that very copy. It then takes
/// another that readers have let go of, and brings it up to date by copying the items that were
/// edited meanwhile. So publishing costs what changed, not what exists. In steady use there are two
/// copies, and one more for each older version that a reader holds. As an array nears its capacity,
/// larger copies are filled a slice at a time, so that slow growth never stalls a frame.
///
/// One thread at a time may call its methods. Any thread may read a published copy, or let it go.
template <class Item>
class SnapshotArray {
public:
    /// A version of the array that never changes. It may outlive the SnapshotArray.
    using Published = std::shared_ptr<const std::vector<Item>>;

    /// The number of items in the writer's array.
    [[nodiscard]] std::uint32_t size() const { return size_; }

    /// Reads an item of the writer's array. `index` must be below size(). The reference lasts until
    /// the array is next published or resized.
    [[nodiscard]] const Item& operator[](std::uint32_t index) const
    {
        ATRIUM_ASSERT(index < size_);
        return draft()[index];
    }

    /// Gives an item to change, until the next publish(). An index beyond the end grows the array
    /// with default items, which invalidates all references into it.
    [[nodiscard]] Item& edit(std::uint32_t index)
    {
        if (index >= size_) [[unlikely]] {
            set_size(index + 1);
        }
        note_edit(index);
        ++edit_count_;
        return draft()[index];
    }

    /// Replaces all the items, and frees the old ones. Readers keep the copies that they hold. The
    /// vector's capacity is kept as room to grow.
    void assign(std::vector<Item> items)
    {
        *this = SnapshotArray();
        draft() = std::move(items);
        set_size(static_cast<std::uint32_t>(draft().size()));
    }

    /// Drops the items from `size` on, which must not be above size().
    void truncate(std::uint32_t size)
    {
        ATRIUM_ASSERT(size <= size_);
        if (size < size_) {
            set_size(size);
            ++edit_count_;
        }
    }

    /// Drops the items at the end for which `is_unused(item)` holds, so that an array indexed by
    /// slot gives its memory back as the world shrinks. Call it once before each publish().
    ///
    /// It drops no more items than earlier edits have paid for. Otherwise one object that comes and
    /// goes in a high slot would make every frame shrink and regrow the whole array.
    template <class Predicate>
    void trim(const Predicate& is_unused)
    {
        if (edit_count_ == 0) {
            return;
        }
        std::uint32_t end = size_;
        trim_credit_ += trimmed_per_edit * edit_count_;
        for (; end > 0 && trim_credit_ > 0 && is_unused(draft()[end - 1]); --trim_credit_) {
            --end;
        }
        trim_credit_ = std::min<std::size_t>(trim_credit_, end);
        truncate(end);
    }

    /// Returns the items as they are. If nothing was edited, that is the same copy as last time.
    /// Call it at every build all the same, since that is when old copies let go of removed items.
    [[nodiscard]] Published publish()
    {
        ++publications_;
        if (edit_count_ > 0 || !latest_) {
            publish_draft();
        }
        while (copies_.size() > 2 && (copies_.size() > max_copies ||
                                      copies_.front().published + max_idle < publications_)) {
            copies_.erase(copies_.begin());
        }
        for (KeptCopy& kept : copies_) {
            if (is_free(kept) && (!std::is_trivially_destructible_v<Item> ||
                                  is_oversized(kept.copy->items.capacity(), size_))) {
                refresh(kept, size_);
            }
        }
        return latest_;
    }

    /// The memory of the copies that it keeps.
    [[nodiscard]] std::size_t bytes() const
    {
        std::size_t capacity = draft_ ? draft_->items.capacity() : 0;
        capacity += larger_.copy ? next_capacity_ : 0;
        for (const KeptCopy& kept : copies_) {
            capacity += kept.copy->items.capacity();
        }
        return capacity * sizeof(Item); // NOLINT(bugprone-sizeof-expression): it may be a pointer.
    }

private:
    /// A bit for each item.
    using Bits = std::vector<std::uint64_t>;

    struct Copy {
        std::vector<Item> items;
        std::atomic<bool> in_use{false};
    };

    /// The bits are not part of the copy, so that a reader who holds on to one does not keep them.
    struct KeptCopy {
        std::shared_ptr<Copy> copy;
        /// The value of `publications_` when it was last published.
        std::uint64_t published = 0;
        /// The items that have been edited since the copy was last brought up to date.
        Bits stale{};
    };

    /// In items. More would free sparse arrays sooner, and let a frame do more work for one edit.
    static constexpr std::size_t trimmed_per_edit = 16;
    /// In calls of publish(). A third copy is kept for so long, since a worker that held a version
    /// once is likely to again, and a new copy costs as much as the whole array.
    static constexpr std::uint64_t max_idle = 256;
    /// A larger copy gains an item for this many edits. Fewer would finish it sooner, and slow the
    /// frames that work on it.
    static constexpr std::size_t edits_per_item_ahead = 2;
    /// Each copy that is kept adds to the cost of publishing.
    static constexpr std::size_t max_copies = 8;

    /// Memory is given back once under a quarter of it is in use. That margin keeps an array whose
    /// size wavers from being reallocated again and again.
    [[nodiscard]] static bool is_oversized(std::size_t capacity, std::size_t size)
    {
        return capacity > 4 * size + 64;
    }

    /// Leaves an eighth to spare, since one item more would otherwise double a whole tree.
    template <class Element>
    static void resize(std::vector<Element>& elements, std::size_t size)
    {
        if (size > elements.capacity()) {
            elements.reserve(size + size / 8 + 8);
        }
        elements.resize(size);
        if (is_oversized(elements.capacity(), size)) {
            elements.shrink_to_fit();
        }
    }

    [[nodiscard]] static bool is_free(const KeptCopy& kept)
    {
        return !kept.copy->in_use.load(std::memory_order_acquire);
    }

    void note_edit(std::uint32_t index) { edited_[index / 64] |= std::uint64_t{1} << index % 64; }

    ATRIUM_NOINLINE void set_size(std::uint32_t size)
    {
        resize(edited_, std::max<std::size_t>(edited_.size(), size / 64 + 1));
        resize(draft(), size);
        for (std::uint32_t added = size_; added < size; ++added) {
            note_edit(added);
        }
        size_ = size;
    }

    /// The writer's array. It is chosen as late as can be, when readers have had time to move on.
    [[nodiscard]] std::vector<Item>& draft() const
    {
        if (!draft_) [[unlikely]] {
            begin_draft();
        }
        return draft_->items;
    }

    ATRIUM_NOINLINE void begin_draft() const
    {
        const auto spare = std::find_if(copies_.rbegin(), copies_.rend(), is_free);
        if (spare == copies_.rend()) {
            draft_ = copy_of_latest();
            return;
        }
        refresh(*spare, size_);
        draft_ = std::move(spare->copy);
        copies_.erase(std::prev(spare.base()));
    }

    [[nodiscard]] std::shared_ptr<Copy> copy_of_latest() const
    {
        auto copy = std::make_shared<Copy>();
        if (latest_) {
            copy->items.reserve(latest_->capacity());
            copy->items = *latest_;
        }
        return copy;
    }

    /// Makes a free copy equal to the first `size` items of the latest.
    void refresh(KeptCopy& kept, std::size_t size) const
    {
        const std::vector<Item>& latest = *latest_;
        std::vector<Item>& items = kept.copy->items;
        if (const std::size_t had = items.size(); had < size) {
            items.insert(items.end(), latest.begin() + had, latest.begin() + size);
        } else {
            resize(items, size);
        }
        for (std::size_t word = 0; word < kept.stale.size(); ++word) {
            for (std::uint64_t bits = kept.stale[word]; bits != 0; bits &= bits - 1) {
                if (const std::size_t index = 64 * word + std::countr_zero(bits); index < size) {
                    items[index] = latest[index];
                }
            }
        }
        kept.stale.clear();
    }

    void note_stale(KeptCopy& kept) const
    {
        kept.stale.resize(std::max(kept.stale.size(), edited_.size()));
        std::ranges::transform(edited_, kept.stale, kept.stale.begin(), std::bit_or());
    }

    /// Works on two copies of `next_capacity_`, one after the other, and then drops the smaller.
    void grow_ahead(bool has_grown)
    {
        const std::size_t capacity = latest_->capacity();
        if (next_capacity_ == 0 && has_grown && size_ > capacity - capacity / 64) {
            next_capacity_ = capacity + capacity / 8;
        }
        const auto is_smaller = [&](const KeptCopy& kept) {
            return kept.copy->items.capacity() < next_capacity_;
        };
        if (size_ > next_capacity_ || size_ < next_capacity_ / 2) {
            next_capacity_ = 0;
            larger_ = {};
        } else if (std::ranges::count_if(copies_, std::not_fn(is_smaller)) >= 2) {
            std::erase_if(copies_, is_smaller);
            next_capacity_ = 0;
            larger_ = {};
        } else if (next_capacity_ > 0) {
            if (!larger_.copy) {
                larger_ = {std::make_shared<Copy>(), publications_};
                larger_.copy->items.reserve(next_capacity_);
            }
            note_stale(larger_);
            const std::size_t end =
                larger_.copy->items.size() + edit_count_ / edits_per_item_ahead + 1;
            refresh(larger_, std::min<std::size_t>(end, size_));
            if (end >= size_) {
                copies_.insert(std::prev(copies_.end()), std::exchange(larger_, {}));
            }
        }
    }

    void publish_draft()
    {
        const std::vector<Item>& items = draft();
        std::erase_if(copies_,
                      [&](const KeptCopy& kept) { return kept.copy->items.capacity() < size_; });
        for (KeptCopy& kept : copies_) {
            note_stale(kept);
        }
        const bool has_grown = latest_ && size_ > latest_->size();
        copies_.push_back({draft_, publications_});
        draft_->in_use.store(true, std::memory_order_relaxed);
        latest_ = Published(&items, [copy = std::move(draft_)](const auto* /*items*/) {
            copy->in_use.store(false, std::memory_order_release);
        });
        grow_ahead(has_grown);
        resize(edited_, size_ / 64 + 1);
        std::ranges::fill(edited_, 0);
        edit_count_ = 0;
        // The build that fills the array pays for the second copy, and not the small one after it.
        if (copies_.size() == 1) {
            copies_.insert(copies_.begin(), {copy_of_latest(), publications_});
        }
    }

    /// Null from publish() until an item is next read or edited.
    mutable std::shared_ptr<Copy> draft_;
    /// The other copies, in the order in which they were published.
    mutable std::vector<KeptCopy> copies_;
    Published latest_;
    /// The copy that grow_ahead() is filling, and its capacity. If there is no need, that is 0 and
    /// there is no copy, since it would miss the edits.
    KeptCopy larger_;
    std::size_t next_capacity_ = 0;
    std::uint32_t size_ = 0;
    /// The items that have been edited since the last publish(), and how many edits that took.
    Bits edited_;
    std::size_t edit_count_ = 0;
    std::uint64_t publications_ = 0;
    /// How many items trim() may still drop.
    std::size_t trim_credit_ = 0;
};

} // namespace atrium::toolkit
