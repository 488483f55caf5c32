// Builds a kd-tree over a mesh part's triangles, by the surface area heuristic (SAH).
//
// The best plane lies where some triangle's bounds start or end. A sweep over those events, in
// order, finds it. The events are sorted once, and dividing them between two children keeps their
// order. See Wald and Havran, "On building fast kd-trees for ray tracing, and on doing that in O(N
// log N)" (2006).
//
// A triangle is referenced by each leaf whose cell it reaches into, so by at least one. No leaf is
// deeper than max_depth. One thread builds a whole tree.

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

#include "triangle_kd_tree.hpp"

namespace atrium::kdtree {
namespace {

/// The cost of a step down the tree, where one more triangle in a leaf costs 1. It is high because
/// most triangles cost only one lane of a SIMD box test.
constexpr float traversal_cost = 10;
/// A split that cuts off empty space has its cost multiplied by this, since rays cross that space
/// for nothing.
constexpr float empty_side_factor = 0.85F;
/// The most leaves that may refer to a triangle, on average. It bounds the memory that long or
/// piled-up triangles can take.
constexpr double max_references_per_triangle = 48;

/// Where a triangle's bounds start or end along an axis.
struct Event {
    enum Kind : std::uint8_t { ends, lies_flat, starts };

    float position;
    std::uint32_t triangle : 30;
    std::uint32_t kind : 2;
};

/// The triangles in a cell: their sorted events along each axis, and their number.
struct EventLists {
    std::array<std::vector<Event>, 3> events;
    std::size_t count = 0;
};

struct SplitPlane {
    float cost = infinity;
    int axis = 0;
    float position = 0;
    /// Which side gets the triangles that lie in the plane.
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
        float cost = traversal_cost +
                     (toolkit::half_area(lower) * below + toolkit::half_area(upper) * above) / area;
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
    explicit SahBuilder(const MeshPart& part) : part_(part), sides_(part.triangles.size()) {}

    SahTree build()
    {
        EventLists all{.events = {}, .count = part_.triangles.size()};
        for (std::uint32_t triangle = 0; triangle < all.count; ++triangle) {
            const Box bounds = toolkit::bounds_of(part_.corners(triangle));
            for (int axis = 0; axis < 3; ++axis) {
                const bool flat = bounds.min()[axis] == bounds.max()[axis];
                all.events[axis].push_back(
                    {bounds.min()[axis], triangle, flat ? Event::lies_flat : Event::starts});
                if (!flat) {
                    all.events[axis].push_back({bounds.max()[axis], triangle, Event::ends});
                }
            }
        }
        for (auto& events : all.events) {
            std::ranges::sort(events, {}, &Event::position);
        }
        const auto count = static_cast<double>(all.count);
        // The usual limit on depth grows with the logarithm of the number of triangles.
        const int depth = std::min(max_depth, static_cast<int>(10 + 1.3 * std::log2(count)));
        add_node(part_.bounds, std::move(all), depth, count * max_references_per_triangle);
        tree_.nodes.shrink_to_fit();
        tree_.references.shrink_to_fit();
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
        if (plane.cost >= static_cast<float>(content.count) ||
            static_cast<double>(plane.references) > budget) {
            tree_.nodes[index].bits = packed(tree_.references.size(), Node::leaf);
            tree_.nodes[index].count = static_cast<std::uint32_t>(content.count);
            for (const Event& event : content.events[0]) {
                if (event.kind != Event::ends) {
                    tree_.references.push_back(event.triangle);
                }
            }
            while (tree_.references.size() % block_size != 0) {
                tree_.references.push_back(tree_.references.back());
            }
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

    [[nodiscard]] std::uint8_t sides_of(std::uint32_t triangle, const SplitPlane& plane,
                                        const std::array<Box, 2>& cells) const
    {
        const auto corners = part_.corners(triangle);
        const auto [low, high] =
            std::minmax({corners[0][plane.axis], corners[1][plane.axis], corners[2][plane.axis]});
        if (low >= plane.position || high <= plane.position) {
            const bool flat = low == plane.position && high == plane.position;
            return (flat ? plane.flat_go_lower : high <= plane.position) ? lower_side : upper_side;
        }
        // Its bounds straddle the plane, but within this cell the triangle itself may not.
        const toolkit::PreciseTriangle precise{corners[0].cast<double>(), corners[1].cast<double>(),
                                               corners[2].cast<double>()};
        const auto touches = [&](const Box& cell) {
            return toolkit::triangle_touches_box(precise, toolkit::padded(cell));
        };
        return (touches(cells[0]) ? lower_side : 0) | (touches(cells[1]) ? upper_side : 0);
    }

    std::array<EventLists, 2> divide(EventLists content, const SplitPlane& plane,
                                     const std::array<Box, 2>& cells)
    {
        std::array<EventLists, 2> shares;
        for (const Event& event : content.events[0]) {
            if (event.kind != Event::ends) {
                const std::uint8_t sides = sides_[event.triangle] =
                    sides_of(event.triangle, plane, cells);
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
                    [&](const Event& event) { return (sides_[event.triangle] >> side & 1U) != 0; });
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
            ATRIUM_ASSERT(node.index() % block_size == 0);
            ATRIUM_ASSERT(node.index() + node.count <= tree_.references.size());
            for (std::uint32_t i = 0; i < node.count; ++i) {
                is_referenced[tree_.references[node.index() + i]] = true;
            }
        }
        ATRIUM_ASSERT(std::ranges::count(is_referenced, false) == 0);
    }

    const MeshPart& part_;
    /// For each triangle, which sides of the current plane it reaches.
    std::vector<std::uint8_t> sides_;
    SahTree tree_;
};

} // namespace

SahTree build_sah_tree(const MeshPart& part)
{
    return SahBuilder(part).build();
}

} // namespace atrium::kdtree
