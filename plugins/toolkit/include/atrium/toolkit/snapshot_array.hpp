#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace atrium::toolkit {

/// An array that the writer edits, and publishes as flat, immutable copies. A copy that readers
/// have let go of is used again, by replaying the edits since, so publishing costs what changed.
template <class Item>
class SnapshotArray {
public:
    using Published = std::shared_ptr<const std::vector<Item>>;

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }
    [[nodiscard]] const Item& operator[](std::uint32_t index) const { return items_[index]; }

    /// Grows the array if need be, which moves its items.
    [[nodiscard]] Item& edit(std::uint32_t index)
    {
        if (index >= items_.size()) {
            grow(items_, index + 1);
            is_edited_.resize(index + 1);
        }
        if (is_edited_[index] == 0) {
            is_edited_[index] = 1;
            edited_.push_back(index);
        }
        return items_[index];
    }

    void assign(std::vector<Item> items)
    {
        items_ = std::move(items);
        is_edited_.assign(items_.size(), 0);
        edited_.clear();
        copies_.clear();
        latest_.reset();
    }

    [[nodiscard]] Published publish()
    {
        for (const auto& copy : copies_) {
            copy->stale.insert(copy->stale.end(), edited_.begin(), edited_.end());
        }
        // A spare is kept current even if it is not needed, or it would keep removed items alive.
        const std::shared_ptr<Copy> spare = refresh_spare();
        if (latest_ && edited_.empty()) {
            return latest_;
        }
        for (const std::uint32_t index : edited_) {
            is_edited_[index] = 0;
        }
        edited_.clear();
        const auto copy = spare ? spare : copies_.emplace_back(std::make_shared<Copy>(items_));
        copy->in_use.store(true, std::memory_order_relaxed);
        latest_ = Published(&copy->items, [copy](const auto* /*items*/) {
            copy->in_use.store(false, std::memory_order_release);
        });
        return latest_;
    }

    /// Of the writer's array and the copies that it keeps.
    [[nodiscard]] std::size_t bytes() const
    {
        std::size_t capacity = items_.capacity();
        for (const auto& copy : copies_) {
            capacity += copy->items.capacity();
        }
        return capacity * sizeof(Item); // NOLINT(bugprone-sizeof-expression): it may be a pointer.
    }

private:
    struct Copy {
        explicit Copy(std::vector<Item> current) : items(std::move(current)) {}

        std::vector<Item> items;
        std::vector<std::uint32_t> stale;
        std::atomic<bool> in_use{false};
    };

    /// With an eighth to spare, since one item more would otherwise double a whole tree.
    static void grow(std::vector<Item>& items, std::size_t size)
    {
        if (size > items.capacity()) {
            items.reserve(size + size / 8 + 8);
        }
        items.resize(size);
    }

    /// Keeps one free copy, if there is any. It forgets the others, and those that a reader has
    /// held for so long that copying anew would be cheaper.
    std::shared_ptr<Copy> refresh_spare()
    {
        std::shared_ptr<Copy> spare;
        std::erase_if(copies_, [&](const std::shared_ptr<Copy>& copy) {
            if (copy->in_use.load(std::memory_order_acquire)) {
                return copy->stale.size() > 2 * items_.size();
            }
            if (!spare) {
                spare = copy;
            }
            return spare != copy;
        });
        if (!spare) {
            return nullptr;
        }
        grow(spare->items, items_.size());
        if (spare->stale.size() > items_.size() / 2) {
            spare->items = items_;
        } else {
            for (const std::uint32_t index : spare->stale) {
                spare->items[index] = items_[index];
            }
        }
        spare->stale.clear();
        return spare;
    }

    std::vector<Item> items_;
    std::vector<std::uint8_t> is_edited_;
    std::vector<std::uint32_t> edited_;
    std::vector<std::shared_ptr<Copy>> copies_;
    Published latest_;
};

} // namespace atrium::toolkit
