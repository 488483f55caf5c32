// The table of bounds that a Visibility handle culls.
//
// Problem: a view lists thousands of objects, the oldest first. A structure finds them in spatial
// order, and fetching each one's age and sorting by it costs far more than finding it.
//
// Method: the objects are cut by age into blocks of up to 4,096. Each block has an implicit 8-wide
// tree over its boxes, built by median splits. A search marks the ranks that it finds, and reads
// the marks back in order. A moved object only enlarges the boxes above it, a new one takes the
// next place in the last block, and a removed one leaves a gap. A block that has decayed is
// rebuilt, together with any neighbours that fit in it. Blocks are small, so no frame rebuilds
// much.
//
// Invariants:
// - Blocks, and the ranks within each, are in order of age.
// - `ranks` is a permutation, and `places_` leads to each living object's entry in it.
// - A box contains all that lies below it. So the answers do not depend on the table's history.

#include "bounds_table.hpp"

#include <algorithm>
#include <bit>

#include <atrium/toolkit/bounds.hpp>

#include "solid_faces.hpp"

namespace atrium::generic {
namespace {

/// A box that no plane test passes. It is finite, so that a product with zero is not a NaN.
const Box no_bounds(Vec3::Constant(1e30F), Vec3::Constant(-1e30F));

/// A block is rebuilt once its decay reaches this much for each object. That is about when the
/// boxes of level 1 have doubled in size, or a quarter of the objects are new.
constexpr float max_decay = 0.1F;
/// What a removal adds to the decay, so that a block is rebuilt before a third of it is gaps.
constexpr float decay_of_a_removal = 0.25F;
/// A frame may rebuild one block, and one more for this many changes.
constexpr std::size_t changes_per_rebuild = 1024;
/// How many changes ahead an object is prefetched.
constexpr std::size_t change_lookahead = 8;

bool has_a_solid_face(const Object& object)
{
    for (const auto& part : object.mesh.parts()) {
        const bool is_all_air = part->materials.empty() && object.material == air_material;
        for (std::uint32_t i = 0; !is_all_air && i < part->triangles.size(); ++i) {
            if (is_solid_face(object, *part, i)) {
                return true;
            }
        }
    }
    return false;
}

Box box_at(const BoundsBlock& block, std::size_t level, std::size_t index)
{
    const wide::Planes& planes = block.nodes[level][index / wide::width].planes;
    const std::size_t lane = index % wide::width;
    return {Vec3(planes[0][lane], planes[2][lane], planes[4][lane]),
            Vec3(planes[1][lane], planes[3][lane], planes[5][lane])};
}

void store_box(BoundsBlock::Node& node, std::size_t lane, const Box& box)
{
    ATRIUM_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
        node.planes[2 * axis][lane] = box.min()[axis];
        node.planes[2 * axis + 1][lane] = box.max()[axis];
    }
}

/// Sets an object's box, and enlarges those above it.
ATRIUM_FLATTEN void set_leaf(BoundsBlock& block, std::size_t place, const Box& box)
{
    store_box(block.nodes[0][place / wide::width], place % wide::width, box);
    for (std::size_t level = 1; level < BoundsBlock::levels; ++level) {
        place /= wide::width;
        const Box before = box_at(block, level, place);
        if (before.contains(box)) {
            return;
        }
        const Box after = before.merged(box);
        store_box(block.nodes[level][place / wide::width], place % wide::width, after);
        if (const float size = after.sizes().sum(); level == 1 && size > 0) {
            block.decay += 1 - std::max(before.sizes().sum(), 0.0F) / size;
        }
    }
}

void set_solid(BoundsBlock& block, std::size_t rank, bool solid)
{
    std::uint64_t& word = block.solid[rank / BoundsBlock::ranks_per_word];
    const std::uint64_t bit = std::uint64_t{1} << rank % BoundsBlock::ranks_per_word;
    word = solid ? word | bit : word & ~bit;
}

bool is_solid(const BoundsBlock& block, std::size_t rank)
{
    return (block.solid[rank / BoundsBlock::ranks_per_word] >> rank % BoundsBlock::ranks_per_word &
            1U) != 0;
}

/// Makes room for one more word of ranks.
void extend(BoundsBlock& block)
{
    const std::size_t size = block.ranks.size() + BoundsBlock::ranks_per_word;
    while (block.ranks.size() < size) {
        block.ranks.push_back(static_cast<std::uint16_t>(block.ranks.size()));
    }
    block.ids.resize(size);
    block.layers.resize(size);
    BoundsBlock::Node empty;
    for (std::size_t lane = 0; lane < wide::width; ++lane) {
        store_box(empty, lane, no_bounds);
    }
    std::size_t count = size;
    for (auto& level : block.nodes) {
        count = (count + wide::width - 1) / wide::width;
        level.resize(count, empty);
    }
}

float relative_decay(const BoundsBlock& block)
{
    return block.living == 0 ? infinity : block.decay / static_cast<float>(block.living);
}

} // namespace

void BoundsTable::follow(const Snapshot& snapshot)
{
    const std::optional<Snapshot> earlier = std::exchange(followed_, std::nullopt);
    if (earlier && apply_changes(snapshot.frame(), earlier->frame())) {
        rebuild_decayed(1 + changes_.size() / changes_per_rebuild);
    } else {
        blocks_.clear();
        added_.clear();
        snapshot.frame().for_each_object([&](const Object& object) { added_.push_back(&object); });
        next_order_ = 0;
        append_added();
        added_ = std::vector<const Object*>();
        rebuild_decayed(blocks_.size());
    }
    followed_ = snapshot;
}

bool BoundsTable::apply_changes(const Frame& frame, const Frame& earlier)
{
    changes_.clear();
    added_.clear();
    frame.for_each_change(earlier, [&](const Object* before, const Object* after) {
        changes_.emplace_back(before, after);
    });
    for (std::size_t i = 0; i < changes_.size(); ++i) {
        const auto& soon = changes_[std::min(i + change_lookahead, changes_.size() - 1)];
        for (const Object* object : {soon.first, soon.second}) {
            if (object != nullptr) {
                platform::prefetch_whole(*object);
            }
        }
        const auto [before, after] = changes_[i];
        const bool stays = before != nullptr && after != nullptr && before->id == after->id &&
                           before->order == after->order;
        if (before != nullptr) {
            update(*before, stays ? after : nullptr);
        }
        if (after != nullptr && !stays) {
            // A handle that is pinned to an earlier snapshot gets removed objects back.
            if (after->order < next_order_) {
                return false;
            }
            added_.push_back(after);
        }
    }
    append_added();
    return true;
}

void BoundsTable::update(const Object& before, const Object* after)
{
    BoundsBlock& block =
        *std::prev(std::ranges::upper_bound(blocks_, before.order, {}, &BoundsBlock::first_order));
    const std::size_t place = places_[before.id.slot];
    const std::size_t rank = block.ranks[place];
    ATRIUM_ASSERT(block.ids[rank] == before.id);
    if (after == nullptr) {
        block.ids[rank] = {};
        --block.living;
        block.decay += decay_of_a_removal;
        set_solid(block, rank, false);
    } else if (after->mesh.identity() != before.mesh.identity() ||
               after->material != before.material) {
        set_solid(block, rank, has_a_solid_face(*after));
    }
    if (after != nullptr && after->layers != before.layers) {
        block.layers[rank] = after->layers;
        block.common_layers &= after->layers;
    }
    set_leaf(block, place, is_solid(block, rank) ? toolkit::padded_bounds(*after) : no_bounds);
}

void BoundsTable::append_added()
{
    std::ranges::sort(added_, {}, &Object::order);
    for (const Object* object : added_) {
        if (blocks_.empty() || blocks_.back().used == BoundsBlock::capacity) {
            blocks_.emplace_back().first_order = object->order;
        }
        if (object->id.slot >= places_.size()) {
            places_.resize(object->id.slot + 1);
        }
        BoundsBlock& block = blocks_.back();
        const bool solid = has_a_solid_face(*object);
        const Entry entry{solid ? toolkit::padded_bounds(*object) : no_bounds, object->id,
                          object->layers, solid};
        append(block, entry);
        set_leaf(block, block.used - 1, entry.box);
        next_order_ = object->order + 1;
    }
}

void BoundsTable::append(BoundsBlock& block, const Entry& entry)
{
    if (block.used == block.ranks.size()) {
        extend(block);
    }
    const std::size_t rank = block.used++;
    ++block.living;
    block.ids[rank] = entry.id;
    block.layers[rank] = entry.layers;
    block.common_layers &= entry.layers;
    set_solid(block, rank, entry.solid);
    places_[entry.id.slot] = static_cast<std::uint16_t>(rank);
}

void BoundsTable::rebuild_decayed(std::size_t most)
{
    for (; most > 0 && !blocks_.empty(); --most) {
        const auto worst = std::ranges::max_element(blocks_, {}, relative_decay);
        if (relative_decay(*worst) < max_decay) {
            return;
        }
        rebuild(static_cast<std::size_t>(worst - blocks_.begin()));
    }
}

void BoundsTable::collect_entries(const BoundsBlock& block)
{
    for (std::size_t rank = 0; rank < block.used; ++rank) {
        if (const ObjectId id = block.ids[rank]) {
            entries_.push_back({box_at(block, 0, places_[id.slot]), id, block.layers[rank],
                                is_solid(block, rank)});
        }
    }
}

void BoundsTable::rebuild(std::size_t index)
{
    std::size_t living = blocks_[index].living;
    std::size_t end = index + 1;
    while (index > 0 && living + blocks_[index - 1].living <= BoundsBlock::capacity) {
        living += blocks_[--index].living;
    }
    while (end < blocks_.size() && living + blocks_[end].living <= BoundsBlock::capacity) {
        living += blocks_[end++].living;
    }
    entries_.clear();
    for (std::size_t i = index; i < end; ++i) {
        collect_entries(blocks_[i]);
    }
    blocks_.erase(blocks_.begin() + index + (living == 0 ? 0 : 1), blocks_.begin() + end);
    if (living == 0) {
        return;
    }

    // The vectors keep their memory.
    BoundsBlock& block = blocks_[index];
    std::ranges::for_each(block.nodes, [](auto& level) { level.clear(); });
    block.ranks.clear();
    block.ids.clear();
    block.solid = {};
    block.common_layers = all_layers;
    block.used = block.living = 0;
    leaves_.clear();
    for (const Entry& entry : entries_) {
        const Vec3 centre = entry.box.center();
        leaves_.push_back(
            {{centre.x(), centre.y(), centre.z()}, static_cast<std::uint32_t>(block.used)});
        append(block, entry);
    }
    split(leaves_);
    for (std::size_t place = 0; place < leaves_.size(); ++place) {
        const Entry& entry = entries_[leaves_[place].rank];
        block.ranks[place] = static_cast<std::uint16_t>(leaves_[place].rank);
        places_[entry.id.slot] = static_cast<std::uint16_t>(place);
        set_leaf(block, place, entry.box);
    }
    block.decay = 0;
}

/// Splits across the widest axis. The first part's size is a power of two, so that no node lies on
/// both sides of a split above it.
void BoundsTable::split(std::span<Leaf> leaves)
{
    if (leaves.size() <= wide::width) {
        return;
    }
    Box centres;
    for (const Leaf& leaf : leaves) {
        centres.extend(Vec3(leaf.centre.data()));
    }
    Eigen::Index axis = 0;
    centres.sizes().maxCoeff(&axis);
    const std::size_t first = std::bit_ceil(leaves.size()) / 2;
    std::ranges::nth_element(leaves, leaves.begin() + first, {},
                             [axis](const Leaf& leaf) { return leaf.centre[axis]; });
    split(leaves.first(first));
    split(leaves.subspan(first));
}

} // namespace atrium::generic
