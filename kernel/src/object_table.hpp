#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include <atrium/detail/platform.hpp>

#include "block_pool.hpp"

namespace atrium {

/// Objects by slot, in pages that frames share until they are written to. A frame therefore costs
/// what changed in it, not what exists.
class ObjectTable {
public:
    [[nodiscard]] const Object* at(std::uint32_t slot) const
    {
        const Page* page = page_at(slot);
        return page != nullptr ? (*page)[slot % per_page] : nullptr;
    }

    [[nodiscard]] const Object* find(ObjectId id) const
    {
        const Object* object = at(id.slot);
        return object != nullptr && object->id == id ? object : nullptr;
    }

    /// Skips the books and pages that the two share.
    template <class Visitor>
    void for_each_change(const ObjectTable& earlier, const Visitor& visit) const
    {
        for (std::uint32_t book = 0; book < std::max(books_.size(), earlier.books_.size());
             ++book) {
            compare(earlier.book_at(book), book_at(book),
                    [&](const Page* before, const Page* after) { compare(before, after, visit); });
        }
    }

private:
    friend class ObjectTableEditor;

    static constexpr std::uint32_t per_page = 16;
    static constexpr std::uint32_t per_book = 32 * per_page;
    using Page = std::array<const Object*, per_page>;
    using Book = std::array<Page*, per_book / per_page>;

    [[nodiscard]] const Book* book_at(std::uint32_t index) const
    {
        return index < books_.size() ? books_[index] : nullptr;
    }
    [[nodiscard]] const Page* page_at(std::uint32_t slot) const
    {
        const Book* book = book_at(slot / per_book);
        return book != nullptr ? (*book)[slot % per_book / per_page] : nullptr;
    }

    /// Visits the entries that differ. A level that is null has only nulls.
    template <class Level, class Visitor>
    static void compare(const Level* earlier, const Level* later, const Visitor& visit)
    {
        if (earlier == later) {
            return;
        }
        static constexpr Level empty{};
        const Level& before = earlier != nullptr ? *earlier : empty;
        const Level& after = later != nullptr ? *later : empty;
        // As bits first, since a branch on each cannot be predicted.
        std::uint32_t differing = 0;
        ATRIUM_UNROLL(32)
        for (std::size_t i = empty.size(); i > 0; --i) {
            differing = 2 * differing + static_cast<std::uint32_t>(before[i - 1] != after[i - 1]);
        }
        for (; differing != 0; differing &= differing - 1) {
            const int i = std::countr_zero(differing);
            visit(before[i], after[i]);
        }
    }

    std::vector<Book*> books_;
    std::shared_ptr<const void> lease_;
};

/// The writer's table.
class ObjectTableEditor {
public:
    struct Discard {
        void operator()(const Object* object) const { store->retire(object); }
        BlockPool* store;
    };
    /// An object that is not yet in the table.
    using Draft = std::unique_ptr<Object, Discard>;

    ObjectTableEditor() = default;
    ObjectTableEditor(const ObjectTableEditor&) = delete;
    ObjectTableEditor& operator=(const ObjectTableEditor&) = delete;

    ~ObjectTableEditor()
    {
        const auto abandon_each = [&](const auto& entries, const auto& look_into) {
            for (const auto* entry : entries) {
                if (entry != nullptr) {
                    look_into(*entry);
                    store_->abandon(entry);
                }
            }
        };
        abandon_each(table_.books_, [&](const auto& book) {
            abandon_each(book, [&](const auto& page) {
                abandon_each(page, [](const Object& /*object*/) {});
            });
        });
    }

    [[nodiscard]] const ObjectTable& table() const { return table_; }

    template <class... Arguments>
    [[nodiscard]] Draft draft(const Arguments&... arguments)
    {
        return {store_->make<Object>(arguments...), {store_.get()}};
    }

    /// After this, `put` cannot fail for that slot until the next `freeze`.
    const Object*& prepare(std::uint32_t slot)
    {
        constexpr std::uint32_t per_page = ObjectTable::per_page;
        constexpr std::uint32_t per_book = ObjectTable::per_book;
        const std::uint32_t book = slot / per_book;
        if (book >= table_.books_.size()) {
            table_.books_.resize(book + 1);
        }
        ObjectTable::Page& page = own(own(table_.books_[book])[slot % per_book / per_page]);
        store_->prepare_to_retire();
        return page[slot % per_page];
    }

    /// Either may be null. What was there is returned, and lasts until the next edit or `freeze`.
    const Object* put(std::uint32_t slot, Draft object)
    {
        const Object*& entry = prepare(slot);
        const Object* const before = std::exchange(entry, object.release());
        if (before != nullptr) {
            store_->retire(before);
        }
        return before;
    }

    /// A copy that later edits leave alone.
    [[nodiscard]] ObjectTable freeze()
    {
        ObjectTable frozen = table_;
        frozen.lease_ = store_->freeze();
        return frozen;
    }

private:
    template <class Level>
    Level& own(Level*& level)
    {
        if (level == nullptr) {
            level = store_->make<Level>();
        } else if (!store_->is_new(level)) {
            store_->prepare_to_retire();
            store_->retire(std::exchange(level, store_->make<Level>(*level)));
        }
        return *level;
    }

    std::shared_ptr<BlockPool> store_ = std::make_shared<BlockPool>();
    ObjectTable table_;
};

} // namespace atrium
