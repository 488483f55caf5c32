// Builds a kd-tree over a mesh part's triangles, by the surface area heuristic (SAH).
//
// It sorts pairs of triangles, four of which fill a packet. The best plane lies where some pair's
// bounds start or end. A sweep over those events, in order, finds it. The events are sorted once,
// and dividing them between two children keeps their order. See Wald and Havran, "On building fast
// kd-trees for ray tracing, and on doing that in O(N log N)" (2006).
//
// A pair is copied into each leaf whose cell it reaches into, so into at least one. No leaf is
// deeper than max_depth. One thread builds a whole tree.

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/packets.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

#include "triangle_kd_tree.hpp"

namespace atrium::kdtree {
namespace {

/// The cost of a step down the tree, where the test of a packet costs 1. Half of this makes a tree
/// that is up to a third larger, and no faster.
constexpr float traversal_cost = 1;
/// A split that cuts off empty space has its cost multiplied by this, since rays cross that space
/// for nothing.
constexpr float empty_side_factor = 0.85F;
/// The most leaves that may hold a pair, on average. It bounds the memory that long or piled-up
/// triangles can take.
constexpr double max_references_per_pair = 12;

/// Where a pair's bounds start or end along an axis.
struct Event {
    enum Kind : std::uint8_t { ends, lies_flat, starts };

    float position;
    std::uint32_t pair : 30;
    std::uint32_t kind : 2;
};

/// The pairs in a cell: their sorted events along each axis, and their number.
struct EventLists {
    std::array<std::vector<Event>, 3> events;
    std::size_t count = 0;
};

struct SplitPlane {
    float cost = infinity;
    int axis = 0;
    float position = 0;
    /// Which side gets the pairs that lie in the plane.
    bool flat_go_lower = true;
    std::size_t references = 0;
};

/// Tries every plane along one axis, and keeps in `best` the cheapest so far.
void sweep(const Box& cell, int axis, const EventLists& content, SplitPlane& best)
{
    const float area = toolkit::half_area(cell);
    const auto consider = [&](float position, std::size_t below, std::size_t above,
                              bool flat_go_lower) {
        const auto [lower, upper] = halves(cell, axis, position);
        float cost = traversal_cost + (toolkit::half_area(lower) * toolkit::packet_count(below) +
                                       toolkit::half_area(upper) * toolkit::packet_count(above)) /
                                          area;
        const bool frees_space = (below == 0 && position > cell.min()[axis]) ||
                                 (above == 0 && position < cell.max()[axis]);
        cost *= frees_space ? empty_side_factor : 1;
        if (cost < best.cost) {
            best = {cost, axis, position, flat_go_lower, below + above};
        }
    };
    const std::vector<Event>& events = content.events[axis];
    std::size_t below = 0;
    std::size_t above = content.count;
    for (std::size_t i = 0; i < events.size();) {
        const float position = events[i].position;
        std::array<std::size_t, 3> here{};
        for (; i < events.size() && events[i].position == position; ++i) {
            ++here[events[i].kind];
        }
        const std::size_t flat = here[Event::lies_flat];
        above -= here[Event::ends] + flat;
        // Triangles reach beyond the cell, and so do their events.
        if (position >= cell.min()[axis] && position <= cell.max()[axis]) {
            consider(position, below + flat, above, true);
            if (flat > 0) {
                consider(position, below, above + flat, false);
            }
        }
        below += here[Event::starts] + flat;
    }
}

class SahBuilder {
public:
    explicit SahBuilder(const MeshPart& part)
        : part_(part), pairs_(toolkit::pair_triangles(part)), sides_(pairs_.size())
    {
    }

    SahTree build()
    {
        EventLists all{.events = {}, .count = pairs_.size()};
        for (std::uint32_t pair = 0; pair < all.count; ++pair) {
            const Box& bounds = pairs_[pair].bounds;
            tree_.padding = tree_.padding.cwiseMax(toolkit::padding(bounds));
            for (int axis = 0; axis < 3; ++axis) {
                const bool flat = bounds.min()[axis] == bounds.max()[axis];
                all.events[axis].push_back(
                    {bounds.min()[axis], pair, flat ? Event::lies_flat : Event::starts});
                if (!flat) {
                    all.events[axis].push_back({bounds.max()[axis], pair, Event::ends});
                }
            }
        }
        for (auto& events : all.events) {
            std::ranges::sort(events, {}, &Event::position);
        }
        const auto count = static_cast<double>(all.count);
        // The usual limit on depth grows with the logarithm of the number of pairs.
        const int depth = std::min(max_depth, static_cast<int>(10 + 1.3 * std::log2(count)));
        add_node(part_.bounds, std::move(all), depth, count * max_references_per_pair);
        tree_.nodes.shrink_to_fit();
        tree_.packets.shrink_to_fit();
#ifndef NDEBUG
        check_invariants();
#endif
        return std::move(tree_);
    }

private:
    static constexpr std::uint8_t lower_side = 1;
    static constexpr std::uint8_t upper_side = 2;

    static std::uint32_t packed(std::size_t index, std::uint32_t axis)
    {
        if (index >> 30U != 0) {
            throw Error("a mesh part is too large for kdtree; join it from smaller parts");
        }
        return static_cast<std::uint32_t>(index) << 2U | axis;
    }

    /// `budget` is the most references that the subtree's leaves may have.
    void add_node(const Box& cell, EventLists content, int levels_left, double budget)
    {
        const std::size_t index = tree_.nodes.size();
        tree_.nodes.emplace_back();
        SplitPlane plane;
        for (int axis = 0; axis < 3 && levels_left > 0; ++axis) {
            sweep(cell, axis, content, plane);
        }
        if (plane.cost >= static_cast<float>(toolkit::packet_count(content.count)) ||
            static_cast<double>(plane.references) > budget) {
            fill_leaf(tree_.nodes[index], content);
            return;
        }

        const auto cells = halves(cell, plane.axis, plane.position);
        auto [lower, upper] = divide(std::move(content), plane, cells);
        const double lower_budget =
            budget * static_cast<double>(lower.count) / static_cast<double>(plane.references);
        add_node(cells[0], std::move(lower), levels_left - 1, lower_budget);
        tree_.nodes[index].bits = packed(tree_.nodes.size(), plane.axis);
        tree_.nodes[index].split = plane.position;
        add_node(cells[1], std::move(upper), levels_left - 1, budget - lower_budget);
    }

    void fill_leaf(Node& leaf, const EventLists& content)
    {
        leaf_pairs_.clear();
        for (const Event& event : content.events[0]) {
            if (event.kind != Event::ends) {
                leaf_pairs_.push_back(pairs_[event.pair]);
            }
        }
        leaf.bits = packed(tree_.packets.size(), Node::leaf);
        leaf.count = static_cast<std::uint32_t>(toolkit::packet_count(leaf_pairs_.size()));
        toolkit::append_packets(part_, leaf_pairs_, tree_.packets);
    }

    [[nodiscard]] bool touches(const toolkit::TrianglePair& pair, const Box& cell) const
    {
        return std::ranges::any_of(pair.entries, [&](std::uint32_t entry) {
            if (entry == TrianglePacket::no_triangle) {
                return false;
            }
            const auto corners = part_.corners(TrianglePacket::triangle_of(entry));
            return std::ranges::any_of(corners,
                                       [&](const Vec3& at) { return cell.contains(at); }) ||
                   toolkit::triangle_touches_box({corners[0].cast<double>(),
                                                  corners[1].cast<double>(),
                                                  corners[2].cast<double>()},
                                                 toolkit::padded(cell));
        });
    }

    [[nodiscard]] std::uint8_t sides_of(const toolkit::TrianglePair& pair, const SplitPlane& plane,
                                        const std::array<Box, 2>& cells) const
    {
        const float low = pair.bounds.min()[plane.axis];
        const float high = pair.bounds.max()[plane.axis];
        if (low >= plane.position || high <= plane.position) {
            const bool flat = low == plane.position && high == plane.position;
            return (flat ? plane.flat_go_lower : high <= plane.position) ? lower_side : upper_side;
        }
        // Its bounds straddle the plane, but within this cell the triangles themselves may not.
        return (touches(pair, cells[0]) ? lower_side : 0) |
               (touches(pair, cells[1]) ? upper_side : 0);
    }

    std::array<EventLists, 2> divide(EventLists content, const SplitPlane& plane,
                                     const std::array<Box, 2>& cells)
    {
        std::array<EventLists, 2> shares;
        for (const Event& event : content.events[0]) {
            if (event.kind != Event::ends) {
                const std::uint8_t sides = sides_[event.pair] =
                    sides_of(pairs_[event.pair], plane, cells);
                shares[0].count += sides & lower_side;
                shares[1].count += sides / upper_side;
            }
        }
        for (std::size_t side = 0; side < 2; ++side) {
            for (int axis = 0; axis < 3; ++axis) {
                std::vector<Event>& kept = shares[side].events[axis];
                kept.reserve(2 * shares[side].count);
                std::ranges::copy_if(
                    content.events[axis], std::back_inserter(kept),
                    [&](const Event& event) { return (sides_[event.pair] >> side & 1U) != 0; });
            }
        }
        return shares;
    }

    void check_invariants() const
    {
        std::vector<bool> is_referenced(part_.triangles.size());
        for (std::size_t index = 0; index < tree_.nodes.size(); ++index) {
            const Node& node = tree_.nodes[index];
            if (node.axis() != Node::leaf) {
                ATRIUM_ASSERT(node.index() > index + 1 && node.index() < tree_.nodes.size());
                continue;
            }
            ATRIUM_ASSERT(node.index() + node.count <= tree_.packets.size());
        }
        for (const TrianglePacket& packet : tree_.packets) {
            for (const std::uint32_t entry : packet.triangles) {
                if (entry != TrianglePacket::no_triangle) {
                    is_referenced[TrianglePacket::triangle_of(entry)] = true;
                }
            }
        }
        ATRIUM_ASSERT(std::ranges::count(is_referenced, false) == 0);
    }

    const MeshPart& part_;
    std::vector<toolkit::TrianglePair> pairs_;
    /// Scratch space for fill_leaf.
    std::vector<toolkit::TrianglePair> leaf_pairs_;
    /// For each pair, which sides of the current plane it reaches.
    std::vector<std::uint8_t> sides_;
    SahTree tree_;
};

} // namespace

SahTree build_sah_tree(const MeshPart& part)
{
    return SahBuilder(part).build();
}

} // namespace atrium::kdtree
