// Keeps the tree over objects current, at a cost that follows what changed in each frame, and not
// only on average. It is a dynamic BVH, and a frame takes four steps:
// 1. Each object that moved has its box rewritten. Each that went, or jumped far, has its lane
//    cleared. Its node is marked, unless the box that the parent has for that node still serves.
// 2. The marked nodes are refitted, from the bottom up. One whose children would fit in its parent
//    is dissolved into it. As nodes spread, the objects that lead them are taken out as strays.
// 3. New objects, and those that were taken out, go down the path that adds the least surface area.
//    Those that end at the same taken lane become one subtree with what was there.
// 4. The treelets that insertions have worn most are rebuilt; see object_treelets.cpp.
//
// The tree is built afresh only if most of its objects would have to be inserted anyway.
//
// Besides the invariants of node.hpp: each object with triangles has one leaf, whose box is its
// padded bounds; every node but the root has two children or more; and `leaves_` and `states_` say
// where each object and node hangs. All of this runs during World::build, and readers see published
// copies.

#include "object_tree.hpp"

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>

#include "node_lanes.hpp"
#include "wide_tree.hpp"

namespace atrium::bvh {
namespace {

/// A node whose area grows by some share has pushed about that share of its objects across its old
/// sides. One stray is chosen for this many of those. Fewer keep queries faster, and cost more
/// insertions.
constexpr float crossings_per_stray = 1.4F;
/// A node counts as having this many more objects, since rays feel the growth of small ones most.
constexpr std::uint32_t small_node_bias = 6;
/// To stay out of a full node, an object may enlarge another by this multiple of the full one's
/// area. More saves nodes, and leaves them overlapping more.
constexpr float max_detour = 1.5F;
/// A node any higher than this seldom has a child that holds only objects.
constexpr int max_detour_height = 3;

/// In changes: how far ahead an object's link is prefetched, and then the node that it names.
constexpr std::size_t link_lookahead = 10;
constexpr std::size_t node_lookahead = 5;
/// A tree of no more nodes takes half a megabyte, so a pass over all of it needs no prefetching.
constexpr std::size_t cached_nodes = 2300;

/// Whether an object has moved by more than its own size, and by more than the usual distance
/// between the objects below its node.
bool has_jumped(const Node& node, std::uint32_t objects, const PackedBox& before,
                const PackedBox& after)
{
    const Float4 step = after.low - before.low;
    const Float4 reach = simd::max(step, -step);
    if (simd::all_xyz(reach <= simd::max_xyz(after.high - after.low))) {
        return false;
    }
    const float distance = simd::max_xyz(reach)[0];
    return distance * distance * static_cast<float>(objects) > packed_bounds(node).half_area();
}

/// Empties scratch space, and frees it if this frame needed little of it.
template <class Item>
void recycle(std::vector<Item>& scratch, std::size_t changes)
{
    scratch.clear();
    if (scratch.capacity() > 4 * changes + 512) {
        scratch.shrink_to_fit();
    }
}

} // namespace

ObjectTree::Nodes ObjectTree::apply(const Frame& frame, std::span<const Change> changes)
{
    if (frame.object_count() > index_limit) {
        throw Error("bvh holds at most " + std::to_string(index_limit) + " objects");
    }
    if (states_.empty() || !follow(frame, changes)) {
        rebuild(frame);
    }
    recycle(strays_, changes.size());
    recycle(arrivals_, changes.size());
    recycle(arrival_nodes_, changes.size());
    recycle(overflow_, changes.size());
    recycle(items_, changes.size());
    recycle(free_nodes_, changes.size());
    Nodes published = nodes_.publish();
#ifndef NDEBUG
    if (checks_.is_due(frame, changes)) {
        check_invariants(*published, frame);
    }
#endif
    return published;
}

std::optional<std::uint32_t> ObjectTree::only_slot(const Nodes& nodes)
{
    const auto& children = nodes->front().children;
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

bool ObjectTree::follow(const Frame& frame, std::span<const Change> changes)
{
    if (changes.empty()) {
        return true;
    }
    const std::size_t most = frame.object_count() / 2;
    if (changes.size() > most &&
        std::cmp_greater(std::ranges::count(changes, Change::Kind::add, &Change::kind), most)) {
        return false;
    }
    edit_leaves(changes);
    static_cast<void>(refit(0));
    take_out_strays();
    static_cast<void>(refit(0));
    if (arrivals_.size() > most) {
        return false;
    }
    const std::size_t insertions = arrivals_.size();
    insert_arrivals();
    place_overflow();
    repair(changes.size(), insertions);
    close_gaps();
    return states_[0].height <= max_depth;
}

ATRIUM_FLATTEN void ObjectTree::edit_leaves(std::span<const Change> changes)
{
    // With several changes to a node, finding out which nodes to refit costs more than it saves.
    const bool marks_all = changes.size() > 2 * states_.size();
    for (std::uint32_t node = 1; marks_all && node < states_.size(); ++node) {
        states_[node].needs_refit = true;
        states_[states_[node].link / width].marked_lanes |= 1U << states_[node].link % width;
    }
    const bool is_cached = marks_all && states_.size() <= cached_nodes;
    const auto slot_at = [&](std::size_t i) {
        return toolkit::slot_of(changes[std::min(i, changes.size() - 1)]);
    };
    for (std::size_t i = 0; i < changes.size(); ++i) {
        toolkit::prefetch_ahead(changes, i);
        if (!is_cached) {
            leaves_.prefetch(slot_at(i + link_lookahead));
            if (const Link* const soon = leaves_.find(slot_at(i + node_lookahead))) {
                prefetch(nodes_[*soon / width]);
                platform::prefetch(&states_[*soon / width]);
            }
        }
        edit_leaf(changes[i], marks_all);
    }
}

void ObjectTree::edit_leaf(const Change& change, bool all_are_marked)
{
    const std::uint32_t slot = toolkit::slot_of(change);
    const Link* const link = leaves_.find(slot);
    // An update keeps the mesh.
    const bool is_in =
        change.kind == Change::Kind::update ? link != nullptr : toolkit::in_structure(change.after);
    if (link == nullptr) {
        if (is_in) {
            arrivals_.emplace_back(leaf_box(*change.after), slot);
        }
        return;
    }
    const std::uint32_t node = *link / width;
    ATRIUM_ASSERT(nodes_[node].children[*link % width] == (instance_bits | slot));
    if (!is_in) {
        take_out(*link, removal_refund);
        leaves_.erase(slot);
        mark(node);
        return;
    }
    const PackedBox box = leaf_box(*change.after);
    const NodeState& state = states_[node];
    Node& content = nodes_.edit(node);
    if (!all_are_marked &&
        has_jumped(content, state.objects, lane_box(content, *link % width), box)) [[unlikely]] {
        arrivals_.emplace_back(box, slot);
        take_out(*link, removal_refund);
        mark(node);
        return;
    }
    set_lane_box(content, *link % width, box);
    if (!all_are_marked && node != 0 && !state.needs_refit &&
        (change.kind == Change::Kind::rebuild ||
         !encloses(lane_box(nodes_[state.link / width], state.link % width), box))) {
        mark(node);
    }
}

/// Clears an object's lane, and takes `refund` off the wear of the nodes above.
ATRIUM_NOINLINE void ObjectTree::take_out(Link link, std::uint32_t refund)
{
    std::uint32_t node = link / width;
    nodes_.edit(node).clear(link % width);
    states_[node].lost_a_child = true;
    for (;; node = states_[node].link / width) {
        NodeState& state = states_[node];
        --state.objects;
        state.wear -= std::min(state.wear, refund);
        if (node == 0) {
            return;
        }
    }
}

/// Has refit() recompute a node's box, and marks the path to it.
void ObjectTree::mark(std::uint32_t node)
{
    states_[node].needs_refit = true;
    while (node != 0) {
        const Link link = states_[node].link;
        node = link / width;
        std::uint8_t& lanes = states_[node].marked_lanes;
        if (std::exchange(lanes, lanes | 1U << link % width) != 0) {
            return;
        }
    }
}

/// Returns the node's new box, or nothing if the old one stands.
ATRIUM_FLATTEN std::optional<PackedBox> ObjectTree::refit(std::uint32_t node)
{
    NodeState& state = states_[node];
    for (std::uint32_t lanes = std::exchange(state.marked_lanes, 0); lanes != 0;
         lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        const std::uint32_t child = nodes_[node].children[lane];
        const std::optional<PackedBox> box = refit(child);
        if (!box) {
            continue;
        }
        const PackedBox old = lane_box(nodes_[node], lane);
        if (!encloses(old, *box)) {
            note_spread(child, old, *box);
        }
        if (states_[child].lost_a_child && dissolve(child)) {
            state.needs_refit = state.lost_a_child = true;
        } else if (!simd::all_xyz((old.low == box->low) & (old.high == box->high))) {
            set_lane_box(nodes_.edit(node), lane, *box);
            state.needs_refit = true;
        }
    }
    if (!state.needs_refit || node == 0) {
        return {};
    }
    state.needs_refit = false;
    if (state.lost_a_child) {
        dissolve_children(node);
    }
    return packed_bounds(nodes_[node]);
}

/// Objects that drift push a node's sides out into its neighbours. Now and then, this picks the
/// object that leads the fastest side, however deep it lies. All nodes add to one count, so each
/// gets its share of the picks and needs no count of its own.
void ObjectTree::note_spread(std::uint32_t node, const PackedBox& before, const PackedBox& after)
{
    // A frame that moves most objects looks for no jumps, so this is where they show.
    if (after.half_area() > 2 * before.half_area()) {
        for (const std::uint32_t child : nodes_[node].children) {
            if (is_leaf(child)) {
                strays_.push_back(index_of(child));
            }
        }
    }
    const Float4 size = after.high - after.low;
    const Float4 rims = yzx(size) + yzx(yzx(size));
    const Float4 lower = simd::max(before.low - after.low, Float4{}) * rims;
    const Float4 upper = simd::max(after.high - before.high, Float4{}) * rims;
    const Float4 both = lower + upper;
    spread_ += (both[0] + both[1] + both[2]) *
               static_cast<float>(states_[node].objects + small_node_bias) /
               (crossings_per_stray * after.half_area());
    if (spread_ < 1) {
        return;
    }
    spread_ = 0;
    const std::array growth{lower[0], upper[0], lower[1], upper[1], lower[2], upper[2]};
    const auto side = std::ranges::max_element(growth) - growth.begin();
    while (!is_leaf(node)) {
        const Row& row = nodes_[node].planes[side];
        const auto* const leader =
            side % 2 == 0 ? std::ranges::min_element(row) : std::ranges::max_element(row);
        node = nodes_[node].children[leader - row.begin()];
    }
    strays_.push_back(index_of(node));
}

void ObjectTree::take_out_strays()
{
    for (const std::uint32_t slot : strays_) {
        const Link link = leaves_[slot];
        const Node& node = nodes_[link / width];
        // It may have been chosen twice.
        if (node.children[link % width] == (instance_bits | slot)) {
            arrivals_.emplace_back(lane_box(node, link % width), slot);
            take_out(link, stray_refund);
            mark(link / width);
        }
    }
}

/// Gives the room that a node has gained to a child that is small enough.
ATRIUM_NOINLINE void ObjectTree::dissolve_children(std::uint32_t node)
{
    const auto room = static_cast<std::uint32_t>(std::popcount(free_lanes(nodes_[node])));
    for (const std::uint32_t child : nodes_[node].children) {
        if (child != no_child && !is_leaf(child) && states_[child].objects <= room + 1 &&
            dissolve(child)) {
            return;
        }
    }
}

/// Hands a node's children to its parent if that has room for them, which saves a test and a node.
ATRIUM_NOINLINE bool ObjectTree::dissolve(std::uint32_t node)
{
    states_[node].lost_a_child = false;
    const Link link = states_[node].link;
    const std::uint32_t parent = link / width;
    std::uint32_t room = free_lanes(nodes_[parent]) | 1U << link % width;
    std::uint32_t used = ~free_lanes(nodes_[node]) & ((1U << width) - 1);
    if (std::popcount(used) > std::popcount(room)) {
        return false;
    }
    nodes_.edit(parent).clear(link % width);
    for (; used != 0; used &= used - 1, room &= room - 1) {
        const int lane = std::countr_zero(used);
        put(parent * width + std::countr_zero(room), nodes_[node].children[lane],
            lane_box(nodes_[node], lane));
    }
    free_node(node);
    update_heights(parent);
    return true;
}

/// The lane of a full node that a box should go down. Near the leaves it prefers a child with room.
std::uint32_t ObjectTree::choose_lane(std::uint32_t node, const PackedBox& box) const
{
    const Node& parent = nodes_[node];
    LaneCosts costs = insertion_costs(parent, box);
    const std::uint32_t cheapest = cheapest_lane(costs);
    const auto objects_in = [&](std::uint32_t lane) {
        // A leaf counts as full. It reads the root's state, which saves a branch.
        const std::uint32_t child = parent.children[lane];
        const std::uint32_t objects = states_[is_leaf(child) ? 0 : child].objects;
        return is_leaf(child) ? std::uint32_t{width} : objects;
    };
    if (states_[node].height > max_detour_height || objects_in(cheapest) != width) {
        return cheapest;
    }
    const float penalty = max_detour * union_of(lane_box(parent, cheapest), box).half_area();
    for (std::uint32_t half = 0; half < 2; ++half) {
        const auto count = [&](std::uint32_t i) {
            return static_cast<std::int32_t>(objects_in(4 * half + i));
        };
        costs[half] +=
            Int4{count(0), count(1), count(2), count(3)} == int{width} ? penalty : Float4{};
    }
    return cheapest_lane(costs);
}

/// All go down a level before any goes down the next, so the processor can overlap their steps.
ATRIUM_FLATTEN void ObjectTree::insert_arrivals()
{
    arrival_nodes_.assign(arrivals_.size(), 0);
    while (!arrivals_.empty()) {
        std::size_t left = 0;
        for (std::size_t i = 0; i < arrivals_.size(); ++i) {
            if (std::uint32_t node = arrival_nodes_[i]; descend(arrivals_[i], node)) {
                arrivals_[left] = arrivals_[i];
                arrival_nodes_[left++] = node;
            }
        }
        arrivals_.resize(left);
    }
}

/// Takes an object on to a child of `node`, whose box it enlarges. Returns false if the object has
/// gone into a free lane instead, or into `overflow_`.
bool ObjectTree::descend(const BuildItem& item, std::uint32_t& node)
{
    NodeState& state = states_[node];
    state.wear += insertion_wear;
    if (state.wear > max_wear_per_object * ++state.objects + width * insertion_wear) {
        queue(node);
    }
    const PackedBox box = item.box();
    if (const std::uint32_t room = free_lanes(nodes_[node]); room != 0) {
        put(node * width + std::countr_zero(room), instance_bits | item.first(), box);
        return false;
    }
    const std::uint32_t lane = choose_lane(node, box);
    const std::uint32_t child = nodes_[node].children[lane];
    const PackedBox old = lane_box(nodes_[node], lane);
    const PackedBox merged = union_of(old, box);
    const bool grows = !encloses(old, box);
    // Going on down would add the growth here, and as much again at the next level. A new node adds
    // the merged area once.
    if (is_leaf(child) || (grows && merged.half_area() > 2 * old.half_area())) {
        overflow_.push_back({item, static_cast<Link>(node * width + lane)});
        return false;
    }
    prefetch(nodes_[child]);
    if (grows) {
        set_lane_box(nodes_.edit(node), lane, merged);
    }
    node = child;
    return true;
}

/// Builds a subtree in each lane that has overflowed. A chunk of the world that arrives in one
/// frame so gets a proper tree, where pairing its objects one by one would make a long chain.
void ObjectTree::place_overflow()
{
    std::ranges::sort(overflow_, {}, [](const Overflow& each) {
        return std::uint64_t{each.link} << 32U | each.item.first();
    });
    for (auto next = overflow_.begin(); next != overflow_.end();) {
        const Link link = next->link;
        const Node& parent = nodes_[link / width];
        items_.assign(1, item_for(parent.children[link % width], lane_box(parent, link % width)));
        for (; next != overflow_.end() && next->link == link; ++next) {
            items_.push_back(next->item);
        }
        const std::uint32_t subtree = new_node();
        graft(subtree);
        put(link, subtree, packed_bounds(nodes_[subtree]));
        update_heights(link / width);
    }
}

void ObjectTree::put(Link link, std::uint32_t child, const PackedBox& box)
{
    Node& node = nodes_.edit(link / width);
    node.children[link % width] = child;
    set_lane_box(node, link % width, box);
    record_link(link, child);
}

void ObjectTree::record_link(Link link, std::uint32_t child)
{
    if (is_leaf(child)) {
        leaves_.insert(index_of(child)) = link;
    } else if (child != no_child) {
        states_[child].link = link;
    }
}

void ObjectTree::check_invariants(std::span<const Node> nodes, const Frame& frame) const
{
    const std::size_t found = check_tree(nodes, [](std::uint32_t /*slot*/, const Box& /*box*/) {});
    ATRIUM_ASSERT(found == leaves_.count() && states_.size() == nodes.size());
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        const NodeState& state = states_[node];
        std::uint32_t objects = 0;
        for (const std::uint32_t child : nodes[node].children) {
            const bool is_node = child != no_child && !is_leaf(child);
            objects +=
                is_node ? states_[child].objects : static_cast<std::uint32_t>(is_leaf(child));
            ATRIUM_ASSERT(!is_node || states_[child].height < state.height);
        }
        ATRIUM_ASSERT(state.objects == objects && state.marked_lanes == 0);
        ATRIUM_ASSERT(node == 0 ||
                      (nodes[state.link / width].children[state.link % width] == node &&
                       std::popcount(free_lanes(nodes[node])) <= int{width} - 2));
    }
    frame.for_each_object([&](const Object& object) {
        const Link* const link = leaves_.find(object.id.slot);
        ATRIUM_ASSERT(toolkit::in_structure(&object) == (link != nullptr));
        if (link != nullptr) {
            const Node& node = nodes[*link / width];
            ATRIUM_ASSERT(node.children[*link % width] == (instance_bits | object.id.slot));
            ATRIUM_ASSERT(node.box(*link % width).contains(object.bounds));
        }
    });
}

} // namespace atrium::bvh
