// Finds roughly which way the air leads from one point to another, without a ray.
//
// It searches the chambers of the bricks (segment/chambers.hpp), as in hierarchical path finding. A
// way runs from gate to gate, and a chamber counts as being where its best way enters it.
//
// A short A* search finds a way that is fairly straight. A way that winds makes A* visit nearly
// everything, so it is taken from a shortest-path tree, which serves all the ways from one chamber.
// The graph is read from the bricks as the searches go, and is kept until the rooms change.
//
// Invariant: what is kept only saves time. An answer depends on the rooms and the two ends alone.

#include "way_search.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "segment/basin_summary.hpp"

namespace atrium::rooms {
namespace {

/// How many chambers each kind of search may expand.
constexpr int steered_expansions = 50;
constexpr int tree_expansions = 1500;
/// Room is made for this many nodes at once. It must be a power of two.
constexpr std::size_t usual_nodes = 2048;
/// A graph of more nodes than this is read afresh.
constexpr std::size_t max_nodes = 20'000;
/// A way from gate to gate zigzags, and is about this much longer than a straight one.
constexpr float zigzag = 1.25F;
/// In cells: how far an end looks for a cell of air.
constexpr int end_radius = 2;
constexpr int no_side = -1;

} // namespace

std::span<const Vec3> WaySearch::find(const std::shared_ptr<const Rooms>& rooms, RegionId region,
                                      const Vec3& from, const Vec3& to)
{
    const bool has_same_rooms = rooms_.lock() == rooms;
    if (has_same_rooms && steered_.region == region && !way_.empty() && way_.front() == from &&
        way_.back() == to) {
        return way_;
    }
    way_.clear();
    if (rooms->lattice.flat()) {
        return way_;
    }
    if (!has_same_rooms || nodes_.size() > max_nodes) {
        rooms_ = rooms;
        slots_.assign(2 * usual_nodes, none);
        nodes_.clear();
        nodes_.reserve(usual_nodes);
        links_.clear();
        links_.reserve(5 * usual_nodes);
        trees_ = {};
    }
    const std::uint32_t start = node_at(*rooms, from);
    const std::uint32_t goal = start != none ? node_at(*rooms, to) : none;
    if (goal == none) {
        return way_;
    }
    steered_.target = to;
    steered_.begin(region, start, from, steered_expansions);
    Search* search = &steered_;
    if (!advance(*rooms, *search, goal)) {
        search = &tree_from(*rooms, region, start);
        if (!advance(*rooms, *search, goal)) {
            return way_;
        }
    }
    way_.push_back(to);
    for (std::uint32_t node = goal; node != start; node = search->arrivals[node].parent) {
        way_.push_back(search->arrivals[node].entrance);
    }
    way_.push_back(from);
    std::ranges::reverse(way_);
    return way_;
}

WaySearch::Search& WaySearch::tree_from(const Rooms& rooms, RegionId region, std::uint32_t start)
{
    const auto is_it = [&](const Search& tree) {
        return tree.start == start && tree.region == region;
    };
    const std::span trees(trees_);
    const auto found = std::find_if(trees.begin(), trees.end() - 1, is_it);
    std::rotate(trees.begin(), found, found + 1);
    if (!is_it(trees_.front())) {
        const Cell middle = nodes_[start].name.brick * brick_side + brick_side / 2;
        trees_.front().begin(region, start, rooms.lattice.to_world(centre(middle)),
                             tree_expansions);
    }
    return trees_.front();
}

std::uint32_t WaySearch::node_at(const Rooms& rooms, const Vec3& point)
{
    const Point place = rooms.lattice.from_world(point);
    Cell cell = nearest_cell(place);
    const BrickEntry* entry = rooms.map.find(brick_of(cell));
    if (entry != nullptr && !entry->brick->homogeneous[index_in_brick(cell)]) {
        const auto seen =
            cell_search_.nearest_air(rooms, place, end_radius, [](const Cell&) { return false; });
        if (!seen) {
            return none;
        }
        cell = seen->cell;
    }
    return node_of(rooms.map.locate(brick_of(cell)), cell, no_side);
}

std::uint32_t WaySearch::node_of(const BrickOrGap& place, const Cell& cell, int side)
{
    Name name{brick_of(cell), 0};
    if (const BrickEntry* entry = place.entry) {
        if (entry->is_evicted()) {
            return none;
        }
        const Chambers& chambers = entry->summary->chambers;
        if (const auto chamber = chambers.behind_gate(index_in_brick(cell), side)) {
            name.chamber = *chamber;
        } else if (const Label label = entry->basins->labels[index_in_brick(cell)];
                   label != no_air) {
            name.chamber = chambers.of_basin[label - 1];
        } else {
            return none;
        }
    } else if (place.floor == nullptr) {
        return none;
    }
    if (2 * nodes_.size() == slots_.size()) {
        slots_.assign(2 * slots_.size(), none);
        for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
            slot_of(nodes_[index].name) = index;
        }
    }
    std::uint32_t& slot = slot_of(name);
    if (slot == none) {
        slot = nodes_.size();
        const BrickEntry* entry = place.entry != nullptr ? place.entry : place.floor;
        nodes_.push_back({name, entry});
    }
    return slot;
}

std::uint32_t& WaySearch::slot_of(const Name& name)
{
    std::uint64_t hash = name.chamber;
    for (const std::uint64_t coordinate : name.brick) {
        hash = (hash + coordinate) * 0x9E3779B97F4A7C15;
    }
    for (std::size_t index = hash >> 40U;; ++index) {
        std::uint32_t& slot = slots_[index & (slots_.size() - 1)];
        if (slot == none || nodes_[slot].name == name) {
            return slot;
        }
    }
}

bool WaySearch::touches(Node& node, RegionId region)
{
    // The shortest way between two places outside may lead through a building.
    if (region != outside_id && node.region != region &&
        std::ranges::find(node.entry->owners, region, region_of) == node.entry->owners.end()) {
        return false;
    }
    node.region = region;
    return true;
}

void WaySearch::read_links(const Rooms& rooms, std::uint32_t node)
{
    const Name name = nodes_[node].name;
    nodes_[node].first_link = links_.size();
    const auto link = [&](const BrickOrGap& next, const Cell& cell, int direction) {
        if (const std::uint32_t to = node_of(next, cell, direction ^ 1); to != none) {
            links_.push_back({rooms.lattice.to_world(centre(cell)), to});
        }
    };
    if (const BrickEntry* entry = nodes_[node].entry; same_cell(entry->key, name.brick)) {
        for (const Gate& gate : entry->summary->chambers.gates) {
            if (std::cmp_equal(gate.chamber, name.chamber)) {
                const Cell beyond = cell_of(name.brick, gate.cell) + step(gate.direction);
                link(rooms.map.locate(brick_of(beyond)), beyond, gate.direction);
            }
        }
    } else {
        for (int direction = 0; direction < direction_count; ++direction) {
            const Cell key = name.brick + step(direction);
            const BrickOrGap next = rooms.map.locate(key);
            if (next.entry == nullptr) {
                link(next, key * brick_side + brick_side / 2 - step(direction) * 7, direction);
            } else if (!next.entry->is_evicted()) {
                for (const Gate& gate : next.entry->summary->chambers.gates) {
                    if (gate.direction == (direction ^ 1)) {
                        link(next, cell_of(key, gate.cell), direction);
                    }
                }
            }
        }
    }
    nodes_[node].end_link = links_.size();
}

void WaySearch::Search::begin(RegionId within, std::uint32_t node, const Vec3& from, int expansions)
{
    for (const std::uint32_t each : reached) {
        arrivals[each] = {};
    }
    reached.clear();
    open.clear();
    region = within;
    start = node;
    expansions_left = expansions;
    offer(node, {from, 0});
}

void WaySearch::Search::offer(std::uint32_t node, const Arrival& arrival)
{
    if (node >= arrivals.size()) {
        arrivals.resize(node + 64);
    }
    Arrival& best = arrivals[node];
    if (best.is_expanded) {
        return;
    }
    const auto estimate_of = [&](const Arrival& each) {
        return each.length + (target ? zigzag * (*target - each.entrance).norm() : 0);
    };
    if (const float estimate = estimate_of(arrival); estimate < estimate_of(best)) {
        if (best.length == infinity) {
            reached.push_back(node);
        }
        best = arrival;
        open.emplace_back(estimate, node);
        std::ranges::push_heap(open, std::greater(), &std::pair<float, std::uint32_t>::first);
    }
}

bool WaySearch::advance(const Rooms& rooms, Search& search, std::uint32_t goal)
{
    while (goal >= search.arrivals.size() || !search.arrivals[goal].is_expanded) {
        if (search.open.empty() || search.expansions_left == 0) {
            return false;
        }
        std::ranges::pop_heap(search.open, std::greater(), &std::pair<float, std::uint32_t>::first);
        const std::uint32_t node = search.open.back().second;
        search.open.pop_back();
        if (std::exchange(search.arrivals[node].is_expanded, true) ||
            !touches(nodes_[node], search.region)) {
            continue;
        }
        --search.expansions_left;
        if (nodes_[node].first_link == none) {
            read_links(rooms, node);
        }
        const Arrival here = search.arrivals[node];
        for (std::uint32_t i = nodes_[node].first_link; i < nodes_[node].end_link; ++i) {
            const auto& [gate, to] = links_[i];
            search.offer(to, {gate, here.length + (gate - here.entrance).norm(), node});
        }
    }
    return true;
}

} // namespace atrium::rooms
