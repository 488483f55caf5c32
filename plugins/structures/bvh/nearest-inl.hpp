// Finds the triangles near a point, by branch and bound. It visits the nearest box or triangle
// first, and skips whatever is farther than a radius that the visitor shrinks. Every distance here
// is a lower bound, so nothing within the radius is skipped.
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

class NearestSearch {
public:
    HWY_INLINE NearestSearch(const Vec3& point, const float& radius,
                             Traversal::TriangleVisitor visit)
        : point_(point), radius_(radius), visit_(visit),
          margin_(point.cwiseAbs().maxCoeff() * toolkit::position_margin)
    {
        follow_radius();
    }

    HWY_INLINE Visit search(const Instances::Shape& shape)
    {
        const auto each = [&](std::uint32_t part)
                              HWY_ATTR { return search_part(*shape.parts[part]->tree, part); };
        return shape.index.nodes.empty() ? each(0) : traverse_near(shape.index.nodes.data(), each);
    }

private:
    HWY_INLINE void follow_radius()
    {
        const float reach = radius_ * (1 + toolkit::position_margin) + margin_;
        // It is kept finite, so that it rejects an unused lane, whose distance is infinite.
        squared_reach_ = std::min(reach * reach, std::numeric_limits<float>::max());
    }

    template <class Visitor>
    HWY_INLINE Visit traverse_near(const Node* nodes, const Visitor& visit_leaf)
    {
        const auto test = [&](const Node& node, Row& distances) HWY_ATTR {
            const auto point = Vec3x8::all(point_);
            const Vec3x8 below = box_corners(node, 0) - point;
            const Vec3x8 above = point - box_corners(node, 1);
            const Vec3x8 gap{max(below.x, above.x, 0), max(below.y, above.y, 0),
                             max(below.z, above.z, 0)};
            const Float8 squared = dot(gap, gap);
            squared.store(distances.data());
            return squared <= squared_reach_;
        };
        return traverse(nodes, squared_reach_, test, visit_leaf);
    }

    HWY_NOINLINE HWY_FLATTEN Visit search_part(const MeshTree& tree, std::uint32_t part)
    {
        return traverse_near(tree.nodes.data(), [&](std::uint32_t index) HWY_ATTR {
            const TrianglePacket& leaf = tree.leaves[index];
            const auto point = Vec3x8::all(point_);
            const Float8 least = least_distances({corners_at(leaf, TrianglePacket::bases) - point,
                                                  corners_at(leaf, TrianglePacket::tips) - point});
            // The test is negated so that a NaN, from an overflow, rules nothing out.
            const auto within = [&]() HWY_ATTR {
                return ~(Float8(radius_ + margin_ + std::numeric_limits<float>::min()) <= least);
            };
            for (LaneMask near = used_lanes(leaf) & within(); near != 0; near &= within()) {
                const std::size_t nearest = take_least(near, least.row());
                const std::uint32_t triangle = TrianglePacket::triangle_of(leaf.triangles[nearest]);
                if (visit_(part, {&triangle, 1}) == Visit::stop) {
                    return Visit::stop;
                }
                follow_radius();
            }
            return Visit::more;
        });
    }

    Vec3 point_;
    const float& radius_;
    Traversal::TriangleVisitor visit_;
    float margin_;
    float squared_reach_ = 0;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
