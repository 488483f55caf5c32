// Keeps the tree over objects nearly as good as a new one, without ever building it all at once.
//
// Greedy insertion wears a tree out, so each node counts the insertions below it. Once they are
// many for its size, its treelet is rebuilt: the node and its largest descendants are opened until
// they have a few hundred children, and a SAH tree is built over those. Near the leaves that renews
// a whole subtree. Further up it regroups subtrees, and costs no more. Worn treelets wait in a
// queue, which each frame serves within a budget that follows its own changes.
//
// A node that is freed leaves a gap, which the last node of the array fills before the frame is
// published. So the array shrinks with the world, a little at a time.

#include <algorithm>
#include <functional>

#include <atrium/detail/platform.hpp>

#include "node_lanes.hpp"
#include "object_tree.hpp"
#include "wide_tree.hpp"

namespace atrium::bvh {
namespace {

/// In items. Larger treelets give a better tree, and each holds up its frame for longer.
constexpr std::size_t treelet_size = 256;
/// A frame may rebuild treelets of this many items for each insertion, and one more for each so
/// many changes. That is as much as wear ever calls for, so the queue drains.
constexpr std::size_t items_per_insertion = 2;
constexpr std::size_t changes_per_item = 16;
/// A worn tree has at most about one node for this many objects, so a new array has room for that.
constexpr std::size_t objects_per_node = 5;
/// It also has room for one more node for each so many, so that it can grow ahead of need.
constexpr std::size_t nodes_per_spare = 40;

/// Marks an item whose number is a node's index, and not an object's slot.
constexpr std::uint32_t subtree_bit = index_limit;

std::uint32_t child_for(std::uint32_t number)
{
    return (number & subtree_bit) != 0 ? index_of(number) : instance_bits | number;
}

} // namespace

BuildItem ObjectTree::item_for(std::uint32_t child, const PackedBox& box)
{
    return {box, is_leaf(child) ? index_of(child) : subtree_bit | child};
}

void ObjectTree::rebuild(const Frame& frame)
{
    std::vector<BuildItem> items;
    items.reserve(frame.object_count());
    frame.for_each_object([&](const Object& object) {
        if (toolkit::in_structure(&object)) {
            items.emplace_back(leaf_box(object), object.id.slot);
        }
    });
    std::vector<Node> nodes = instance_tree(items, workers_.get());
    nodes.reserve(
        std::max(items.size() / objects_per_node, nodes.size() + nodes.size() / nodes_per_spare));
    states_ = std::vector<NodeState>();
    states_.reserve(nodes.capacity());
    states_.resize(nodes.size());
    leaves_ = {};
    worn_.clear();
    for (auto node = static_cast<std::uint32_t>(nodes.size()); node-- > 0;) {
        adopt(node, nodes[node]);
    }
    nodes_.assign(std::move(nodes));
}

ATRIUM_NOINLINE void ObjectTree::queue(std::uint32_t node)
{
    NodeState& state = states_[node];
    // A node whose parent's treelet reaches all the way down leaves it to that.
    if (!state.is_queued && (node == 0 || states_[state.link / width].objects > treelet_size)) {
        state.is_queued = true;
        worn_.push_back(node);
    }
}

void ObjectTree::repair(std::size_t changes, std::size_t insertions)
{
    const std::size_t budget = 1 + changes / changes_per_item + items_per_insertion * insertions;
    for (; debt_ < budget && !worn_.empty(); worn_.pop_front()) {
        if (const std::uint32_t root = worn_.front();
            root < states_.size() && states_[root].is_queued) {
            debt_ += rebuild_treelet(root);
        }
    }
    debt_ -= std::min(debt_, budget);
}

/// Returns how many items the treelet had.
std::size_t ObjectTree::rebuild_treelet(std::uint32_t root)
{
    // The nodes that could be opened, as a heap by area.
    std::vector<std::pair<float, std::uint32_t>> closed;
    items_.clear();
    const auto open = [&](std::uint32_t index) {
        const Node& node = nodes_[index];
        for (std::size_t lane = 0; lane < width; ++lane) {
            if (const std::uint32_t child = node.children[lane]; is_leaf(child)) {
                items_.push_back(item_for(child, lane_box(node, lane)));
            } else if (child != no_child) {
                prefetch(nodes_[child]);
                closed.emplace_back(lane_box(node, lane).half_area(), child);
                std::ranges::push_heap(closed);
            }
        }
    };
    open(root);
    while (!closed.empty() && items_.size() + closed.size() < treelet_size) {
        std::ranges::pop_heap(closed);
        const std::uint32_t largest = closed.back().second;
        closed.pop_back();
        open(largest);
        free_node(largest);
    }
    for (const auto& [area, subtree] : closed) {
        const Link link = states_[subtree].link;
        items_.push_back(item_for(subtree, lane_box(nodes_[link / width], link % width)));
    }
    graft(root);
    update_heights(states_[root].link / width);
    return items_.size();
}

/// Makes `root` the root of a new tree over `items_`.
void ObjectTree::graft(std::uint32_t root)
{
    if (items_.size() <= width) {
        Node& node = nodes_.edit(root) = Node();
        for (std::size_t lane = 0; lane < items_.size(); ++lane) {
            node.children[lane] = child_for(items_[lane].first());
            set_lane_box(node, lane, items_[lane].box());
        }
        adopt(root, node);
        return;
    }
    std::vector<Node> fresh =
        instance_tree(items_, items_.size() >= Workers::worth_waking ? workers_.get() : nullptr);
    std::vector<std::uint32_t> places(fresh.size(), root);
    std::generate(places.begin() + 1, places.end(), [&] { return new_node(); });
    for (std::size_t i = fresh.size(); i-- > 0;) {
        for (std::uint32_t& child : fresh[i].children) {
            if (child != no_child) {
                child = is_leaf(child) ? child_for(child & ~instance_bits) : places[child];
            }
        }
        adopt(places[i], nodes_.edit(places[i]) = fresh[i]);
    }
}

/// Sets up the state of a node that has just been built, and links its children to it.
void ObjectTree::adopt(std::uint32_t node, const Node& content)
{
    NodeState state{.link = states_[node].link, .height = 1};
    for (std::uint32_t lane = 0; lane < width; ++lane) {
        const std::uint32_t child = content.children[lane];
        record_link(node * width + lane, child);
        if (is_leaf(child)) {
            ++state.objects;
        } else if (child != no_child) {
            state.objects += states_[child].objects;
            state.wear += states_[child].wear;
            state.height = std::max<std::uint8_t>(state.height, states_[child].height + 1);
        }
    }
    // A small node answers for the wear of all below it, since those are never queued themselves.
    state.wear = state.objects > treelet_size ? 0 : state.wear;
    states_[node] = state;
}

/// Returns whether the node's height has changed.
bool ObjectTree::update_height(std::uint32_t node)
{
    std::uint8_t below = 0;
    for (const std::uint32_t child : nodes_[node].children) {
        const bool is_node = static_cast<std::int32_t>(child) > 0;
        below = std::max<std::uint8_t>(below, states_[is_node ? child : 0].height *
                                                  static_cast<int>(is_node));
    }
    return std::exchange(states_[node].height, below + 1) != below + 1;
}

/// Recomputes the heights from this node up.
void ObjectTree::update_heights(std::uint32_t node)
{
    while (update_height(node) && node != 0) {
        node = states_[node].link / width;
    }
}

/// The caller must fill it in.
std::uint32_t ObjectTree::new_node()
{
    if (!free_nodes_.empty()) {
        const std::uint32_t node = free_nodes_.back();
        free_nodes_.pop_back();
        return node;
    }
    if (states_.size() == states_.capacity()) {
        states_.reserve(states_.size() + states_.size() / 8 + 8);
    }
    states_.emplace_back();
    return static_cast<std::uint32_t>(states_.size() - 1);
}

void ObjectTree::free_node(std::uint32_t node)
{
    states_[node].is_queued = false;
    free_nodes_.push_back(node);
}

void ObjectTree::close_gaps()
{
    std::ranges::sort(free_nodes_, std::greater<>());
    for (const std::uint32_t gap : free_nodes_) {
        if (const auto last = static_cast<std::uint32_t>(states_.size() - 1); gap != last) {
            const NodeState& state = states_[gap] = states_[last];
            const Node& node = nodes_.edit(gap) = nodes_[last];
            nodes_.edit(state.link / width).children[state.link % width] = gap;
            for (std::uint32_t lane = 0; lane < width; ++lane) {
                record_link(gap * width + lane, node.children[lane]);
            }
            if (state.is_queued) {
                worn_.push_back(gap);
            }
        }
        states_.pop_back();
    }
    nodes_.truncate(static_cast<std::uint32_t>(states_.size()));
    if (states_.capacity() > 4 * states_.size() + 64) {
        states_.shrink_to_fit();
    }
}

} // namespace atrium::bvh
