#pragma once

// The sparse store of bricks. It is a persistent map: a copy shares its pages and entries with the
// original, and copies one only when it is written to. A new version therefore costs little more
// than what changed. A map is written to only by the thread that copied it, before it is published.

#include <memory>
#include <span>
#include <vector>

#include <atrium/function_ref.hpp>

#include "voxelize/brick.hpp"

namespace atrium::rooms {

struct CrossingRuns;
struct DistanceField;
struct AscentField;
struct Basins;
struct BasinSummary;
struct WallSamples;
struct BorderPatch;

/// Identifies a room, a pocket, or a connected part of the outside.
using PartId = std::uint32_t;

/// All that is known about one brick. The records are in the order in which they are computed. Each
/// is immutable, so versions share whatever an edit leaves alone.
struct BrickEntry {
    Cell key;
    /// How many bricks are missing before the next one up; 0 at the top of the column.
    std::int64_t gap = 0;
    std::shared_ptr<const Brick> brick{};
    std::shared_ptr<const CrossingRuns> runs{};
    std::shared_ptr<const DistanceField> distances{};
    std::shared_ptr<const AscentField> ascent{};
    std::shared_ptr<const Basins> basins{};
    std::shared_ptr<const BasinSummary> summary{};
    /// The part that each of the summary's fragments belongs to.
    std::vector<PartId> owners{};
    std::shared_ptr<const WallSamples> walls{};
    std::shared_ptr<const std::vector<BorderPatch>> patches{};

    /// An evicted brick has no records, and keeps only its key, its gap and its owners.
    [[nodiscard]] bool is_evicted() const { return brick == nullptr; }
};

/// Whether a brick has its records.
enum class Residence : std::uint8_t { resident, evicted };

/// What the map has at one key: a brick, or a gap between two bricks of a column. If neither member
/// is set, the space is the outside.
struct BrickOrGap {
    const BrickEntry* entry = nullptr;
    /// In a gap, the brick below it.
    const BrickEntry* floor = nullptr;
};

/// A set of bricks' keys, sorted in ColumnOrder.
class BrickKeys {
public:
    BrickKeys() = default;
    explicit BrickKeys(std::vector<Cell> keys);

    [[nodiscard]] auto begin() const { return keys_.begin(); }
    [[nodiscard]] auto end() const { return keys_.end(); }
    [[nodiscard]] std::size_t size() const { return keys_.size(); }
    [[nodiscard]] bool empty() const { return keys_.empty(); }
    [[nodiscard]] const Cell& operator[](std::size_t index) const { return keys_[index]; }
    /// Returns size() if the key is not in the set.
    [[nodiscard]] std::size_t index_of(const Cell& key) const;
    [[nodiscard]] bool contains(const Cell& key) const { return index_of(key) < size(); }

    /// These return the union and the difference of two sets.
    [[nodiscard]] BrickKeys with(const BrickKeys& other) const;
    [[nodiscard]] BrickKeys without(const BrickKeys& other) const;

private:
    std::vector<Cell> keys_;
};

/// All of space, as columns of bricks. Missing bricks between two bricks of a column are a gap. No
/// face reaches into a gap, so it is all air or all matter, however tall it is. The space beyond a
/// column's ends is the outside, and so are columns without bricks.
///
/// A page or an entry is changed in place if its reference count is one. The original of a copy
/// must therefore stay alive for as long as the copy is being changed.
class BrickMap {
public:
    [[nodiscard]] BrickOrGap locate(const Cell& key) const;
    [[nodiscard]] const BrickEntry* find(const Cell& key) const { return locate(key).entry; }
    /// Returns the lowest brick in the column of `key`, or null if it has none.
    [[nodiscard]] const BrickEntry* lowest_in(const Cell& key) const;
    [[nodiscard]] std::size_t size() const { return size_; }
    void for_each_in(const BrickRange& range, FunctionRef<void(const BrickEntry&)> visit) const;
    void for_each(FunctionRef<void(const BrickEntry&)> visit) const;
    [[nodiscard]] BrickKeys keys_of(Residence residence) const;

    /// Returns an entry that no other version shares. The brick must exist.
    [[nodiscard]] BrickEntry& edit(const Cell& key);
    /// Adds an entry that has only its key and gap. The brick must not exist yet.
    void insert(const Cell& key);
    void erase(const Cell& key);

private:
    struct Slot {
        std::int64_t y;
        std::shared_ptr<BrickEntry> entry;
    };
    /// Sorted by y.
    using Column = std::vector<Slot>;
    /// Eight columns by eight. Larger pages would make an edit copy more, and smaller ones would
    /// lengthen the list of pages that each version copies.
    using Page = std::array<Column, 64>;
    /// Z, then x.
    using PageKey = std::pair<std::int64_t, std::int64_t>;
    struct PageRef {
        PageKey key;
        std::shared_ptr<Page> page;
    };

    [[nodiscard]] static PageKey page_of(const Cell& key) { return {key.z() >> 3, key.x() >> 3}; }
    [[nodiscard]] static int slot_of(const Cell& key)
    {
        return static_cast<int>((key.z() & 7) * 8 + (key.x() & 7));
    }
    [[nodiscard]] Column& edit_column(const Cell& key);
    static void measure_gaps(Column& column);

    /// Sorted by key. No page is empty.
    std::vector<PageRef> pages_;
    std::size_t size_ = 0;
};

/// Looks up cells one after another, and searches the map only when the brick changes.
class BrickCursor {
public:
    explicit BrickCursor(const BrickMap& map) : map_(map) {}

    [[nodiscard]] const BrickOrGap& locate(const Cell& cell)
    {
        if (const Cell key = brick_of(cell); !same_cell(key, key_)) {
            key_ = key;
            place_ = map_.locate(key);
        }
        return place_;
    }

    /// Where there is no brick, cells count as air.
    [[nodiscard]] bool is_air(const Cell& cell)
    {
        const BrickEntry* entry = locate(cell).entry;
        return entry == nullptr || entry->brick->air[index_in_brick(cell)];
    }

private:
    const BrickMap& map_;
    Cell key_ = Cell::Constant(std::numeric_limits<std::int64_t>::max());
    BrickOrGap place_;
};

} // namespace atrium::rooms
