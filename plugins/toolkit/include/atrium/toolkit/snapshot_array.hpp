/// @file
/// An array that a structure edits in place while readers go on using earlier versions of it.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include <atrium/detail/platform.hpp>

namespace atrium::toolkit {

/// An array that the writer edits, and publishes as flat, immutable copies.
///
/// The array logs which items are edited. Once readers have let go of a copy, that copy is brought
/// up to date by replaying the log, and is published again. So publishing costs what changed, not
/// what exists. In steady use there are three arrays: the writer's, the latest copy and a spare.
///
/// One thread at a time may call its methods. Any thread may read a published copy, or let it go.
template <class Item>
class SnapshotArray {
public:
    /// A version of the array that never changes. It may outlive the SnapshotArray.
    using Published = std::shared_ptr<const std::vector<Item>>;

    /// The number of items in the writer's array.
    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }

    /// Reads an item of the writer's array. `index` must be below size().
    [[nodiscard]] const Item& operator[](std::uint32_t index) const
    {
        ATRIUM_ASSERT(index < items_.size());
        return items_[index];
    }

    /// Gives an item to change, until the next publish(). An index beyond the end grows the array
    /// with default items, which invalidates all references into it.
    [[nodiscard]] Item& edit(std::uint32_t index)
    {
        if (index >= items_.size()) {
            resize(items_, index + 1);
            is_edited_.resize(std::max(is_edited_.size(), items_.size()));
        }
        if (is_edited_[index] == 0) {
            is_edited_[index] = 1;
            edited_.push_back(index);
        }
        return items_[index];
    }

    /// Replaces all the items, and frees the old ones. Readers keep the copies that they hold.
    void assign(std::vector<Item> items)
    {
        *this = SnapshotArray();
        items_ = std::move(items);
        is_edited_.resize(items_.size());
    }

    /// Drops the items at the end for which `is_unused(item)` holds, so that an array indexed by
    /// slot gives its memory back as the world shrinks. Call it once before each publish().
    ///
    /// It drops no more items than earlier edits have paid for. Otherwise one object that comes and
    /// goes in a high slot would make every frame shrink and regrow the whole array.
    template <class Predicate>
    void trim(const Predicate& is_unused)
    {
        std::size_t end = items_.size();
        trim_credit_ += trimmed_per_edit * edited_.size();
        for (; end > 0 && trim_credit_ > 0 && is_unused(items_[end - 1]); --trim_credit_) {
            --end;
        }
        trim_credit_ = std::min(trim_credit_, end);
        if (end < items_.size()) {
            resize(items_, end);
        }
    }

    /// Returns the items as they are. If nothing was edited, that is the same copy as last time.
    /// Call it at every build all the same, since that is when old copies let go of removed items.
    [[nodiscard]] Published publish()
    {
        for (KeptCopy& kept : copies_) {
            kept.stale.insert(kept.stale.end(), edited_.begin(), edited_.end());
            shrink_if_oversized(kept.stale);
        }
        std::shared_ptr<Copy> copy = refresh_spare();
        const bool is_unchanged = latest_ && edited_.empty();
        for (const std::uint32_t index : edited_) {
            is_edited_[index] = 0;
        }
        shrink_if_oversized(edited_);
        edited_.clear();
        if (is_unchanged) {
            return latest_;
        }
        resize(is_edited_, items_.size());
        if (!copy) {
            copy = std::make_shared<Copy>(items_);
            copies_.push_back({copy});
        }
        ATRIUM_ASSERT(copy->items.size() == items_.size());
        copy->in_use.store(true, std::memory_order_relaxed);
        latest_ = Published(&copy->items, [copy](const auto* /*items*/) {
            copy->in_use.store(false, std::memory_order_release);
        });
        return latest_;
    }

    /// The memory of the writer's array, and of the copies that it keeps for reuse.
    [[nodiscard]] std::size_t bytes() const
    {
        std::size_t capacity = items_.capacity();
        for (const KeptCopy& kept : copies_) {
            capacity += kept.copy->items.capacity();
        }
        return capacity * sizeof(Item); // NOLINT(bugprone-sizeof-expression): it may be a pointer.
    }

private:
    struct Copy {
        explicit Copy(std::vector<Item> current) : items(std::move(current)) {}

        std::vector<Item> items;
        std::atomic<bool> in_use{false};
    };

    /// The log is not part of the copy, so that a reader who holds on to one does not keep it
    /// alive.
    struct KeptCopy {
        std::shared_ptr<Copy> copy;
        /// The indices that have been edited since the copy was last brought up to date.
        std::vector<std::uint32_t> stale{};
    };

    /// In items. More would free sparse arrays sooner, and let a frame do more work for one edit.
    static constexpr std::size_t trimmed_per_edit = 16;

    /// Memory is given back once under a quarter of it is in use. That margin keeps an array whose
    /// size wavers from being reallocated again and again.
    template <class Element>
    static void shrink_if_oversized(std::vector<Element>& elements)
    {
        if (elements.capacity() > 4 * elements.size() + 64) {
            elements.shrink_to_fit();
        }
    }

    /// Leaves an eighth to spare, since one item more would otherwise double a whole tree.
    template <class Element>
    static void resize(std::vector<Element>& elements, std::size_t size)
    {
        if (size > elements.capacity()) {
            elements.reserve(size + size / 8 + 8);
        }
        elements.resize(size);
        shrink_if_oversized(elements);
    }

    /// Returns a copy that no reader holds, brought up to date; or null if there is none. It drops
    /// other free copies, and those that a reader has held so long that a new one would be cheaper.
    std::shared_ptr<Copy> refresh_spare()
    {
        std::shared_ptr<Copy> spare;
        std::erase_if(copies_, [&](const KeptCopy& kept) {
            if (kept.copy->in_use.load(std::memory_order_acquire)) {
                return kept.stale.size() > 2 * items_.size();
            }
            if (!spare) {
                spare = kept.copy;
            }
            return spare != kept.copy;
        });
        if (!spare) {
            return nullptr;
        }
        std::vector<std::uint32_t>& stale =
            std::ranges::find(copies_, spare, &KeptCopy::copy)->stale;
        resize(spare->items, items_.size());
        if (stale.size() > items_.size() / 2) {
            spare->items = items_;
        } else {
            for (const std::uint32_t index : stale) {
                if (index < items_.size()) {
                    spare->items[index] = items_[index];
                }
            }
        }
        stale.clear();
        return spare;
    }

    std::vector<Item> items_;
    /// Whether each index is in `edited_`.
    std::vector<std::uint8_t> is_edited_;
    /// The indices edited since the last publish(), each once. Some may have been trimmed since.
    std::vector<std::uint32_t> edited_;
    std::vector<KeptCopy> copies_;
    Published latest_;
    /// How many items trim() may still drop.
    std::size_t trim_credit_ = 0;
};

} // namespace atrium::toolkit
