// Finds what may collide, by simultaneous traversal of two trees. ObjectPairs is the broad phase,
// which runs the top level against itself. TrianglePairs is the mid phase, which runs two objects'
// trees against each other. Both may report pairs that do not touch, and never miss one that does.
#if defined(ATRIUM_BVH_TREE_PAIRS) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_TREE_PAIRS
#undef ATRIUM_BVH_TREE_PAIRS
#else
#define ATRIUM_BVH_TREE_PAIRS
#endif

#include "children-inl.hpp"
#include "intersect-inl.hpp"
#include "routines.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// Finds each pair of objects whose boxes touch, once. Any two objects lie below two siblings, so
/// it starts from the touching siblings of every node. It goes breadth first, in loops that do not
/// branch.
class ObjectPairs {
public:
    ObjectPairs(const Trees& trees, Traversal::ObjectPairVisitor visit)
        : trees_(trees), nodes_(*trees.top), visit_(visit)
    {
    }

    HWY_INLINE Visit search()
    {
        for (std::uint32_t node = 0; node < nodes_.size();) {
            // A long queue gives the processor something to do while it waits.
            for (const std::size_t end = std::min<std::size_t>(node + 32, nodes_.size());
                 node < end; ++node) {
                test_siblings(node);
            }
            drain(inner_pairs_, [&](std::uint32_t box, std::uint32_t opened)
                                    HWY_ATTR { test_inner(box, opened, all_lanes); });
            drain(instance_pairs_, [&](std::uint32_t box, std::uint32_t opened)
                                       HWY_ATTR { test_instance(box, opened, all_lanes); });
            for (std::size_t i = 0; i < results_.count; ++i) {
                if (visit_(trees_.instances.object(index_of(results_.firsts[i])),
                           trees_.instances.object(index_of(results_.seconds[i]))) == Visit::stop) {
                    return Visit::stop;
                }
            }
            results_.count = 0;
        }
        return Visit::more;
    }

private:
    using Numbers = std::array<std::uint32_t, width>;

    struct PairQueue {
        /// Pairs `one` with each chosen one of `many`, which come first or second.
        template <bool many_are_first>
        HWY_INLINE void add(std::uint32_t one, const Numbers& many, LaneMask chosen,
                            std::uint32_t label = 0)
        {
            if (count + width > room) [[unlikely]] {
                grow();
            }
            std::uint32_t* const first = firsts.data() + count;
            std::uint32_t* const second = seconds.data() + count;
            std::fill_n(many_are_first ? second : first, width, one);
            count += list_children(many.data(), chosen, many_are_first ? first : second, label);
        }

        ATRIUM_COLD HWY_NOINLINE void grow()
        {
            room = 2 * count + 1024;
            firsts.resize(room);
            seconds.resize(room);
        }

        std::vector<std::uint32_t> firsts;
        std::vector<std::uint32_t> seconds;
        std::size_t room = 0;
        std::size_t count = 0;
    };

    template <class Test>
    static HWY_INLINE void drain(PairQueue& queue, const Test& test)
    {
        for (std::size_t next = 0; next < queue.count; ++next) {
            test(queue.firsts[next], queue.seconds[next]);
        }
        queue.count = 0;
    }

    HWY_INLINE void test_siblings(std::uint32_t node)
    {
        const LaneMask used = Float8::load(nodes_[node].planes[0].data()) <= max_coordinate * 2;
        // The last has no later sibling.
        const LaneMask firsts = used & (std::bit_floor(used) - 1);
        const LaneMask instances = top_bits(nodes_[node].children.data());
        for (LaneMask left = firsts & instances; left != 0;) {
            const std::size_t lane = take_first(left);
            test_instance(node * width + lane, node, all_lanes << (lane + 1));
        }
        for (LaneMask left = firsts & ~instances; left != 0;) {
            const std::size_t lane = take_first(left);
            test_inner(node * width + lane, node, all_lanes << (lane + 1));
        }
    }

    /// The children of `other` that touch a box. A box's number is its node's index times the
    /// width, plus its lane.
    [[nodiscard]] HWY_INLINE LaneMask touching(std::uint32_t box, const Node& other) const
    {
        const Planes& own = nodes_[box / width].planes;
        const auto gap = [&](std::size_t low) HWY_ATTR {
            return max(Float8::load(other.planes[low].data()) - own[low + 1][box % width],
                       Float8(own[low][box % width]) - Float8::load(other.planes[low + 1].data()));
        };
        return max(gap(0), gap(2), gap(4)) <= 0;
    }

    /// The two sides are opened in turn, until one has come to an object.
    HWY_INLINE void test_inner(std::uint32_t box, std::uint32_t opened, LaneMask some)
    {
        static constexpr Numbers lane_numbers{0, 1, 2, 3, 4, 5, 6, 7};
        const std::uint32_t own = nodes_[box / width].children[box % width];
        const LaneMask touched = touching(box, nodes_[opened]) & some;
        const LaneMask instances = top_bits(nodes_[opened].children.data());
        inner_pairs_.add<true>(own, lane_numbers, touched & ~instances, opened * width);
        instance_pairs_.add<true>(own, lane_numbers, touched & instances, opened * width);
    }

    HWY_INLINE void test_instance(std::uint32_t box, std::uint32_t opened, LaneMask some)
    {
        const Node& other = nodes_[opened];
        const LaneMask touched = touching(box, other) & some;
        const LaneMask instances = top_bits(other.children.data());
        instance_pairs_.add<false>(box, other.children, touched & ~instances);
        results_.add<false>(nodes_[box / width].children[box % width], other.children,
                            touched & instances);
    }

    const Trees& trees_;
    std::span<const Node> nodes_;
    Traversal::ObjectPairVisitor visit_;
    /// Each pair is a box and a node that touches it. The box is a node's here, and an object's in
    /// the next queue.
    PairQueue inner_pairs_;
    PairQueue instance_pairs_;
    /// Pairs of objects.
    PairQueue results_;
};

/// The pairs of two objects' triangles that may touch. Each tree stays in its own space.
class TrianglePairs {
public:
    HWY_INLINE TrianglePairs(const Trees& trees, const Object& a, const Object& b, float margin,
                             Traversal::TrianglePairVisitor visit)
        : sides_{PairedObject(trees, a, b, margin), PairedObject(trees, b, a, margin)},
          visit_(visit)
    {
    }

    HWY_INLINE Visit search() { return descend({sides_[0].root(), sides_[1].root()}); }

private:
    /// A child in one of an object's trees.
    struct Subtree {
        Vec3 centre;
        Vec3 half_size;
        std::uint32_t child;
        std::uint32_t part;
        /// It is null while the child is in the tree over parts.
        const MeshTree* tree;
    };

    struct PairedObject {
        HWY_INLINE PairedObject(const Trees& trees, const Object& own, const Object& other,
                                float margin)
            : shape(trees.instances.shape(own.id.slot)), scale(own.scale.cwiseAbs().maxCoeff())
        {
            for (int axis = 0; axis < 3; ++axis) {
                linear.col(axis) = toolkit::rounded(
                    toolkit::times(own.inverse_linear(), toolkit::precise(other.linear.col(axis))));
            }
            translation = toolkit::rounded(
                toolkit::times(own.inverse_linear(),
                               toolkit::precise(other.position) - toolkit::precise(own.position)));
            abs_linear = linear.cwiseAbs();
            const Vec3 reach = abs_linear.lazyProduct(toolkit::magnitudes(other.mesh.bounds())) +
                               translation.cwiseAbs() + toolkit::magnitudes(own.mesh.bounds());
            slack = margin / own.scale.cwiseAbs().minCoeff() * 1.001F +
                    reach.maxCoeff() * toolkit::position_margin;
        }

        [[nodiscard]] HWY_INLINE Subtree root() const
        {
            const Box bounds = toolkit::padded(shape.mesh.bounds());
            return {bounds.center(), bounds.sizes() / 2, 0, 0,
                    shape.index.nodes.empty() ? &*shape.parts[0]->tree : nullptr};
        }

        [[nodiscard]] HWY_INLINE Vec3x8 from_other(const Vec3x8& points) const
        {
            const Vec3x8 turned = times(linear, points);
            return {turned.x + translation.x(), turned.y + translation.y(),
                    turned.z + translation.z()};
        }

        const Instances::Shape& shape;
        float scale;
        /// This and `translation` lead from the other object's space to this one's.
        Eigen::Matrix3f linear;
        Eigen::Matrix3f abs_linear;
        Vec3 translation;
        /// The margin in this space, with all that rounding may add.
        float slack;
    };

    static HWY_INLINE Vec3x8 times(const Eigen::Matrix3f& matrix, const Vec3x8& vectors)
    {
        const auto row = [&](int i) HWY_ATTR {
            return dot({matrix(i, 0), matrix(i, 1), matrix(i, 2)}, vectors);
        };
        return {row(0), row(1), row(2)};
    }

    /// How far apart boxes are along the axis that separates them most, given their half sizes.
    static HWY_INLINE Float8 gap(const Vec3x8& between, const Vec3x8& one, const Vec3x8& other)
    {
        const Vec3x8 gaps = abs(between) - one - other;
        return max(gaps.x, gaps.y, gaps.z);
    }

    /// Opens the larger of two subtrees, and goes on with each child that no axis of either space
    /// separates from the other subtree. The nearest go first, as they are the likeliest to touch.
    HWY_NOINLINE HWY_FLATTEN Visit descend(std::array<Subtree, 2> subtrees)
    {
        const auto size = [&](int side) HWY_ATTR {
            return is_leaf(subtrees[side].child)
                       ? -1
                       : subtrees[side].half_size.sum() * sides_[side].scale;
        };
        if (is_leaf(subtrees[0].child & subtrees[1].child)) {
            return test_leaves(subtrees[0], subtrees[1]);
        }
        const auto opened = static_cast<std::size_t>(size(1) > size(0));
        const PairedObject& own = sides_[opened];
        const PairedObject& other = sides_[1 - opened];
        const Subtree parent = subtrees[opened];
        const Subtree& kept = subtrees[1 - opened];
        const Node& node =
            (parent.tree != nullptr ? parent.tree->nodes : own.shape.index.nodes)[parent.child];

        const Vec3x8 low = box_corners(node, 0);
        const Vec3x8 sizes = box_corners(node, 1) - low;
        const Vec3x8 halves{sizes.x * 0.5F, sizes.y * 0.5F, sizes.z * 0.5F};
        const Vec3x8 centres{low.x + halves.x, low.y + halves.y, low.z + halves.z};
        const auto kept_centre = Vec3x8::all(kept.centre);
        const auto kept_half = Vec3x8::all(kept.half_size);
        const Vec3x8 between = own.from_other(kept_centre) - centres;
        // An unused lane's centre is a NaN, but the first test rejects it.
        LaneMask near = (Float8(0) <= sizes.x) &
                        (gap(between, halves, times(own.abs_linear, kept_half)) <= own.slack) &
                        (gap(other.from_other(centres) - kept_centre, kept_half,
                             times(other.abs_linear, halves)) <= other.slack);
        const Row distances = dot(between, between).row();
        while (near != 0) {
            const std::size_t lane = take_least(near, distances);
            const Box box = node.box(lane);
            Subtree& next = subtrees[opened] = {box.center(), box.sizes() / 2, node.children[lane],
                                                parent.part, parent.tree};
            if (next.child >= instance_bits) {
                next.part = index_of(next.child);
                next.tree = &*own.shape.parts[next.part]->tree;
                next.child = 0;
            }
            if (descend(subtrees) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }

    /// Triangles, with how far each reaches along the axes and along its own normal.
    struct Extents {
        HWY_INLINE Extents(const Triangle8& eight, float slack)
            : triangles(eight), low(eight.low()), high(eight.high()), normal(eight.normal())
        {
            const Vec3x8 size = abs(normal);
            const Float8 margin = (size.x + size.y + size.z) * slack;
            const auto [least, most] =
                projected_interval(normal, triangles.a, triangles.b, triangles.c);
            below = least - margin;
            above = most + margin;
        }

        Triangle8 triangles;
        Vec3x8 low;
        Vec3x8 high;
        Vec3x8 normal;
        Float8 below;
        Float8 above;
    };

    static HWY_INLINE std::array<Float8, 2> projected_interval(const Vec3x8& axis, const Vec3x8& a,
                                                               const Vec3x8& b, const Vec3x8& c)
    {
        const std::array heights{dot(axis, a), dot(axis, b), dot(axis, c)};
        return {min(heights[0], heights[1], heights[2]), max(heights[0], heights[1], heights[2])};
    }

    /// Tests two leaves' triangles against each other, in the second object's space.
    HWY_NOINLINE HWY_FLATTEN Visit test_leaves(const Subtree& first, const Subtree& second)
    {
        const PairedObject& side = sides_[1];
        const TrianglePacket& moved_leaf = first.tree->leaves[index_of(first.child)];
        const TrianglePacket& fixed_leaf = second.tree->leaves[index_of(second.child)];
        const Triangle8 moved_triangles(
            side.from_other(corners_at(moved_leaf, TrianglePacket::bases)),
            side.from_other(corners_at(moved_leaf, TrianglePacket::tips)));
        const auto centre = Vec3x8::all(second.centre);
        const auto half = Vec3x8::all(second.half_size);
        const Extents moved(moved_triangles, side.slack);
        const Vec3x8 before = moved.low - centre - half;
        const Vec3x8 after = centre - moved.high - half;
        const Float8 middle = dot(moved.normal, centre);
        const Float8 reach = dot(abs(moved.normal), half);
        LaneMask near =
            (max(max(before.x, before.y, before.z), max(after.x, after.y, after.z)) <= side.slack) &
            (moved.below <= middle + reach) & (middle - reach <= moved.above) &
            used_lanes(moved_leaf);
        if (near == 0) {
            return Visit::more;
        }
        const Extents fixed(triangles_of(fixed_leaf), side.slack);
        while (near != 0) {
            const std::size_t lane = take_first(near);
            for (LaneMask met = near_one(moved, lane, fixed, side.slack) & used_lanes(fixed_leaf);
                 met != 0;) {
                if (visit_(first.part, TrianglePacket::triangle_of(moved_leaf.triangles[lane]),
                           second.part,
                           TrianglePacket::triangle_of(fixed_leaf.triangles[take_first(met)])) ==
                    Visit::stop) {
                    return Visit::stop;
                }
            }
        }
        return Visit::more;
    }

    /// The triangles of `many` that no coordinate axis and neither normal separates from one lane
    /// of `one`.
    static HWY_INLINE LaneMask near_one(const Extents& one, std::size_t lane, const Extents& many,
                                        float slack)
    {
        const auto pick = [&](const Float8& values) HWY_ATTR {
            return Float8(reinterpret_cast<const float*>(&values)[lane]);
        };
        const auto picked = [&](const Vec3x8& vectors) HWY_ATTR {
            return Vec3x8{pick(vectors.x), pick(vectors.y), pick(vectors.z)};
        };
        const Vec3x8 before = picked(one.low) - many.high;
        const Vec3x8 after = many.low - picked(one.high);
        const auto [least, most] = projected_interval(
            many.normal, picked(one.triangles.a), picked(one.triangles.b), picked(one.triangles.c));
        const auto [lowest, highest] = projected_interval(picked(one.normal), many.triangles.a,
                                                          many.triangles.b, many.triangles.c);
        return (max(max(before.x, before.y, before.z), max(after.x, after.y, after.z)) <= slack) &
               (max(max(least - many.above, many.below - most),
                    max(lowest - pick(one.above), pick(one.below) - highest)) <= 0);
    }

    std::array<PairedObject, 2> sides_;
    Traversal::TrianglePairVisitor visit_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
