// Searches a mesh part's kd-tree, with a stack.
//
// A probe goes front to back. Each step clips its interval at the node's plane, widened by the
// probe's size and by the padding. A search for the nearest point enters the point's own side of
// each plane first, and keeps the gap from the point to each waiting cell along each axis, as Arya
// and Mount do. The tree never changes once built, so any thread may search it.

#include "triangle_kd_tree.hpp"

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/internal/packet_filters.hpp>

namespace atrium::kdtree {

TriangleKdTree::TriangleKdTree(const MeshPart& part)
    : tree_(build_sah_tree(part)), bounds_(part.bounds)
{
}

template <class Visitor>
Visit TriangleKdTree::visit_leaf(const Node& leaf, const Visitor& visit_packet) const
{
    for (const auto& packet : std::span(tree_.packets).subspan(leaf.index(), leaf.count)) {
        if (visit_packet(packet) == Visit::stop) {
            return Visit::stop;
        }
    }
    return Visit::more;
}

Visit TriangleKdTree::visit_cells(std::uint32_t index, const Box& cell,
                                  const toolkit::ProbeTest& test,
                                  FunctionRef<Visit(const TrianglePacket&)> visit_packet) const
{
    if (!test.touches(toolkit::grown(cell, tree_.padding))) {
        return Visit::more;
    }
    const Node& node = tree_.nodes[index];
    if (node.axis() == Node::leaf) {
        return visit_leaf(node, visit_packet);
    }
    const auto [lower, upper] = halves(cell, static_cast<int>(node.axis()), node.split);
    return visit_cells(index + 1, lower, test, visit_packet) == Visit::stop
               ? Visit::stop
               : visit_cells(node.index(), upper, test, visit_packet);
}

template <class Visitor>
Visit TriangleKdTree::descend(const Probe& probe, toolkit::SlabTest& test,
                              const Visitor& visit_packet) const
{
    if (probe.wanted != nullptr) {
        return visit_cells(0, bounds_, toolkit::ProbeTest(probe), visit_packet);
    }
    /// A node, and the stretch of the probe that lies in its cell.
    struct Pending {
        std::uint32_t node;
        float enter;
        float leave;
    };
    std::array<Pending, max_depth + 1> stack;
    Pending& whole = stack[0] = {0, 0, infinity};
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
        const std::array sides{bounds_.min()[axis], bounds_.max()[axis]};
        const std::size_t first = test.descends(axis);
        whole.enter = std::max(whole.enter, test.reaches(axis, sides[first]));
        whole.leave = std::min(whole.leave, test.passes(axis, sides[1 - first]));
    }
    const Node* const nodes = tree_.nodes.data();
    for (std::size_t count = 1; count > 0;) {
        auto [index, enter, leave] = stack[--count];
        leave = std::min(leave, probe.limit);
        if (enter > leave) {
            continue;
        }
        Node node = nodes[index];
        for (; node.axis() != Node::leaf; node = nodes[index]) {
            toolkit::count_node(probe);
            const std::array children{index + 1, node.index()};
            const std::size_t first = test.descends(node.axis());
            const float reaches = test.reaches(node.axis(), node.split);
            const float passes = test.passes(node.axis(), node.split);
            // Which sides it meets cannot be predicted, so none of this branches.
            platform::prefetch(&nodes[node.index()]);
            const auto skips_near = static_cast<std::size_t>(passes < enter);
            ATRIUM_ASSERT(count < stack.size());
            stack[count] = {children[1 - first], std::max(enter, reaches), leave};
            count += static_cast<std::size_t>(reaches <= leave) & (skips_near ^ 1U);
            leave = std::min(leave, std::array{passes, leave}[skips_near]);
            index = children[first ^ skips_near];
        }
        if (visit_leaf(node, visit_packet) == Visit::stop) {
            return Visit::stop;
        }
        test.refresh();
    }
    return Visit::more;
}

Visit TriangleKdTree::visit(std::uint32_t part, const Probe& probe,
                            Traversal::TriangleVisitor visitor) const
{
    toolkit::SlabTest test(probe, tree_.padding);
    return descend(probe, test, [&](const TrianglePacket& packet) {
        return toolkit::visit_touched_pairs(packet, part, test, visitor);
    });
}

Visit TriangleKdTree::visit_packets(std::uint32_t part, const Probe& probe,
                                    Traversal::PacketVisitor visitor) const
{
    toolkit::SlabTest test(probe, tree_.padding);
    // A cell is often much larger than what is in it. For a ray, the visitor's own test costs no
    // more than that of the pairs' bounds.
    const bool is_ray = probe.half_size == Vec3::Zero();
    return descend(probe, test, [&](const TrianglePacket& packet) {
        return is_ray || test(toolkit::FourBoxes(packet)).lanes != 0 ? visitor(part, packet)
                                                                     : Visit::more;
    });
}

Visit TriangleKdTree::visit_nearest(std::uint32_t part, const Vec3& point, const float& radius,
                                    Traversal::TriangleVisitor visitor) const
{
    toolkit::BallTest test(point, radius);
    const auto visit_packet = [&](const TrianglePacket& packet) {
        return test(toolkit::FourBoxes(packet)).lanes != 0
                   ? toolkit::visit_nearest_lanes(packet, part, point, radius, visitor)
                   : Visit::more;
    };
    /// A node, and the square of the gap to its cell along each axis.
    struct Pending {
        simd::Float4 gaps;
        std::uint32_t node;
    };
    const auto is_within = [&](simd::Float4 gaps) {
        return gaps[0] + gaps[1] + gaps[2] <= test.limit();
    };
    const Box whole = toolkit::grown(bounds_, tree_.padding);
    const Vec3 outside = (whole.min() - point).cwiseMax(point - whole.max()).cwiseMax(0);
    std::array<Pending, max_depth + 1> stack;
    stack[0] = {simd::to_float4(outside.cwiseAbs2()), 0};
    const Node* const nodes = tree_.nodes.data();
    for (std::size_t count = 1; count > 0;) {
        auto [gaps, index] = stack[--count];
        if (!is_within(gaps)) {
            continue;
        }
        Node node = nodes[index];
        for (; node.axis() != Node::leaf; node = nodes[index]) {
            const auto axis = static_cast<int>(node.axis());
            const float offset = point[axis] - node.split;
            const float gap = std::max(std::abs(offset) - tree_.padding[axis], 0.0F);
            const std::array children{index + 1, node.index()};
            const auto near = static_cast<std::size_t>(offset > 0);
            const simd::Float4 far_gaps =
                simd::Int4{0, 1, 2, 3} == axis ? simd::Float4{} + gap * gap : gaps;
            ATRIUM_ASSERT(count < stack.size());
            stack[count] = {far_gaps, children[1 - near]};
            count += static_cast<std::size_t>(is_within(far_gaps));
            index = children[near];
        }
        if (visit_leaf(node, visit_packet) == Visit::stop) {
            return Visit::stop;
        }
        test.refresh();
    }
    return Visit::more;
}

} // namespace atrium::kdtree
