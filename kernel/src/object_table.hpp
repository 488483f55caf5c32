#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "block_pool.hpp"

namespace atrium {

/// Objects by slot, in pages that are shared with earlier copies until they are written to. A frame
/// therefore costs what changed in it, not what exists.
class ObjectTable {
public:
    using Entry = std::shared_ptr<const Object>;

    [[nodiscard]] const Object* at(std::uint32_t slot) const
    {
        const Page* page = page_at(slot);
        return page != nullptr ? page->entries[slot % fan_out].get() : nullptr;
    }

    [[nodiscard]] const Object* find(ObjectId id) const
    {
        const Object* object = at(id.slot);
        return object != nullptr && object->id == id ? object : nullptr;
    }

    /// For this table, or its copies.
    template <class... Arguments>
    [[nodiscard]] std::shared_ptr<Object> make(const Arguments&... arguments)
    {
        return std::allocate_shared<Object>(BlockPool::Allocator<Object>(*pool_), arguments...);
    }

    [[nodiscard]] Entry& edit(std::uint32_t slot)
    {
        if (slot / per_book >= books_.size()) {
            books_.resize(slot / per_book + 1);
        }
        return own(own(books_[slot / per_book]).entries[slot / fan_out % fan_out])
            .entries[slot % fan_out];
    }

    /// Skips the books and pages that the two share.
    template <class Visitor>
    void for_each_change(const ObjectTable& earlier, const Visitor& visit) const
    {
        const auto end = std::max(books_.size(), earlier.books_.size()) * per_book;
        for (std::uint32_t slot = 0; slot < end;) {
            if (book_at(slot) == earlier.book_at(slot)) {
                slot += per_book;
            } else if (page_at(slot) == earlier.page_at(slot)) {
                slot += fan_out;
            } else {
                visit_changes(earlier.page_at(slot), page_at(slot), visit);
                slot += fan_out;
            }
        }
    }

    /// A copy that later edits leave alone.
    [[nodiscard]] ObjectTable freeze()
    {
        ++edition_;
        return *this;
    }

private:
    static constexpr std::uint32_t fan_out = 32;
    static constexpr std::uint32_t per_book = fan_out * fan_out;

    template <class Child>
    struct Level {
        std::uint64_t edition = 0;
        std::array<Child, fan_out> entries;
    };
    using Page = Level<Entry>;
    using Book = Level<std::shared_ptr<Page>>;

    [[nodiscard]] const Book* book_at(std::uint32_t slot) const
    {
        return slot / per_book < books_.size() ? books_[slot / per_book].get() : nullptr;
    }
    [[nodiscard]] const Page* page_at(std::uint32_t slot) const
    {
        const Book* book = book_at(slot);
        return book != nullptr ? book->entries[slot / fan_out % fan_out].get() : nullptr;
    }

    template <class Visitor>
    static void visit_changes(const Page* earlier, const Page* later, const Visitor& visit)
    {
        for (std::uint32_t i = 0; i < fan_out; ++i) {
            const Object* before = earlier != nullptr ? earlier->entries[i].get() : nullptr;
            const Object* after = later != nullptr ? later->entries[i].get() : nullptr;
            if (before != after) {
                visit(before, after);
            }
        }
    }

    template <class Node>
    Node& own(std::shared_ptr<Node>& node) const
    {
        if (!node || node->edition != edition_) {
            node = node ? std::make_shared<Node>(*node) : std::make_shared<Node>();
            node->edition = edition_;
        }
        return *node;
    }

    /// Before the books, so that it outlasts them.
    std::shared_ptr<BlockPool> pool_ = std::make_shared<BlockPool>();
    std::vector<std::shared_ptr<Book>> books_;
    std::uint64_t edition_ = 0;
};

} // namespace atrium
