#pragma once

// The table of a world's objects, by slot.
//
// Problem: every build publishes an immutable table, and must cost only what changed.
//
// Method: a persistent radix tree with path copying. A vector points to directories, a directory to
// pages, and a page to objects. The first write to a node after a freeze copies it, and all other
// nodes stay shared with earlier frames. Two frames are compared by skipping the nodes they share.
//
// Invariants:
// - A node that a frame has seen never changes.
// - An object lies in the slot that its id names.
// - A null node stands for one that is all null. Removing a node's last entry removes the node.
//
// Threads: any thread may read a frozen ObjectTable. ObjectTableEditor is for the writer.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <atrium/detail/platform.hpp>

#include "block_pool.hpp"

namespace atrium {

/// One version of the table.
class ObjectTable {
public:
    [[nodiscard]] const Object* at(std::uint32_t slot) const
    {
        const Page* page = page_at(slot);
        return page != nullptr ? (*page)[slot % slots_per_page] : nullptr;
    }

    [[nodiscard]] const Object* find(ObjectId id) const
    {
        const Object* object = at(id.slot);
        return object != nullptr && object->id == id ? object : nullptr;
    }

    /// Calls `visit(before, after)` for each slot that differs, in the order of the slots.
    template <class Visitor>
    void for_each_change(const ObjectTable& earlier, const Visitor& visit) const
    {
        for (std::uint32_t directory = 0;
             directory < std::max(directories_.size(), earlier.directories_.size()); ++directory) {
            compare(earlier.directory_at(directory), directory_at(directory),
                    [&](const Page* before, const Page* after) { compare(before, after, visit); });
        }
    }

private:
    friend class ObjectTableEditor;

    /// One edit copies a page and a directory, so smaller nodes make sparse edits cheaper. Larger
    /// ones shorten the vector that every freeze copies. Each fills a block of the pool.
    static constexpr std::uint32_t slots_per_page = sizeof(Object) / sizeof(void*);
    static constexpr std::uint32_t slots_per_directory = slots_per_page * slots_per_page;
    using Page = std::array<const Object*, slots_per_page>;
    using Directory = std::array<Page*, slots_per_directory / slots_per_page>;

    [[nodiscard]] const Directory* directory_at(std::uint32_t index) const
    {
        return index < directories_.size() ? directories_[index] : nullptr;
    }
    [[nodiscard]] const Page* page_at(std::uint32_t slot) const
    {
        const Directory* directory = directory_at(slot / slots_per_directory);
        return directory != nullptr ? (*directory)[slot % slots_per_directory / slots_per_page]
                                    : nullptr;
    }

    /// Visits the entries that differ between two pages or two directories. Either may be null.
    template <class Level, class Visitor>
    static void compare(const Level* earlier, const Level* later, const Visitor& visit)
    {
        if (earlier == later) {
            return;
        }
        static constexpr Level empty{};
        const Level& before = earlier != nullptr ? *earlier : empty;
        const Level& after = later != nullptr ? *later : empty;
        // The differences are gathered in a mask, since a branch on each cannot be predicted.
        static_assert(empty.size() <= 32);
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

    std::vector<Directory*> directories_;
    /// Keeps the nodes and objects of a frozen table alive.
    std::shared_ptr<const void> pin_;
};

/// The writer's version of the table, which owns the pool.
class ObjectTableEditor {
public:
    struct Retire {
        void operator()(const Object* object) const { pool->retire(object); }
        BlockPool* pool;
    };
    /// An object that is not yet in the table. It goes back to the pool if an edit is refused.
    using NewObject = std::unique_ptr<Object, Retire>;

    ObjectTableEditor() = default;
    ObjectTableEditor(const ObjectTableEditor&) = delete;
    ObjectTableEditor& operator=(const ObjectTableEditor&) = delete;

    [[nodiscard]] const ObjectTable& table() const { return table_; }

    template <class... Arguments>
    [[nodiscard]] NewObject make_object(const Arguments&... arguments)
    {
        return {pool_->make<Object>(arguments...), {pool_.get()}};
    }

    /// A cheaper copy, for an edit that keeps the mesh. It must replace the original or be dropped.
    [[nodiscard]] NewObject make_version(const Object& original)
    {
        return {pool_->make_version(original), {pool_.get()}};
    }

    [[nodiscard]] const Object* find(ObjectId id) const
    {
        const Object* object = at(id.slot);
        return object != nullptr && object->id == id ? object : nullptr;
    }

    /// Starts to fetch an object that is likely to be edited soon after this slot's.
    ATRIUM_ALWAYS_INLINE void prefetch_after(std::uint32_t slot) const
    {
        // Only a run of edits gets as far as an open page.
        if (const Object* soon = is_open(slot) ? at(slot + lookahead) : nullptr) {
            platform::prefetch_whole(*soon);
        }
    }

    /// Makes a slot writable. After this, put() and erase() cannot throw for it until the next
    /// edit.
    const Object*& prepare(std::uint32_t slot)
    {
        if (!is_open(slot)) {
            open(slot);
        }
        pool_->prepare_to_retire();
        return (*open_page_)[slot - open_slot_];
    }

    /// Returns the object that was in its slot, or null. That lasts until the next edit or
    /// freeze().
    const Object* put(NewObject object)
    {
        const Object*& entry = prepare(object->id.slot);
        const Object* const before = std::exchange(entry, object.release());
        if (before != nullptr) {
            ATRIUM_ASSERT(before->id == entry->id);
            pool_->hand_over(*before, *entry);
            pool_->retire(before);
        }
        return before;
    }

    /// Empties a slot, and returns its object, which lasts until the next edit or freeze().
    const Object& erase(std::uint32_t slot)
    {
        const Object* const before = std::exchange(prepare(slot), nullptr);
        ATRIUM_ASSERT(before != nullptr && before->id.slot == slot);
        constexpr std::uint32_t slots_per_directory = ObjectTable::slots_per_directory;
        ObjectTable::Directory*& directory = table_.directories_[slot / slots_per_directory];
        if (retire_if_empty(
                (*directory)[slot % slots_per_directory / ObjectTable::slots_per_page])) {
            open_page_ = nullptr;
            retire_if_empty(directory);
        }
        while (!table_.directories_.empty() && table_.directories_.back() == nullptr) {
            table_.directories_.pop_back();
        }
        // The object comes last, since retiring a node could free an object that no frame has seen.
        pool_->retire(before);
        return *before;
    }

    /// Gives back the memory of removed objects; see BlockPool::trim().
    void trim() { pool_->trim(); }

    /// Returns a copy that later edits leave alone.
    [[nodiscard]] ObjectTable freeze()
    {
        ObjectTable frozen = table_;
        frozen.pin_ = pool_->freeze();
        open_page_ = nullptr;
        return frozen;
    }

private:
    /// In slots. Applications often move objects in the order in which they added them, and a few
    /// updates take about as long as a cache miss.
    static constexpr std::uint32_t lookahead = 3;

    [[nodiscard]] bool is_open(std::uint32_t slot) const
    {
        return open_page_ != nullptr && slot - open_slot_ < ObjectTable::slots_per_page;
    }

    [[nodiscard]] const Object* at(std::uint32_t slot) const
    {
        return is_open(slot) ? (*open_page_)[slot - open_slot_] : table_.at(slot);
    }

    ATRIUM_NOINLINE void open(std::uint32_t slot)
    {
        constexpr std::uint32_t slots_per_page = ObjectTable::slots_per_page;
        constexpr std::uint32_t slots_per_directory = ObjectTable::slots_per_directory;
        const std::uint32_t directory = slot / slots_per_directory;
        if (directory >= table_.directories_.size()) {
            table_.directories_.resize(directory + 1);
        }
        open_page_ = &make_writable(make_writable(
            table_.directories_[directory])[slot % slots_per_directory / slots_per_page]);
        open_slot_ = slot - slot % slots_per_page;
    }

    /// `level` must be writable, so that retiring it cannot throw.
    template <class Level>
    bool retire_if_empty(Level*& level)
    {
        ATRIUM_ASSERT(pool_->is_new(level));
        const bool is_empty =
            std::ranges::all_of(*level, [](const void* entry) { return entry == nullptr; });
        if (is_empty) {
            pool_->retire(std::exchange(level, nullptr));
        }
        return is_empty;
    }

    /// Makes the node if it is null, and copies it if a frame has seen it.
    template <class Level>
    Level& make_writable(Level*& level)
    {
        if (level == nullptr) {
            level = pool_->make<Level>();
        } else if (!pool_->is_new(level)) {
            pool_->prepare_to_retire();
            pool_->retire(std::exchange(level, pool_->make<Level>(*level)));
        }
        return *level;
    }

    std::shared_ptr<BlockPool> pool_ = std::make_shared<BlockPool>();
    ObjectTable table_;
    /// The page that was last made writable, or null, and its first slot. It spares a run of edits
    /// the walk down the tree.
    ObjectTable::Page* open_page_ = nullptr;
    std::uint32_t open_slot_ = 0;
};

} // namespace atrium
