// Finds the objects or the triangles near a point, by branch and bound. It skips whatever is
// farther than a radius that the visitor shrinks. Every distance here is a lower bound, so nothing
// within the radius is skipped.
//
// Triangles are searched depth first, the nearest child first. Objects are searched best first,
// which takes a priority queue, because each object that comes too early costs a search of its mesh.
#if defined(ATRIUM_BVH_NEAREST) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_NEAREST
#undef ATRIUM_BVH_NEAREST
#else
#define ATRIUM_BVH_NEAREST
#endif

#include "routines.hpp"
#include "traverse-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// The ball that is searched. It follows a radius that a visitor lowers.
class SearchBall {
public:
    HWY_INLINE SearchBall(const Vec3& point, const float& radius)
        : point_(point), radius_(radius),
          margin_(point.cwiseAbs().maxCoeff() * toolkit::position_margin)
    {
        follow_radius();
    }

    HWY_INLINE void follow_radius()
    {
        const float padded = radius_ * (1 + toolkit::position_margin) + margin_;
        // It is kept finite, so that it rejects an unused lane, whose distance is infinite.
        squared_reach_ = std::min(padded * padded, std::numeric_limits<float>::max());
    }

    [[nodiscard]] HWY_INLINE Vec3x8 centre() const { return Vec3x8::all(point_); }
    [[nodiscard]] HWY_INLINE const float& squared_reach() const { return squared_reach_; }

    /// Returns the children that the ball touches, and writes the squared distance of each.
    HWY_INLINE LaneMask test(const Node& node, Row& distances) const
    {
        const Vec3x8 below = box_corners(node, 0) - centre();
        const Vec3x8 above = centre() - box_corners(node, 1);
        const Vec3x8 gap{max(below.x, above.x, 0), max(below.y, above.y, 0),
                         max(below.z, above.z, 0)};
        const Float8 squared = dot(gap, gap);
        squared.store(distances.data());
        return squared <= squared_reach_;
    }

    /// The lanes that may be within the radius. The test is negated so that a NaN, from an
    /// overflow, rules nothing out.
    [[nodiscard]] HWY_INLINE LaneMask may_reach(Float8 least) const
    {
        return ~(Float8(radius_ + margin_ + std::numeric_limits<float>::min()) <= least);
    }

private:
    Vec3 point_;
    const float& radius_;
    float margin_;
    float squared_reach_ = 0;
};

/// Visits the objects below a node, best first. If the queue is full, it recurses instead.
HWY_NOINLINE inline Visit objects_best_first(const Trees& trees, std::uint32_t root,
                                             SearchBall& ball, Traversal::ObjectVisitor visit)
{
    // An entry has a distance's bits above a child. The queue is short, and is kept sorted with the
    // nearest last. New children are mostly near, so they seldom move far.
    constexpr std::size_t room = 128;
    std::array<std::uint64_t, room + width> queue;
    std::size_t count = 0;
    queue[count++] = root;
    const Node* const nodes = trees.top->data();
    while (count > 0 && std::bit_cast<float>(static_cast<std::uint32_t>(queue[count - 1] >> 32U)) <=
                            ball.squared_reach()) {
        const auto child = static_cast<std::uint32_t>(queue[--count]);
        if (is_leaf(child) || count > room) {
            if ((is_leaf(child) ? visit(trees.instances.object(index_of(child)))
                                : objects_best_first(trees, child, ball, visit)) == Visit::stop) {
                return Visit::stop;
            }
            ball.follow_radius();
            continue;
        }
        Row distances;
        for (LaneMask touched = ball.test(nodes[child], distances); touched != 0;) {
            const std::size_t lane = take_first(touched);
            const std::uint64_t entry = std::uint64_t{std::bit_cast<std::uint32_t>(distances[lane])}
                                            << 32U |
                                        nodes[child].children[lane];
            std::size_t at = count++;
            for (; at > 0 && queue[at - 1] < entry; --at) {
                queue[at] = queue[at - 1];
            }
            queue[at] = entry;
        }
    }
    return Visit::more;
}

inline Visit nearest_objects(const Trees& trees, const Vec3& point, const float& radius,
                                 Traversal::ObjectVisitor visit)
{
    SearchBall ball(point, radius);
    return objects_best_first(trees, 0, ball, visit);
}

class NearestSearch {
public:
    HWY_INLINE NearestSearch(const Vec3& point, const float& radius,
                             Traversal::TriangleVisitor visit)
        : ball_(point, radius), visit_(visit)
    {
    }

    HWY_INLINE Visit search(const Instances::Shape& shape)
    {
        const auto each = [&](std::uint32_t part)
                              HWY_ATTR { return search_part(*shape.parts[part]->tree, part); };
        return shape.index.nodes.empty() ? each(0) : traverse_near(shape.index.nodes.data(), each);
    }

private:
    template <class Visitor>
    HWY_INLINE Visit traverse_near(const Node* nodes, const Visitor& visit_leaf)
    {
        const auto test = [&](const Node& node, Row& distances)
                              HWY_ATTR { return ball_.test(node, distances); };
        return traverse(nodes, ball_.squared_reach(), test, visit_leaf);
    }

    HWY_NOINLINE HWY_FLATTEN Visit search_part(const MeshTree& tree, std::uint32_t part)
    {
        return traverse_near(tree.nodes.data(), [&](std::uint32_t index) HWY_ATTR {
            const TrianglePacket& leaf = tree.leaves[index];
            const Vec3x8 point = ball_.centre();
            const Float8 least = least_distances({corners_at(leaf, TrianglePacket::bases) - point,
                                                  corners_at(leaf, TrianglePacket::tips) - point});
            for (LaneMask near = used_lanes(leaf); (near &= ball_.may_reach(least)) != 0;) {
                const std::size_t nearest = take_least(near, least.row());
                const std::uint32_t triangle = TrianglePacket::triangle_of(leaf.triangles[nearest]);
                if (visit_(part, {&triangle, 1}) == Visit::stop) {
                    return Visit::stop;
                }
                ball_.follow_radius();
            }
            return Visit::more;
        });
    }

    SearchBall ball_;
    Traversal::TriangleVisitor visit_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
