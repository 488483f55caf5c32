#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <vector>

#include <atrium/detail/platform.hpp>

namespace atrium::toolkit {

/// What a structure's writer remembers about each object, by slot. It is a paged array, and frees a
/// page with its last item, so a few objects in high slots do not keep the whole array alive.
template <class Item>
class SlotMap {
public:
    [[nodiscard]] std::size_t count() const { return count_; }

    [[nodiscard]] bool contains(std::uint32_t slot) const
    {
        return has_page(slot) && pages_[slot / page_size]->used[slot % page_size];
    }

    /// Returns null if the slot is empty.
    [[nodiscard]] const Item* find(std::uint32_t slot) const
    {
        return contains(slot) ? &pages_[slot / page_size]->items[slot % page_size] : nullptr;
    }

    [[nodiscard]] const Item& operator[](std::uint32_t slot) const
    {
        ATRIUM_ASSERT(contains(slot));
        return pages_[slot / page_size]->items[slot % page_size];
    }

    [[nodiscard]] Item& operator[](std::uint32_t slot)
    {
        ATRIUM_ASSERT(contains(slot));
        return pages_[slot / page_size]->items[slot % page_size];
    }

    /// Returns the slot's item, which is a default one if the slot was empty.
    Item& insert(std::uint32_t slot)
    {
        if (!has_page(slot)) {
            add_page(slot / page_size);
        }
        Page& page = *pages_[slot / page_size];
        if (!page.used[slot % page_size]) {
            page.used[slot % page_size] = true;
            page.items[slot % page_size] = Item();
            ++count_;
        }
        return page.items[slot % page_size];
    }

    /// Does nothing to an empty slot.
    void erase(std::uint32_t slot)
    {
        if (contains(slot)) {
            std::unique_ptr<Page>& page = pages_[slot / page_size];
            page->used[slot % page_size] = false;
            --count_;
            if (page->used.none()) {
                page.reset();
                --page_count_;
            }
        }
    }

    /// The slot may be empty.
    ATRIUM_ALWAYS_INLINE void prefetch(std::uint32_t slot) const
    {
        if (has_page(slot)) {
            platform::prefetch_whole(pages_[slot / page_size]->items[slot % page_size]);
        }
    }

    /// Calls `visit(slot, item)` in the order of the slots.
    template <class Visitor>
    void for_each(const Visitor& visit) const
    {
        for (std::uint32_t page = 0; page < pages_.size(); ++page) {
            for (std::uint32_t i = 0; pages_[page] && i < page_size; ++i) {
                if (pages_[page]->used[i]) {
                    visit(page * page_size + i, pages_[page]->items[i]);
                }
            }
        }
    }

    [[nodiscard]] std::size_t bytes() const
    {
        return pages_.capacity() * sizeof(std::unique_ptr<Page>) + page_count_ * sizeof(Page);
    }

private:
    /// In slots. Smaller pages are freed sooner; larger ones keep the table of pages in the cache.
    static constexpr std::uint32_t page_size = 128;

    struct Page {
        std::bitset<page_size> used;
        std::array<Item, page_size> items;
    };

    [[nodiscard]] bool has_page(std::uint32_t slot) const
    {
        return slot / page_size < pages_.size() && pages_[slot / page_size] != nullptr;
    }

    ATRIUM_NOINLINE void add_page(std::size_t page)
    {
        if (page >= pages_.size()) {
            pages_.resize(page + 1);
        }
        pages_[page] = std::make_unique<Page>();
        ++page_count_;
    }

    std::vector<std::unique_ptr<Page>> pages_;
    std::size_t page_count_ = 0;
    std::size_t count_ = 0;
};

} // namespace atrium::toolkit
