#include "triangle_kd_tree.hpp"

#include <atrium/toolkit/bounds.hpp>

namespace atrium::kdtree {
namespace {

/// A node, and the stretch of the probe that lies in its cell.
struct Stretch {
    std::uint32_t node;
    float enter;
    float leave;
};

/// When a probe's box reaches a plane, and when it has passed it.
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

TriangleKdTree::TriangleKdTree(const MeshPart& part)
    : cells_(build_cells(part)), bounds_(part.bounds)
{
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        padding_ = padding_.cwiseMax(toolkit::padding(toolkit::bounds_of(part.corners(triangle))));
    }
}

Visit TriangleKdTree::visit(std::uint32_t part, const Probe& probe,
                            Traversal::TriangleVisitor visitor) const
{
    PlaneTest test(probe, padding_);
    Stretch whole{0, 0, infinity};
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
        const std::array sides{bounds_.min()[axis], bounds_.max()[axis]};
        const auto first = static_cast<std::size_t>(test.descends(axis));
        whole.enter = std::max(whole.enter, test.reaches(axis, sides[first]));
        whole.leave = std::min(whole.leave, test.passes(axis, sides[1 - first]));
    }

    std::array<Stretch, max_depth + 1> waiting;
    waiting[0] = whole;
    for (std::size_t count = 1; count > 0;) {
        auto [index, enter, leave] = waiting[--count];
        leave = std::min(leave, probe.limit);
        if (enter > leave) {
            continue;
        }
        Node node = cells_.nodes[index];
        for (; node.axis() != Node::leaf; node = cells_.nodes[index]) {
            toolkit::count_node(probe);
            const std::array children{index + 1, node.index()};
            const auto first = static_cast<std::size_t>(test.descends(node.axis()));
            const float reaches = test.reaches(node.axis(), node.split);
            const float passes = test.passes(node.axis(), node.split);
            if (passes < enter) {
                index = children[1 - first];
                continue;
            }
            if (reaches <= leave) {
                waiting[count++] = {children[1 - first], std::max(enter, reaches), leave};
                leave = std::min(leave, passes);
            }
            index = children[first];
        }
        if (node.count > 0) {
            if (visitor(part, std::span(cells_.listings).subspan(node.index(), node.count)) ==
                Visit::stop) {
                return Visit::stop;
            }
            test.refresh();
        }
    }
    return Visit::more;
}

} // namespace atrium::kdtree
