#include "brick_map.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

/// Copy on write: returns the value for changing, after copying it if another version shares it.
template <class Type>
Type& own(std::shared_ptr<Type>& shared)
{
    if (shared.use_count() > 1) {
        shared = std::make_shared<Type>(*shared);
    }
    return *shared;
}

} // namespace

BrickKeys::BrickKeys(std::vector<Cell> keys) : keys_(std::move(keys))
{
    if (!std::ranges::is_sorted(keys_, ColumnOrder())) {
        std::ranges::sort(keys_, ColumnOrder());
    }
    keys_.erase(std::unique(keys_.begin(), keys_.end(), same_cell), keys_.end());
}

std::size_t BrickKeys::index_of(const Cell& key) const
{
    const auto found = std::ranges::lower_bound(keys_, key, ColumnOrder());
    return found != end() && same_cell(*found, key) ? found - begin() : size();
}

BrickKeys BrickKeys::with(const BrickKeys& other) const
{
    BrickKeys result;
    std::ranges::set_union(keys_, other.keys_, std::back_inserter(result.keys_), ColumnOrder());
    return result;
}

BrickKeys BrickKeys::without(const BrickKeys& other) const
{
    BrickKeys result;
    std::ranges::set_difference(keys_, other.keys_, std::back_inserter(result.keys_),
                                ColumnOrder());
    return result;
}

BrickOrGap BrickMap::locate(const Cell& key) const
{
    const auto leaf = std::ranges::lower_bound(pages_, page_of(key), {}, &PageRef::key);
    if (leaf == pages_.end() || leaf->key != page_of(key)) {
        return {};
    }
    const Column& column = (*leaf->page)[slot_of(key)];
    const auto slot = std::ranges::lower_bound(column, key.y(), {}, &Slot::y);
    if (slot == column.end()) {
        return {};
    }
    if (slot->y == key.y()) {
        return {.entry = slot->entry.get()};
    }
    return {.floor = slot == column.begin() ? nullptr : std::prev(slot)->entry.get()};
}

const BrickEntry* BrickMap::lowest_in(const Cell& key) const
{
    const auto leaf = std::ranges::lower_bound(pages_, page_of(key), {}, &PageRef::key);
    if (leaf == pages_.end() || leaf->key != page_of(key)) {
        return nullptr;
    }
    const Column& column = (*leaf->page)[slot_of(key)];
    return column.empty() ? nullptr : column.front().entry.get();
}

void BrickMap::for_each_in(const BrickRange& range,
                           FunctionRef<void(const BrickEntry&)> visit) const
{
    const PageKey last = page_of(range.last);
    for (auto leaf = std::ranges::lower_bound(pages_, page_of(range.first), {}, &PageRef::key);
         leaf != pages_.end() && leaf->key <= last; ++leaf) {
        const Cell corner(leaf->key.second * 8, 0, leaf->key.first * 8);
        const Cell low = range.first.max(corner);
        const Cell high = range.last.min(corner + 7);
        for (Cell key = low; key.z() <= high.z(); ++key.z()) {
            for (key.x() = low.x(); key.x() <= high.x(); ++key.x()) {
                const Column& column = (*leaf->page)[slot_of(key)];
                for (auto slot = std::ranges::lower_bound(column, range.first.y(), {}, &Slot::y);
                     slot != column.end() && slot->y <= range.last.y(); ++slot) {
                    visit(*slot->entry);
                }
            }
        }
    }
}

void BrickMap::for_each(FunctionRef<void(const BrickEntry&)> visit) const
{
    using Limits = std::numeric_limits<std::int64_t>;
    for_each_in({Cell::Constant(Limits::min()), Cell::Constant(Limits::max())}, visit);
}

BrickKeys BrickMap::keys_of(Residence residence) const
{
    std::vector<Cell> keys;
    for_each([&](const BrickEntry& entry) {
        if (entry.is_evicted() == (residence == Residence::evicted)) {
            keys.push_back(entry.key);
        }
    });
    return BrickKeys(std::move(keys));
}

BrickEntry& BrickMap::edit(const Cell& key)
{
    ATRIUM_ASSERT(find(key) != nullptr);
    return own(std::ranges::lower_bound(edit_column(key), key.y(), {}, &Slot::y)->entry);
}

void BrickMap::insert(const Cell& key)
{
    ATRIUM_ASSERT(find(key) == nullptr);
    Column& column = edit_column(key);
    column.insert(std::ranges::lower_bound(column, key.y(), {}, &Slot::y),
                  {key.y(), std::make_shared<BrickEntry>(BrickEntry{key})});
    measure_gaps(column);
    ++size_;
}

void BrickMap::erase(const Cell& key)
{
    ATRIUM_ASSERT(find(key) != nullptr);
    Column& column = edit_column(key);
    column.erase(std::ranges::lower_bound(column, key.y(), {}, &Slot::y));
    measure_gaps(column);
    --size_;
    const auto leaf = std::ranges::lower_bound(pages_, page_of(key), {}, &PageRef::key);
    if (std::ranges::all_of(*leaf->page, &Column::empty)) {
        pages_.erase(leaf);
    }
}

BrickMap::Column& BrickMap::edit_column(const Cell& key)
{
    auto leaf = std::ranges::lower_bound(pages_, page_of(key), {}, &PageRef::key);
    if (leaf == pages_.end() || leaf->key != page_of(key)) {
        leaf = pages_.insert(leaf, {page_of(key), std::make_shared<Page>()});
    }
    return own(leaf->page)[slot_of(key)];
}

void BrickMap::measure_gaps(Column& column)
{
    for (std::size_t i = 0; i < column.size(); ++i) {
        const std::int64_t gap = i + 1 < column.size() ? column[i + 1].y - column[i].y - 1 : 0;
        ATRIUM_ASSERT(gap >= 0);
        if (column[i].entry->gap != gap) {
            own(column[i].entry).gap = gap;
        }
    }
}

} // namespace atrium::rooms
