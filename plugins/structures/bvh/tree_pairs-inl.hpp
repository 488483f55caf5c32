// Finds what may collide, by simultaneous traversal of two trees. ObjectPairs is the broad phase,
// which runs the top level against itself. TrianglePairs is the mid phase, which runs two objects'
// trees against each other, depth first, and ends with a separating axis test of eight triangles at
// once. Both may report pairs that do not touch, and never miss one that does.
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

    HWY_INLINE Visit search()
    {
        const auto root = [&](std::size_t side) HWY_ATTR {
            const Box bounds = toolkit::padded(sides_[side].shape.mesh.bounds());
            return Children(Vec3x8::all(bounds.min()), Vec3x8::all(bounds.max()), sides_[side],
                            sides_[1 - side]);
        };
        std::array roots{root(0), root(1)};
        for (const std::size_t side : {0, 1}) {
            const Instances::Shape& shape = sides_[side].shape;
            roots[side].tree =
                shape.index.nodes.empty() ? tree_of(shape, 0) : Tree{shape.index.nodes.data()};
        }
        return descend(0, {&roots.front(), 0, 0}, {&roots.back(), 0, 0});
    }

private:
    struct PairedObject {
        HWY_INLINE PairedObject(const Trees& trees, const Object& own, const Object& other,
                                float margin)
            : shape(trees.instances.shape(own.id.slot)), scale(own.scale.cwiseAbs().maxCoeff())
        {
            using simd::Double4;
            const auto precise = [](const auto& vector) HWY_ATTR {
                return ATRIUM_CONVERT(to_float4(vector), Double4);
            };
            const Eigen::Matrix3d inverse = own.inverse_linear();
            const auto to_own = [&](const Double4& vector) ATRIUM_HWY_LAMBDA {
                const auto term = [&](int i) HWY_ATTR {
                    return Double4{inverse(0, i), inverse(1, i), inverse(2, i), 0} * vector[i];
                };
                return ATRIUM_CONVERT(term(0) + term(1) + term(2), Float4);
            };
            translation = to_own(precise(other.position) - precise(own.position));
            const Vec3 magnitudes = toolkit::magnitudes(other.mesh.bounds());
            Float4 reach = simd::max(translation, -translation) +
                           to_float4(toolkit::magnitudes(own.mesh.bounds()));
            ATRIUM_UNROLL(3)
            for (int axis = 0; axis < 3; ++axis) {
                linear[axis] = to_own(precise(other.linear.col(axis)));
                abs_linear[axis] = simd::max(linear[axis], -linear[axis]);
                reach += abs_linear[axis] * magnitudes[axis];
            }
            slack = margin / own.scale.cwiseAbs().minCoeff() * 1.001F +
                    simd::max_xyz(reach)[0] * toolkit::position_margin;
        }

        [[nodiscard]] HWY_INLINE Vec3x8 from_other(const Vec3x8& points) const
        {
            const Vec3x8 turned = times(linear, points);
            return {turned.x + translation[0], turned.y + translation[1],
                    turned.z + translation[2]};
        }

        const Instances::Shape& shape;
        float scale;
        /// These columns and `translation` lead from the other object's space to this one's.
        std::array<Float4, 3> linear;
        std::array<Float4, 3> abs_linear;
        Float4 translation;
        /// The margin in this space, with all that rounding may add.
        float slack;
    };

    /// The tree over one part's triangles or, with no leaves, that over the parts.
    struct Tree {
        const Node* nodes = nullptr;
        const TrianglePacket* leaves = nullptr;
        std::uint32_t part = 0;
    };

    static HWY_INLINE Tree tree_of(const Instances::Shape& shape, std::uint32_t part)
    {
        const MeshTree& tree = *shape.parts[part]->tree;
        return {tree.nodes.data(), tree.leaves.data(), part};
    }

    /// The boxes of a node's children. They stay on the stack while the search is below them, which
    /// reads single lanes from there.
    struct Children {
        HWY_INLINE Children(const Vec3x8& low, const Vec3x8& high, const PairedObject& own,
                            const PairedObject& other)
            : halves{(high.x - low.x) * 0.5F, (high.y - low.y) * 0.5F, (high.z - low.z) * 0.5F},
              centres{low.x + halves.x, low.y + halves.y, low.z + halves.z},
              halves_in_other(times(other.abs_linear, halves)),
              centres_in_other(other.from_other(centres)),
              sizes((halves.x + halves.y + halves.z) * own.scale)
        {
        }

        Vec3x8 halves;
        Vec3x8 centres;
        /// The boxes that contain these in the other object's space.
        Vec3x8 halves_in_other;
        Vec3x8 centres_in_other;
        /// In world space.
        Float8 sizes;
        Tree tree;
    };

    /// One of those children. It fits two registers.
    struct Subtree {
        const Children* among;
        std::uint32_t lane;
        std::uint32_t child;
    };

    static HWY_INLINE Vec3x8 times(const std::array<Float4, 3>& columns, const Vec3x8& vectors)
    {
        const auto row = [&](int i) HWY_ATTR {
            return dot({columns[0][i], columns[1][i], columns[2][i]}, vectors);
        };
        return {row(0), row(1), row(2)};
    }

    static HWY_INLINE float pick(const Float8& values, std::size_t lane)
    {
        return reinterpret_cast<const float*>(&values)[lane];
    }

    static HWY_INLINE Vec3x8 pick(const Vec3x8& vectors, std::size_t lane)
    {
        return {pick(vectors.x, lane), pick(vectors.y, lane), pick(vectors.z, lane)};
    }

    /// How far apart boxes are along the axis that separates them most, given their half sizes.
    static HWY_INLINE Float8 gap(const Vec3x8& between, const Vec3x8& one, const Vec3x8& other)
    {
        const Vec3x8 gaps = abs(between) - one - other;
        return max(gaps.x, gaps.y, gaps.z);
    }

    /// Goes on with a subtree of one side and a subtree of the other, by opening the larger.
    HWY_INLINE Visit descend(std::size_t side, Subtree one, Subtree other)
    {
        const auto size = [](const Subtree& each) HWY_ATTR {
            return is_leaf(each.child) ? -1 : pick(each.among->sizes, each.lane);
        };
        const std::array both{one, other};
        if (is_leaf(one.child & other.child)) {
            return test_leaves(both[side], both[1 - side]);
        }
        const auto larger = static_cast<std::size_t>(size(other) > size(one));
        return open(side ^ larger, both[larger], both[1 - larger]);
    }

    /// Goes on with each child of `opened` that no axis of either space separates from `kept`.
    /// Those that are large and overlap it deeply go first, as they are the likeliest to touch.
    HWY_NOINLINE HWY_FLATTEN Visit open(std::size_t side, Subtree opened, Subtree kept)
    {
        const PairedObject& own = sides_[side];
        const PairedObject& other = sides_[1 - side];
        const Node& node = opened.among->tree.nodes[opened.child];
        Children children(box_corners(node, 0), box_corners(node, 1), own, other);
        children.tree = opened.among->tree;

        const Children& beside = *kept.among;
        const Float8 own_gaps = gap(pick(beside.centres_in_other, kept.lane) - children.centres,
                                    children.halves, pick(beside.halves_in_other, kept.lane));
        const Float8 other_gaps = gap(children.centres_in_other - pick(beside.centres, kept.lane),
                                      children.halves_in_other, pick(beside.halves, kept.lane));
        const Float8 widest =
            max((own_gaps - own.slack) * own.scale, (other_gaps - other.slack) * other.scale);
        // A child that may touch has a rank of 0 or less. An unused lane's box is inside out.
        Float8 ranks = where_less(children.halves.x, 0, infinity, widest * children.sizes);
        for (LaneMask near = ranks <= 0; near != 0; near = ranks <= 0) {
            static constexpr Row lane_numbers{0, 1, 2, 3, 4, 5, 6, 7};
            const LaneMask best = (ranks <= least_lane(ranks)) | std::bit_floor(near);
            const auto lane = static_cast<std::uint32_t>(std::countr_zero(best));
            const Float8 lanes_away = abs(Float8::load(lane_numbers.data()) - lane);
            ranks = where_less(0, lanes_away, ranks, infinity);
            std::uint32_t child = node.children[lane];
            if (child >= instance_bits) {
                children.tree = tree_of(own.shape, index_of(std::exchange(child, 0)));
            }
            static_assert(sizeof(Node) == sizeof(TrianglePacket));
            const Tree& tree = children.tree;
            prefetch((is_leaf(child) ? reinterpret_cast<const Node*>(tree.leaves)
                                     : tree.nodes)[index_of(child)]);
            if (descend(side, {&children, lane, child}, kept) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }

    /// Triangles, with how far each reaches along the axes and along its own normal.
    struct Extents {
        HWY_INLINE Extents(const Vec3x8& bases, const Vec3x8& tips, float slack)
            : triangles(bases, tips), low(triangles.low()), high(triangles.high()),
              normal(triangles.normal())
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
    HWY_NOINLINE HWY_FLATTEN Visit test_leaves(Subtree first, Subtree second)
    {
        const PairedObject& side = sides_[1];
        const TrianglePacket& moved_leaf = first.among->tree.leaves[index_of(first.child)];
        const TrianglePacket& fixed_leaf = second.among->tree.leaves[index_of(second.child)];
        const Vec3x8 centre = pick(second.among->centres, second.lane);
        const Vec3x8 half = pick(second.among->halves, second.lane);
        const Extents moved(side.from_other(corners_at(moved_leaf, TrianglePacket::bases)),
                            side.from_other(corners_at(moved_leaf, TrianglePacket::tips)),
                            side.slack);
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
        const Extents fixed(corners_at(fixed_leaf, TrianglePacket::bases),
                            corners_at(fixed_leaf, TrianglePacket::tips), side.slack);
        while (near != 0) {
            const std::size_t lane = take_first(near);
            LaneMask met = near_one(moved, lane, fixed, side.slack) & used_lanes(fixed_leaf);
            if (met != 0) {
                met &= unparted_by_edges(moved, lane, fixed, side.slack);
            }
            while (met != 0) {
                if (visit_(first.among->tree.part,
                           TrianglePacket::triangle_of(moved_leaf.triangles[lane]),
                           second.among->tree.part,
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
        const auto picked = [&](const Vec3x8& vectors) HWY_ATTR { return pick(vectors, lane); };
        const Vec3x8 before = picked(one.low) - many.high;
        const Vec3x8 after = many.low - picked(one.high);
        const auto [least, most] = projected_interval(
            many.normal, picked(one.triangles.a), picked(one.triangles.b), picked(one.triangles.c));
        const auto [lowest, highest] = projected_interval(picked(one.normal), many.triangles.a,
                                                          many.triangles.b, many.triangles.c);
        return (max(max(before.x, before.y, before.z), max(after.x, after.y, after.z)) <= slack) &
               (max(max(least - many.above, many.below - most),
                    max(lowest - pick(one.above, lane), Float8(pick(one.below, lane)) - highest)) <=
                0);
    }

    /// The triangles of `many` that no axis across two edges separates from one lane of `one`.
    ///
    /// Along the axis e x f, each triangle has its edge at one height and its third corner at
    /// another. The step between the two edges comes from their Plucker coordinates, and the step
    /// to each third corner from that triangle's normal, so no axis has to be formed.
    static HWY_INLINE LaneMask unparted_by_edges(const Extents& one, std::size_t lane,
                                                 const Extents& many, float slack)
    {
        struct Edge {
            Vec3x8 along;
            Vec3x8 moment;
            /// Half the step to the other triangle's third corner.
            Float8 rise;
        };
        const Vec3x8 origin = pick(one.triangles.a, lane);
        const auto edges_of = [&](const Vec3x8& a, const Vec3x8& b, const Vec3x8& c,
                                  const Vec3x8& other_normal) ATRIUM_HWY_LAMBDA {
            const auto edge = [&](const Vec3x8& from, const Vec3x8& to) ATRIUM_HWY_LAMBDA {
                const Vec3x8 along = to - from;
                return Edge{along, cross(along, from - origin), dot(along, other_normal) * 0.5F};
            };
            return std::array{edge(a, b), edge(b, c), edge(c, a)};
        };
        const auto own =
            edges_of(origin, pick(one.triangles.b, lane), pick(one.triangles.c, lane), many.normal);
        const auto others =
            edges_of(many.triangles.a, many.triangles.b, many.triangles.c, pick(one.normal, lane));
        Float8 widest = 0;
        ATRIUM_UNROLL(3)
        for (const Edge& e : own) {
            ATRIUM_UNROLL(3)
            for (const Edge& f : others) {
                const Float8 between = dot(e.along, f.moment) + dot(f.along, e.moment);
                widest = max(widest, abs(between + e.rise + f.rise) - abs(e.rise) - abs(f.rise));
            }
        }
        // No edge is longer than the sum of its box's sides, and those boxes touch.
        const auto length = [](const Vec3x8& size) HWY_ATTR { return size.x + size.y + size.z; };
        const Float8 own_length = length(pick(one.high, lane) - pick(one.low, lane));
        const Float8 other_length = length(many.high - many.low);
        const Float8 rounding = (own_length + other_length) * toolkit::position_margin;
        return widest <= mul_add(own_length * other_length, rounding + slack, underflow_margin);
    }

    /// More than underflow can do to a product of three lengths.
    static constexpr float underflow_margin = 1e-36F;

    std::array<PairedObject, 2> sides_;
    Traversal::TrianglePairVisitor visit_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
