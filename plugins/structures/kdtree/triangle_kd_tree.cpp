// Searches a mesh part's kd-tree, front to back, with a stack.
//
// Each step clips the probe's interval at the node's plane, widened by the probe's size and by the
// padding. In a leaf, triangles are filtered four at a time by quantised bounds, which are rounded
// outward, so no triangle that the probe touches is missed. The tree never changes once built, so
// any thread may search it.

#include "triangle_kd_tree.hpp"

#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/detail/simd.hpp>

namespace atrium::kdtree {
namespace {

using simd::Float4;
using simd::Int4;
using Short8 = simd::Vector<std::uint16_t, 8>;
using Long2 = simd::Vector<std::uint64_t, 2>;

/// A node, and the stretch of the probe that lies in its cell.
struct PendingNode {
    std::uint32_t node;
    float enter;
    float leave;
};

/// How far along a probe its box first reaches a plane, and how far until it has passed it.
class PlaneTest {
public:
    PlaneTest(const Probe& probe, const Vec3& padding) : probe_(probe), padding_(padding)
    {
        for (int axis = 0; axis < 3; ++axis) {
            inverse_[axis] = toolkit::safe_reciprocal(probe.direction[axis]);
        }
        measure();
    }

    /// Catches up with a probe that has shrunk.
    void refresh()
    {
        if (probe_.half_size != half_size_) {
            measure();
        }
    }

    [[nodiscard]] float inverse(std::uint32_t axis) const { return inverse_[axis]; }
    [[nodiscard]] bool descends(std::uint32_t axis) const { return inverse_[axis] < 0; }
    [[nodiscard]] float reaches(std::uint32_t axis, float plane) const
    {
        return (plane - front_[axis]) * inverse_[axis];
    }
    [[nodiscard]] float passes(std::uint32_t axis, float plane) const
    {
        return (plane - back_[axis]) * inverse_[axis];
    }

private:
    void measure()
    {
        half_size_ = probe_.half_size;
        const Vec3 reach = toolkit::padded_half_size(probe_.origin, half_size_) + padding_;
        for (int axis = 0; axis < 3; ++axis) {
            const float lead = std::copysign(reach[axis], inverse_[axis]);
            front_[axis] = probe_.origin[axis] + lead;
            back_[axis] = probe_.origin[axis] - lead;
        }
    }

    const Probe& probe_;
    const Vec3& padding_;
    Vec3 half_size_;
    std::array<float, 3> inverse_;
    std::array<float, 3> front_;
    std::array<float, 3> back_;
};

} // namespace

/// The slab test against a block's four quantised boxes. It keeps the size that the probe had at
/// the start.
class TriangleKdTree::BlockTest {
public:
    BlockTest(const PlaneTest& planes, const Box& bounds, const Vec3& step, const Probe& probe)
        : limit_(probe.limit)
    {
        for (std::uint32_t axis = 0; axis < 3; ++axis) {
            const std::size_t near = 2 * axis + static_cast<std::size_t>(planes.descends(axis));
            slabs_[axis] = {near, Float4{} + step[axis] * planes.inverse(axis),
                            Float4{} + planes.reaches(axis, bounds.min()[axis]),
                            Float4{} + planes.passes(axis, bounds.min()[axis])};
        }
    }

    /// Returns -1 in each lane whose box is touched, and 0 in the others.
    [[nodiscard]] Int4 touches(const TriangleBlock& block) const
    {
        Float4 enter{};
        Float4 leave = Float4{} + limit_;
        const auto narrow = [&](const Slab& slab) {
            const Float4 near = widened(block.sides[slab.near_side]) * slab.per_step + slab.reaches;
            const Float4 far =
                widened(block.sides[slab.near_side ^ 1U]) * slab.per_step + slab.passes;
            enter = simd::max(near, enter);
            leave = simd::min(far, leave);
        };
        narrow(slabs_[0]);
        narrow(slabs_[1]);
        narrow(slabs_[2]);
        return enter <= leave;
    }

private:
    struct Slab {
        std::size_t near_side;
        Float4 per_step;
        Float4 reaches;
        Float4 passes;
    };

    static Float4 widened(const std::array<std::uint16_t, block_size>& steps)
    {
        static_assert(std::endian::native == std::endian::little);
        const auto loaded = std::bit_cast<Short8>(Long2{std::bit_cast<std::uint64_t>(steps), 0});
        const Short8 spread = ATRIUM_SHUFFLE(loaded, Short8{}, 0, 8, 1, 9, 2, 10, 3, 11);
        return ATRIUM_CONVERT(std::bit_cast<Int4>(spread), Float4);
    }

    const float& limit_;
    std::array<Slab, 3> slabs_;
};

TriangleKdTree::TriangleKdTree(const MeshPart& part) : bounds_(part.bounds)
{
    constexpr float steps = 65535;
    step_ = (bounds_.sizes() / (steps - 1)).cwiseMax(std::numeric_limits<float>::min());
    SahTree tree = build_sah_tree(part);
    nodes_ = std::move(tree.nodes);
    blocks_.resize(tree.references.size() / block_size);
    for (std::size_t i = 0; i < tree.references.size(); ++i) {
        const std::uint32_t triangle = tree.references[i];
        const Box bounds = toolkit::bounds_of(part.corners(triangle));
        padding_ = padding_.cwiseMax(toolkit::padding(bounds));
        TriangleBlock& block = blocks_[i / block_size];
        const std::size_t lane = i % block_size;
        block.triangles[lane] = triangle;
        for (int axis = 0; axis < 3; ++axis) {
            const auto in_steps = [&](double coordinate) {
                return (coordinate - bounds_.min()[axis]) / step_[axis];
            };
            block.sides[2 * axis][lane] =
                static_cast<std::uint16_t>(std::floor(in_steps(bounds.min()[axis])));
            block.sides[2 * axis + 1][lane] =
                static_cast<std::uint16_t>(std::ceil(in_steps(bounds.max()[axis])));
        }
    }
    // Steps are measured from a corner, so they round as the mesh's largest coordinates do.
    padding_ += toolkit::magnitudes(bounds_) * toolkit::position_margin;
}

Visit TriangleKdTree::visit_leaf(const Node& leaf, const BlockTest& test, std::uint32_t part,
                                 Traversal::TriangleVisitor visitor) const
{
    for (std::uint32_t done = 0; done < leaf.count; done += block_size) {
        const TriangleBlock& block = blocks_[(leaf.index() + done) / block_size];
        const Int4 touched =
            test.touches(block) & (Int4{0, 1, 2, 3} < static_cast<int>(leaf.count - done));
        if (const auto halves = std::bit_cast<Long2>(touched); (halves[0] | halves[1]) == 0) {
            continue;
        }
        std::array<std::uint32_t, block_size> batch;
        std::size_t count = 0;
        for (std::uint32_t lane = 0; lane < block_size; ++lane) {
            batch[count] = block.triangles[lane];
            count -= touched[lane];
        }
        if (visitor(part, std::span(batch).first(count)) == Visit::stop) {
            return Visit::stop;
        }
    }
    return Visit::more;
}

Visit TriangleKdTree::visit_cells(std::uint32_t index, const Box& cell,
                                  const toolkit::ProbeTest& test,
                                  FunctionRef<Visit(const Node&)> visit_found) const
{
    if (!test.touches(toolkit::grown(cell, padding_))) {
        return Visit::more;
    }
    const Node& node = nodes_[index];
    if (node.axis() == Node::leaf) {
        return visit_found(node);
    }
    const auto [lower, upper] = halves(cell, static_cast<int>(node.axis()), node.split);
    return visit_cells(index + 1, lower, test, visit_found) == Visit::stop
               ? Visit::stop
               : visit_cells(node.index(), upper, test, visit_found);
}

Visit TriangleKdTree::visit(std::uint32_t part, const Probe& probe,
                            Traversal::TriangleVisitor visitor) const
{
    PlaneTest test(probe, padding_);
    const BlockTest block_test(test, bounds_, step_, probe);
    if (probe.wanted != nullptr) {
        return visit_cells(0, bounds_, toolkit::ProbeTest(probe), [&](const Node& leaf) {
            return visit_leaf(leaf, block_test, part, visitor);
        });
    }
    PendingNode whole{0, 0, infinity};
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
        const std::array sides{bounds_.min()[axis], bounds_.max()[axis]};
        const auto first = static_cast<std::size_t>(test.descends(axis));
        whole.enter = std::max(whole.enter, test.reaches(axis, sides[first]));
        whole.leave = std::min(whole.leave, test.passes(axis, sides[1 - first]));
    }

    std::array<PendingNode, max_depth + 1> stack;
    stack[0] = whole;
    for (std::size_t count = 1; count > 0;) {
        auto [index, enter, leave] = stack[--count];
        leave = std::min(leave, probe.limit);
        if (enter > leave) {
            continue;
        }
        Node node = nodes_[index];
        for (; node.axis() != Node::leaf; node = nodes_[index]) {
            toolkit::count_node(probe);
            const std::array children{index + 1, node.index()};
            const auto first = static_cast<std::size_t>(test.descends(node.axis()));
            const float reaches = test.reaches(node.axis(), node.split);
            const float passes = test.passes(node.axis(), node.split);
            // Which sides it meets cannot be predicted, so none of this branches.
            platform::prefetch(&nodes_[node.index()]);
            const auto skips_near = static_cast<std::size_t>(passes < enter);
            ATRIUM_ASSERT(count < stack.size());
            stack[count] = {children[1 - first], std::max(enter, reaches), leave};
            count += static_cast<std::size_t>(reaches <= leave) & (skips_near ^ 1U);
            leave = std::min(leave, std::array{passes, leave}[skips_near]);
            index = children[first ^ skips_near];
        }
        if (visit_leaf(node, block_test, part, visitor) == Visit::stop) {
            return Visit::stop;
        }
        test.refresh();
    }
    return Visit::more;
}

} // namespace atrium::kdtree
