// Keeps the tree over objects current, at a cost that depends on what changed. It is a dynamic BVH
// with fattened boxes, refits, and a full rebuild now and then.
// - A moving object's box is fattened in the direction of its motion. While the object stays
//   inside, a move costs nothing more. When it leaves, the boxes above it are refitted.
// - A new object goes down the path that adds the least surface area. If few objects changed in the
//   frame, one that has strayed from its node is reinserted in the same way.
// - The tree is rebuilt once its nodes have grown too much, or once half as many objects as it was
//   built with have come, gone or been reinserted. A rebuild also gives back unused memory.
//
// Besides the invariants of node.hpp, each object with triangles has one leaf and one LeafRecord,
// which names that leaf's lane. All of this runs during World::build; readers see published copies.

#include "object_tree.hpp"

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/detail/instances.hpp>

#include "wide_tree.hpp"

namespace atrium::bvh {
namespace {

/// A node's degradation reaches 1 at this multiple of the area that it was built with. The cap
/// keeps a few nodes that have grown hugely from forcing a rebuild.
constexpr float full_degradation_growth = 4;
/// The tree is rebuilt above this mean degradation, which is a growth in area of about a third.
/// Less would keep queries faster, and rebuild more often.
constexpr double max_mean_degradation = 0.1;

/// A box is fattened for this many more moves like the last, but by no more than this share of its
/// size. Fatter boxes need fewer refits, and are hit by more rays.
constexpr float moves_ahead = 16;
constexpr float max_fattening = 0.15F;

/// Strays are reinserted only in a frame that changes under one in this many objects. When more
/// move, refitting them all and rebuilding now and then is the cheaper way.
constexpr std::size_t reinsertion_divisor = 8;

PackedBox fattened(const PackedBox& box, Float4 move)
{
    const Float4 most = (box.high - box.low) * max_fattening;
    const Float4 room = simd::max(simd::min(move * moves_ahead, most), -most);
    return {box.low + simd::min(room, Float4{}), box.high + simd::max(room, Float4{})};
}

/// Whether `stored` contains `box`, and is not much larger.
bool still_fits(const PackedBox& stored, const PackedBox& box)
{
    const Float4 spare = (box.high - box.low) * (2 * max_fattening) - (box.low - stored.low) -
                         (stored.high - box.high);
    return simd::max_xyz(
               simd::max(simd::max(stored.low - box.low, box.high - stored.high), -spare))[0] <= 0;
}

/// The lane in which `box` would add the least surface area.
std::uint32_t cheapest_lane(const Node& node, const Box& box)
{
    std::uint32_t cheapest = 0;
    std::pair least(infinity, infinity);
    for (std::uint32_t lane = 0; lane < width; ++lane) {
        const float own_area = toolkit::half_area(box);
        std::pair cost(own_area, 0.0F);
        if (node.children[lane] != no_child) {
            const float area = toolkit::half_area(node.box(lane));
            const float merged = toolkit::half_area(node.box(lane).merged(box));
            // Pairing with a leaf makes a new node.
            cost = {is_leaf(node.children[lane]) ? merged + own_area : merged - area + own_area,
                    area};
        }
        if (cost < least) {
            least = cost;
            cheapest = lane;
        }
    }
    return cheapest;
}

} // namespace

ObjectTree::Nodes ObjectTree::apply(const Frame& frame, std::span<const Change> changes)
{
    if (frame.object_count() > index_limit) {
        throw Error("bvh holds at most " + std::to_string(index_limit) + " objects");
    }
    bool usable = nodes_.size() > 0;
    for (std::size_t i = 0; i < changes.size() && usable; ++i) {
        toolkit::prefetch_ahead(changes, i);
        // A record is found through its object, so it is prefetched after the object has arrived.
        leaves_.prefetch(toolkit::slot_of(changes[std::min(i + 6, changes.size() - 1)]));
        usable = apply(changes[i], changes.size() < built_count_ / reinsertion_divisor);
    }
    refit();
    if (!usable || total_degradation_ > max_mean_degradation * nodes_.size()) {
        // The loop above may have stopped short of some removals.
        for (const Change& change : changes) {
            if (!toolkit::in_structure(change.after)) {
                leaves_.erase(toolkit::slot_of(change));
            }
        }
        rebuild(frame);
    }
    Nodes published = nodes_.publish();
#ifndef NDEBUG
    if (checks_.is_due(frame, changes)) {
        check_invariants(*published, frame);
    }
#endif
    return published;
}

ATRIUM_FLATTEN bool ObjectTree::apply(const Change& change, bool may_reinsert)
{
    const std::uint32_t slot = toolkit::slot_of(change);
    const bool is_in = toolkit::in_structure(change.after);
    // An update keeps the mesh.
    const bool was_in =
        change.kind == Change::Kind::update ? is_in : toolkit::in_structure(change.before);
    if (was_in != is_in && ++churn_ > built_count_ / 2) {
        return false;
    }
    if (!was_in) {
        return !is_in || insert(slot, toolkit::padded_bounds(*change.after));
    }
    LeafRecord& record = leaves_[slot];
    const PackedBox tight =
        is_in ? PackedBox::of(toolkit::padded_bounds(*change.after)) : PackedBox();
    if (is_in && still_fits(PackedBox::of(record.box), tight)) {
        return true;
    }
    const ChildRef link = record.link;
    ATRIUM_ASSERT(nodes_[link.node].children[link.lane] == (instance_bits | slot));
    Node& node = nodes_.edit(link.node);
    schedule_refit(link.node);
    node.clear(link.lane);
    if (!is_in) {
        leaves_.erase(slot);
        return true;
    }
    const Box box =
        fattened(tight, to_float4(change.after->position) - to_float4(change.before->position))
            .unpacked();
    // It has strayed if it has moved by half its node's side since it was inserted. A cube's half
    // area is three times its side squared, hence the 12.
    if (may_reinsert &&
        12 * (box.min() - record.inserted_at).squaredNorm() > states_[link.node].built_area) {
        return ++churn_ <= built_count_ / 2 && insert(slot, box);
    }
    node.children[link.lane] = instance_bits | slot;
    node.set_box(link.lane, record.box = box);
    return true;
}

std::optional<std::uint32_t> ObjectTree::only_slot() const
{
    const auto& children = nodes_[0].children;
    const std::uint32_t child = std::ranges::max(children);
    if (std::ranges::count(children, no_child) == width - 1 && is_leaf(child)) {
        return index_of(child);
    }
    return {};
}

std::size_t ObjectTree::bytes() const
{
    return nodes_.bytes() + states_.capacity() * sizeof(NodeState) + leaves_.bytes();
}

void ObjectTree::rebuild(const Frame& frame)
{
    std::vector<BuildItem> items;
    items.reserve(frame.object_count());
    frame.for_each_object([&](const Object& object) {
        if (toolkit::in_structure(&object)) {
            items.emplace_back(PackedBox::of(toolkit::padded_bounds(object)), object.id.slot);
        }
    });
    nodes_.assign(instance_tree(items, workers_.get()));
    states_ = std::vector<NodeState>(nodes_.size());
    needs_refit_ = std::vector<std::uint64_t>();
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
        states_[node].built_area = toolkit::half_area(nodes_[node].bounds());
        for (std::uint32_t lane = 0; lane < width; ++lane) {
            record_link({node, lane}, nodes_[node].children[lane]);
        }
    }
    total_degradation_ = 0;
    built_count_ = items.size();
    churn_ = 0;
}

bool ObjectTree::insert(std::uint32_t slot, const Box& box)
{
    ChildRef link;
    for (int depth = 1; depth < max_depth; ++depth) {
        link.lane = cheapest_lane(nodes_[link.node], box);
        const std::uint32_t child = nodes_[link.node].children[link.lane];
        const Box occupied = nodes_[link.node].box(link.lane);
        if (child == no_child) {
            put(link, instance_bits | slot, box);
            return true;
        }
        if (is_leaf(child)) {
            const std::uint32_t pair = nodes_.size();
            states_.push_back(
                {.link = link, .built_area = toolkit::half_area(occupied.merged(box))});
            put({pair, 0}, child, occupied);
            put({pair, 1}, instance_bits | slot, box);
            put(link, pair, occupied.merged(box));
            return true;
        }
        // The box is enlarged at once, so that the frame's next insertion sees it.
        put(link, child, occupied.merged(box));
        link.node = child;
    }
    return false;
}

void ObjectTree::put(ChildRef link, std::uint32_t child, const Box& box)
{
    Node& node = nodes_.edit(link.node);
    node.children[link.lane] = child;
    node.set_box(link.lane, box);
    record_link(link, child);
    schedule_refit(link.node);
}

void ObjectTree::record_link(ChildRef link, std::uint32_t child)
{
    if (is_leaf(child)) {
        const Box box = nodes_[link.node].box(link.lane);
        leaves_.insert(index_of(child)) = {link, box, box.min()};
    } else if (child != no_child) {
        states_[child].link = link;
    }
}

void ObjectTree::schedule_refit(std::uint32_t node)
{
    if (node / 64 >= needs_refit_.size()) {
        needs_refit_.resize(node / 64 + 1);
    }
    needs_refit_[node / 64] |= std::uint64_t{1} << node % 64;
}

ATRIUM_FLATTEN void ObjectTree::refit()
{
    for (std::size_t word = needs_refit_.size(); word-- > 0;) {
        while (needs_refit_[word] != 0) {
            const int bit = 63 - std::countl_zero(needs_refit_[word]);
            needs_refit_[word] ^= std::uint64_t{1} << bit;
            refit(static_cast<std::uint32_t>(64 * word + bit));
        }
    }
}

void ObjectTree::refit(std::uint32_t node)
{
    NodeState& state = states_[node];
    const Box bounds = nodes_[node].bounds();
    const float area = bounds.isEmpty() ? 0 : toolkit::half_area(bounds);
    const float degradation =
        area > state.built_area
            ? std::min((area / state.built_area - 1) / (full_degradation_growth - 1), 1.0F)
            : 0;
    total_degradation_ += degradation - std::exchange(state.degradation, degradation);
    if (node == 0) {
        return;
    }

    const auto [parent, lane] = state.link;
    ATRIUM_ASSERT(parent < node && nodes_[parent].children[lane] == node);
    const Box stored = nodes_[parent].box(lane);
    if (bounds.isEmpty()) {
        // The empty node stays in the array until the next rebuild.
        nodes_.edit(parent).clear(lane);
        schedule_refit(parent);
    } else if (stored.min() != bounds.min() || stored.max() != bounds.max()) {
        nodes_.edit(parent).set_box(lane, bounds);
        schedule_refit(parent);
    }
}

void ObjectTree::check_invariants(std::span<const Node> nodes, const Frame& frame) const
{
    const std::size_t found = check_tree(nodes, [&](std::uint32_t slot, const Box& box) {
        const LeafRecord& record = leaves_[slot];
        ATRIUM_ASSERT(nodes[record.link.node].children[record.link.lane] == (instance_bits | slot));
        ATRIUM_ASSERT(box.contains(record.box));
    });
    ATRIUM_ASSERT(found == leaves_.count() && states_.size() == nodes.size());
    frame.for_each_object([&](const Object& object) {
        ATRIUM_ASSERT(toolkit::in_structure(&object)
                          ? leaves_[object.id.slot].box.contains(object.bounds)
                          : !leaves_.contains(object.id.slot));
    });
}

} // namespace atrium::bvh
