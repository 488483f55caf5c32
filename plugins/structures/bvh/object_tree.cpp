// Keeps the tree over objects current, at a cost that follows what changed in each frame, and not
// only on average. It is a dynamic BVH, and a frame takes four steps:
// 1. Each object that moved has its box rewritten. Each that went, or jumped far, has its lane
//    cleared. A node is marked if an object sticks out of it, or if it is left nearly empty.
// 2. The marked nodes are refitted, from the bottom up. One whose children would fit in its parent
//    is dissolved into it. As nodes spread, the objects that lead them are taken out as strays.
// 3. New objects, and those that were taken out, go down the path that adds the least surface area.
//    Those that end at the same taken lane become one subtree with what was there. Nodes that they
//    have enlarged much are refitted.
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
constexpr float max_detour = 1;
/// A node that loses an object keeps its box and its place, since an arrival often fills the lane
/// again. It is refitted, and merged if it can be, once it has this many free lanes.
constexpr int room_to_merge = 5;
/// It is also refitted if an arrival multiplies its area by more than this, so that a box does not
/// keep all the space in which objects have been. Less costs refits, and speeds queries.
constexpr float growth_to_refit = 1.1F;

/// In changes: how far ahead an object's link is prefetched, and then the node that it names.
constexpr std::size_t link_lookahead = 10;
constexpr std::size_t node_lookahead = 5;
/// A tree of no more nodes takes half a megabyte, so it needs no prefetching.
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
    recycle(descents_, changes.size());
    recycle(choices_, changes.size());
    recycle(set_aside_, changes.size());
    recycle(vacated_, changes.size());
    for (std::vector<std::uint32_t>& level : marked_) {
        recycle(level, changes.size());
    }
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
    marked_.resize(states_[0].height + 1);
    edit_leaves(changes);
    mark_vacated();
    count_departures(removal_refund);
    refit();
    take_out_strays();
    count_departures(stray_refund);
    refit();
    if (arrivals_.size() > most) {
        return false;
    }
    insert_arrivals();
    place_overflow();
    marked_.resize(states_[0].height + 1);
    refit();
    repair(changes.size(), arrivals_.size());
    close_gaps();
    return states_[0].height <= max_depth;
}

ATRIUM_FLATTEN void ObjectTree::edit_leaves(std::span<const Change> changes)
{
    // With several changes to a node, finding out which nodes to refit costs more than it saves.
    const bool marks_all = changes.size() > 2 * states_.size();
    for (std::uint32_t node = 1; marks_all && node < states_.size(); ++node) {
        mark(node);
    }
    const bool is_cached = states_.size() <= cached_nodes;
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
        take_out(*link);
        leaves_.erase(slot);
        return;
    }
    const PackedBox box = leaf_box(*change.after);
    const NodeState& state = states_[node];
    Node& content = nodes_.edit(node);
    if (!all_are_marked &&
        has_jumped(content, state.objects, lane_box(content, *link % width), box)) [[unlikely]] {
        arrivals_.emplace_back(box, slot);
        take_out(*link);
        return;
    }
    set_lane_box(content, *link % width, box);
    if (!all_are_marked && node != 0 && !state.needs_refit &&
        (change.kind == Change::Kind::rebuild ||
         !encloses(lane_box(nodes_[state.link / width], state.link % width), box))) {
        mark(node);
    }
}

/// Clears an object's lane. count_departures() must follow.
void ObjectTree::take_out(Link link)
{
    nodes_.edit(link / width).clear(link % width);
    vacated_.push_back(link / width);
}

/// Marks those of the vacated nodes that have much to gain from a refit.
ATRIUM_FLATTEN void ObjectTree::mark_vacated()
{
    for (const std::uint32_t node : vacated_) {
        if (count_lanes(free_lanes(nodes_[node])) >= room_to_merge) {
            mark_loss(node);
        }
    }
}

/// Takes the objects that have left off the counts of the nodes above, and `refund` off their wear.
/// All go up a level together, since the length of each one's path cannot be predicted.
void ObjectTree::count_departures(std::uint32_t refund)
{
    while (!vacated_.empty()) {
        std::size_t left = 0;
        for (const std::uint32_t node : vacated_) {
            NodeState& state = states_[node];
            --state.objects;
            state.wear -= std::min(state.wear, refund);
            vacated_[left] = state.link / width;
            left += static_cast<std::size_t>(node != 0);
        }
        vacated_.resize(left);
    }
}

/// Has refit() recompute a node's box.
void ObjectTree::mark(std::uint32_t node)
{
    if (NodeState& state = states_[node]; !state.needs_refit) {
        state.needs_refit = true;
        marked_[state.height].push_back(node);
    }
}

void ObjectTree::mark_loss(std::uint32_t node)
{
    states_[node].lost_a_child = true;
    mark(node);
}

/// A node's height changes only in its own turn, so each comes after all that lie below it.
ATRIUM_FLATTEN void ObjectTree::refit()
{
    for (std::vector<std::uint32_t>& level : marked_) {
        for (const std::uint32_t node : level) {
            refit_node(node);
        }
        level.clear();
    }
}

/// Gives a node's new box to its parent, and marks that if anything has changed there.
void ObjectTree::refit_node(std::uint32_t node)
{
    NodeState& state = states_[node];
    const bool lost_a_child = state.lost_a_child;
    state.needs_refit = state.lost_a_child = false;
    bool is_lower = false;
    if (lost_a_child && state.height > 1) {
        dissolve_children(node);
        is_lower = update_height(node);
    }
    if (node == 0) {
        return;
    }
    const std::uint32_t parent = state.link / width;
    const PackedBox box = packed_bounds(nodes_[node]);
    const PackedBox old = lane_box(nodes_[parent], state.link % width);
    if (!encloses(old, box)) {
        note_spread(node, old, box);
    }
    if (lost_a_child && dissolve(node)) {
        mark_loss(parent);
        return;
    }
    if (!simd::all_xyz((old.low == box.low) & (old.high == box.high))) {
        set_lane_box(nodes_.edit(parent), state.link % width, box);
        mark(parent);
    }
    if (is_lower) {
        mark_loss(parent);
    }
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
            take_out(link);
            mark_loss(link / width);
        }
    }
}

/// Gives the room that a node has gained to a child that is small enough.
ATRIUM_NOINLINE void ObjectTree::dissolve_children(std::uint32_t node)
{
    const auto room = static_cast<std::uint32_t>(count_lanes(free_lanes(nodes_[node])));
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
    const Link link = states_[node].link;
    const std::uint32_t parent = link / width;
    std::uint32_t room = free_lanes(nodes_[parent]) | 1U << link % width;
    std::uint32_t used = ~free_lanes(nodes_[node]) & ((1U << width) - 1);
    if (count_lanes(used) > count_lanes(room)) {
        return false;
    }
    nodes_.edit(parent).clear(link % width);
    for (; used != 0; used &= used - 1, room &= room - 1) {
        const int lane = std::countr_zero(used);
        put(parent * width + std::countr_zero(room), nodes_[node].children[lane],
            lane_box(nodes_[node], lane));
    }
    free_node(node);
    return true;
}

/// All go down a level before any goes down the next. Each step has a loop with no branch for the
/// common case, in which the processor overlaps many objects, and a second loop for the rest.
ATRIUM_FLATTEN void ObjectTree::insert_arrivals()
{
    descents_.resize(arrivals_.size());
    choices_.resize(arrivals_.size());
    set_aside_.resize(arrivals_.size());
    for (std::uint32_t i = 0; i < descents_.size(); ++i) {
        descents_[i] = {i, 0};
    }
    while (!descents_.empty()) {
        enter_nodes();
        choose_lanes(&nodes_[0], arrivals_, descents_, choices_);
        leave_nodes();
    }
}

/// Counts each object in the node that it has come to, and ends its descent if a lane is free.
void ObjectTree::enter_nodes()
{
    const Node* const nodes = &nodes_[0];
    std::size_t with_room = 0;
    for (std::uint32_t i = 0; i < descents_.size(); ++i) {
        const std::uint32_t node = descents_[i].node;
        NodeState& state = states_[node];
        state.wear += insertion_wear;
        if (state.wear > max_wear_per_object * ++state.objects + width * insertion_wear)
            [[unlikely]] {
            queue(node);
        }
        set_aside_[with_room] = i;
        with_room += static_cast<std::size_t>(free_lanes(nodes[node]) != 0);
    }
    // Going backward lets the last descent take the place of one that ends.
    while (with_room > 0) {
        Descent& descent = descents_[set_aside_[--with_room]];
        if (const std::uint32_t room = free_lanes(nodes[descent.node]); room != 0) {
            const BuildItem& item = arrivals_[descent.arrival];
            put(descent.node * width + std::countr_zero(room), instance_bits | item.first(),
                item.box());
            descent = descents_.back();
            descents_.pop_back();
        }
    }
}

/// Takes each object on to a child of its node. Most often the cheapest contains it already.
void ObjectTree::leave_nodes()
{
    const Node* const nodes = &nodes_[0];
    std::size_t hard = 0;
    for (std::uint32_t i = 0; i < descents_.size(); ++i) {
        const LaneChoice& choice = choices_[i];
        std::uint32_t& node = descents_[i].node;
        const std::uint32_t child = nodes[node].children[choice.cheapest];
        const std::uint32_t is_hard = (~choice.enclosing >> choice.cheapest & 1U) |
                                      static_cast<std::uint32_t>(is_full(child));
        set_aside_[hard] = i;
        hard += is_hard;
        // A product, since the compiler would turn a choice into a branch.
        node = child + (node - child) * is_hard;
    }
    while (hard > 0) {
        const std::uint32_t i = set_aside_[--hard];
        descents_[i].node = descend(descents_[i], choices_[i]);
        if (descents_[i].node == no_child) {
            descents_[i] = descents_.back();
            descents_.pop_back();
        }
    }
}

/// Whether a child is a leaf, or a node that has as many objects below it as it has lanes.
bool ObjectTree::is_full(std::uint32_t child) const
{
    // A leaf reads the root's state, which saves a branch.
    const auto leaf = static_cast<std::uint32_t>(is_leaf(child));
    return (leaf | static_cast<std::uint32_t>(states_[child & (leaf - 1)].objects == width)) != 0;
}

/// The lane that a box should go down if the cheapest child is full.
std::uint32_t ObjectTree::avoid_full_child(std::uint32_t node, const LaneChoice& choice,
                                           const PackedBox& box) const
{
    const Node& parent = nodes_[node];
    const float penalty = max_detour * union_of(lane_box(parent, choice.cheapest), box).half_area();
    auto costs = std::bit_cast<LaneCosts>(choice.costs);
    for (std::uint32_t half = 0; half < 2; ++half) {
        const auto full = [&](std::uint32_t i) {
            return static_cast<std::int32_t>(is_full(parent.children[4 * half + i]));
        };
        costs[half] += Int4{full(0), full(1), full(2), full(3)} != 0 ? penalty : Float4{};
    }
    return cheapest_lane(costs);
}

/// Returns the child that an object goes on to, whose box it enlarges, or no_child if the object
/// has gone into `overflow_` instead. Just above the lowest nodes it prefers a child with room.
std::uint32_t ObjectTree::descend(Descent descent, const LaneChoice& choice)
{
    const auto [arrival, node] = descent;
    const PackedBox box = arrivals_[arrival].box();
    const bool may_detour =
        states_[node].height == 2 && is_full(nodes_[node].children[choice.cheapest]);
    const std::uint32_t lane = may_detour ? avoid_full_child(node, choice, box) : choice.cheapest;
    const std::uint32_t child = nodes_[node].children[lane];
    const PackedBox old = lane_box(nodes_[node], lane);
    const PackedBox merged = union_of(old, box);
    // Going on down would add the growth here, and as much again at the next level. A new node adds
    // the merged area once.
    if (is_leaf(child) || merged.half_area() > 2 * old.half_area()) {
        overflow_.push_back({arrivals_[arrival], static_cast<Link>(node * width + lane)});
        return no_child;
    }
    prefetch(nodes_[child]);
    if ((choice.enclosing >> lane & 1U) == 0) {
        set_lane_box(nodes_.edit(node), lane, merged);
    }
    if (merged.half_area() > growth_to_refit * old.half_area()) {
        mark(child);
    }
    return child;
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
        ATRIUM_ASSERT(state.objects == objects && !state.needs_refit && !state.lost_a_child);
        ATRIUM_ASSERT(node == 0 ||
                      (nodes[state.link / width].children[state.link % width] == node &&
                       count_lanes(free_lanes(nodes[node])) <= int{width} - 2));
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
