#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <boost/align/aligned_allocator.hpp>

#include <atrium/query.hpp>
#include <atrium/toolkit/internal/wide.hpp>

namespace atrium::generic {

/// Objects of consecutive ages, under a small tree of their bounds. An object's rank is its index
/// by age, and its place is its index among the leaves.
struct BoundsBlock {
    static constexpr std::size_t levels = 3;
    /// The top level has up to eight nodes, and each node has eight boxes.
    static constexpr std::size_t capacity = 4096;
    static constexpr std::size_t ranks_per_word = 64;

    struct alignas(platform::cache_line) Node {
        wide::Planes planes;
    };
    template <class Item>
    using AlignedVector =
        std::vector<Item, boost::alignment::aligned_allocator<Item, platform::cache_line>>;

    /// Its objects have an Object::order from this up, and those of earlier blocks are below it.
    std::uint64_t first_order = 0;
    /// Level 0 has the objects' padded bounds, by place. Box `i` of a higher level contains node
    /// `i` of the level below. A box with nothing in it is inside out.
    std::array<std::vector<Node>, levels> nodes;
    /// The rank at each place. It is padded, to a whole word, with ranks that are not in use.
    AlignedVector<std::uint16_t> ranks;
    /// By rank, and padded likewise. The id of a removed object is null.
    AlignedVector<ObjectId> ids;
    std::vector<LayerMask> layers;
    /// A bit for each rank, which is set if its object has a solid face.
    std::array<std::uint64_t, capacity / ranks_per_word> solid{};
    /// Layers that all of its objects are on.
    LayerMask common_layers = all_layers;
    /// How many ranks have been given out, and how many of those objects remain.
    std::size_t used = 0;
    std::size_t living = 0;
    /// How far the tree has decayed since it was built: roughly, how often a box of level 1 has
    /// doubled in size.
    float decay = 0;
};

/// The bounds of all of a frame's objects, laid out for culling. bounds_table.cpp has the method.
class BoundsTable {
public:
    /// Catches up with a snapshot, at a cost that follows what differs from the last one.
    void follow(const Snapshot& snapshot);

    /// The oldest first.
    [[nodiscard]] std::span<const BoundsBlock> blocks() const { return blocks_; }

private:
    /// An object on its way into a rebuilt block.
    struct Entry {
        Box box;
        ObjectId id;
        LayerMask layers;
        bool solid;
    };
    /// What is sorted when a tree is built.
    struct Leaf {
        std::array<float, 3> centre;
        std::uint32_t rank;
    };

    /// Returns false if an object has appeared that is older than one in the table.
    [[nodiscard]] bool apply_changes(const Frame& frame, const Frame& earlier);
    void update(const Object& before, const Object* after);
    /// Adds `added_`, which must all be newer than the objects in the table.
    void append_added();
    void rebuild_decayed(std::size_t most);
    void rebuild(std::size_t index);
    void collect_entries(const BoundsBlock& block);
    /// Gives the next rank of a block to an object, whose box is still to be set.
    void append(BoundsBlock& block, const Entry& entry);
    static void split(std::span<Leaf> leaves);

    /// It is empty during an update, so that an exception leads to a new table next time.
    std::optional<Snapshot> followed_;
    std::vector<BoundsBlock> blocks_;
    /// Each object's place in its block, by slot.
    std::vector<std::uint16_t> places_;
    /// Above the Object::order of everything in the table.
    std::uint64_t next_order_ = 0;

    std::vector<std::pair<const Object*, const Object*>> changes_;
    std::vector<const Object*> added_;
    std::vector<Entry> entries_;
    std::vector<Leaf> leaves_;
};

} // namespace atrium::generic
