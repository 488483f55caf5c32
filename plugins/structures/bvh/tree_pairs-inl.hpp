// One tree against another.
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

/// The pairs of the top level's portals whose boxes touch. It goes breadth first, in
/// a loop with no branch but its own.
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
                meet_siblings(node);
            }
            drain(inner_, [&](std::uint32_t box, std::uint32_t opened)
                              HWY_ATTR { meet_inner(box, opened, all_lanes); });
            drain(portals_, [&](std::uint32_t box, std::uint32_t opened)
                                HWY_ATTR { meet_portal(box, opened, all_lanes); });
            for (std::size_t i = 0; i < ends_.count; ++i) {
                if (visit_(trees_.instances.object(index_of(ends_.firsts[i])),
                           trees_.instances.object(index_of(ends_.seconds[i]))) == Visit::stop) {
                    return Visit::stop;
                }
            }
            ends_.count = 0;
        }
        return Visit::more;
    }

private:
    using Numbers = std::array<std::uint32_t, width>;

    struct Pairs {
        /// Pairs `one` with each chosen one of `many`, which come first or second.
        template <bool many_are_first>
        HWY_INLINE void add(std::uint32_t one, const Numbers& many, LaneSet chosen,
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

    template <class Meet>
    static HWY_INLINE void drain(Pairs& queue, const Meet& meet)
    {
        for (std::size_t next = 0; next < queue.count; ++next) {
            meet(queue.firsts[next], queue.seconds[next]);
        }
        queue.count = 0;
    }

    HWY_INLINE void meet_siblings(std::uint32_t node)
    {
        const LaneSet used = Eight::load(nodes_[node].planes[0].data()) <= max_coordinate * 2;
        // The last has no later sibling.
        const LaneSet firsts = used & (std::bit_floor(used) - 1);
        const LaneSet portals = top_bits(nodes_[node].children.data());
        for (LaneSet left = firsts & portals; left != 0;) {
            const std::size_t place = take_first(left);
            meet_portal(node * width + place, node, all_lanes << (place + 1));
        }
        for (LaneSet left = firsts & ~portals; left != 0;) {
            const std::size_t place = take_first(left);
            meet_inner(node * width + place, node, all_lanes << (place + 1));
        }
    }

    /// The children of a node that touch a box, which is numbered by its node and its place there.
    [[nodiscard]] HWY_INLINE LaneSet touching(std::uint32_t box, const Node& other) const
    {
        const Planes& own = nodes_[box / width].planes;
        const auto gap = [&](std::size_t low) HWY_ATTR {
            return max(Eight::load(other.planes[low].data()) - own[low + 1][box % width],
                       Eight(own[low][box % width]) - Eight::load(other.planes[low + 1].data()));
        };
        return max(gap(0), gap(2), gap(4)) <= 0;
    }

    /// Each side is opened in turn, until one has come to its portal.
    HWY_INLINE void meet_inner(std::uint32_t box, std::uint32_t opened, LaneSet some)
    {
        static constexpr Numbers places{0, 1, 2, 3, 4, 5, 6, 7};
        const std::uint32_t own = nodes_[box / width].children[box % width];
        const LaneSet touched = touching(box, nodes_[opened]) & some;
        const LaneSet portals = top_bits(nodes_[opened].children.data());
        inner_.add<true>(own, places, touched & ~portals, opened * width);
        portals_.add<true>(own, places, touched & portals, opened * width);
    }

    HWY_INLINE void meet_portal(std::uint32_t box, std::uint32_t opened, LaneSet some)
    {
        const Node& other = nodes_[opened];
        const LaneSet touched = touching(box, other) & some;
        const LaneSet portals = top_bits(other.children.data());
        portals_.add<false>(box, other.children, touched & ~portals);
        ends_.add<false>(nodes_[box / width].children[box % width], other.children,
                         touched & portals);
    }

    const Trees& trees_;
    std::span<const Node> nodes_;
    Traversal::ObjectPairVisitor visit_;
    /// The box of a node, or of a portal, and a node that it touches.
    Pairs inner_;
    Pairs portals_;
    /// Two portals.
    Pairs ends_;
};

/// The pairs of two objects' triangles that may touch. Each tree stays in its own space.
class TrianglePairs {
public:
    HWY_INLINE TrianglePairs(const Trees& trees, const Object& a, const Object& b, float margin,
                             Traversal::TrianglePairVisitor visit)
        : sides_{Side(trees, a, b, margin), Side(trees, b, a, margin)}, visit_(visit)
    {
    }

    HWY_INLINE Visit search() { return descend({sides_[0].root(), sides_[1].root()}); }

private:
    /// A child in one of an object's trees.
    struct Branch {
        Vec3 centre;
        Vec3 half_size;
        std::uint32_t child;
        std::uint32_t part;
        /// Null among the parts.
        const MeshTree* tree;
    };

    struct Side {
        HWY_INLINE Side(const Trees& trees, const Object& own, const Object& other, float margin)
            : shape(trees.instances.shape(own.id.slot)), scale(own.scale.cwiseAbs().maxCoeff())
        {
            for (int axis = 0; axis < 3; ++axis) {
                turn.col(axis) = toolkit::rounded(
                    toolkit::times(own.inverse_linear, toolkit::precise(other.linear.col(axis))));
            }
            shift = toolkit::rounded(
                toolkit::times(own.inverse_linear,
                               toolkit::precise(other.position) - toolkit::precise(own.position)));
            spread = turn.cwiseAbs();
            const Vec3 reach = spread.lazyProduct(toolkit::magnitudes(other.mesh.bounds())) +
                               shift.cwiseAbs() + toolkit::magnitudes(own.mesh.bounds());
            slack = margin / own.scale.cwiseAbs().minCoeff() * 1.001F +
                    reach.maxCoeff() * toolkit::position_margin;
        }

        [[nodiscard]] HWY_INLINE Branch root() const
        {
            const Box bounds = toolkit::padded(shape.mesh.bounds());
            return {bounds.center(), bounds.sizes() / 2, 0, 0,
                    shape.index.nodes.empty() ? &*shape.parts[0]->tree : nullptr};
        }

        [[nodiscard]] HWY_INLINE EightVectors received(const EightVectors& points) const
        {
            const EightVectors turned = times(turn, points);
            return {turned.x + shift.x(), turned.y + shift.y(), turned.z + shift.z()};
        }

        const Instances::Shape& shape;
        float scale;
        /// From the other object's space to this one's.
        Eigen::Matrix3f turn;
        Eigen::Matrix3f spread;
        Vec3 shift;
        /// The margin in this space, with all that rounding may add.
        float slack;
    };

    static HWY_INLINE EightVectors times(const Eigen::Matrix3f& matrix, const EightVectors& vectors)
    {
        const auto row = [&](int i) HWY_ATTR {
            return dot({matrix(i, 0), matrix(i, 1), matrix(i, 2)}, vectors);
        };
        return {row(0), row(1), row(2)};
    }

    /// How far apart boxes are along the axis that parts them most.
    static HWY_INLINE Eight gap(const EightVectors& between, const EightVectors& one,
                                const EightVectors& other)
    {
        const EightVectors gaps = abs(between) - one - other;
        return max(gaps.x, gaps.y, gaps.z);
    }

    /// Opens the larger of two branches, and goes on with the children that no axis of either space
    /// parts from the other. The nearest go first, as they are the likeliest to touch.
    HWY_NOINLINE HWY_FLATTEN Visit descend(std::array<Branch, 2> branches)
    {
        const auto size = [&](int side) HWY_ATTR {
            return is_leaf(branches[side].child)
                       ? -1
                       : branches[side].half_size.sum() * sides_[side].scale;
        };
        if (is_leaf(branches[0].child & branches[1].child)) {
            return meet_leaves(branches[0], branches[1]);
        }
        const auto opened = static_cast<std::size_t>(size(1) > size(0));
        const Side& own = sides_[opened];
        const Side& other = sides_[1 - opened];
        const Branch parent = branches[opened];
        const Branch& kept = branches[1 - opened];
        const Node& node =
            (parent.tree != nullptr ? parent.tree->nodes : own.shape.index.nodes)[parent.child];

        const EightVectors low = box_corners(node, 0);
        const EightVectors sizes = box_corners(node, 1) - low;
        const EightVectors halves{sizes.x * 0.5F, sizes.y * 0.5F, sizes.z * 0.5F};
        const EightVectors centres{low.x + halves.x, low.y + halves.y, low.z + halves.z};
        const auto kept_centre = EightVectors::all(kept.centre);
        const auto kept_half = EightVectors::all(kept.half_size);
        const EightVectors between = own.received(kept_centre) - centres;
        // An empty place's centre is a NaN, and fails the first.
        LaneSet near = (Eight(0) <= sizes.x) &
                       (gap(between, halves, times(own.spread, kept_half)) <= own.slack) &
                       (gap(other.received(centres) - kept_centre, kept_half,
                            times(other.spread, halves)) <= other.slack);
        const Row distances = dot(between, between).row();
        while (near != 0) {
            const std::size_t place = take_least(near, distances);
            const Box box = node.box(place);
            Branch& next = branches[opened] = {box.center(), box.sizes() / 2, node.children[place],
                                               parent.part, parent.tree};
            if (next.child >= portal_bits) {
                next.part = index_of(next.child);
                next.tree = &*own.shape.parts[next.part]->tree;
                next.child = 0;
            }
            if (descend(branches) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }

    /// Triangles, with how far each reaches along the axes and along its own normal.
    struct Extents {
        HWY_INLINE Extents(const EightTriangles& eight, float slack)
            : triangles(eight), low(eight.low()), high(eight.high()), normal(eight.normal())
        {
            const EightVectors size = abs(normal);
            const Eight margin = (size.x + size.y + size.z) * slack;
            const auto [least, most] = shadow(normal, triangles.a, triangles.b, triangles.c);
            below = least - margin;
            above = most + margin;
        }

        EightTriangles triangles;
        EightVectors low;
        EightVectors high;
        EightVectors normal;
        Eight below;
        Eight above;
    };

    static HWY_INLINE std::array<Eight, 2> shadow(const EightVectors& axis, const EightVectors& a,
                                                  const EightVectors& b, const EightVectors& c)
    {
        const std::array heights{dot(axis, a), dot(axis, b), dot(axis, c)};
        return {min(heights[0], heights[1], heights[2]), max(heights[0], heights[1], heights[2])};
    }

    /// In the second's space.
    HWY_NOINLINE HWY_FLATTEN Visit meet_leaves(const Branch& first, const Branch& second)
    {
        const Side& side = sides_[1];
        const Leaf& guest_leaf = first.tree->leaves[index_of(first.child)];
        const Leaf& host_leaf = second.tree->leaves[index_of(second.child)];
        const EightTriangles guests(side.received(corners_at(guest_leaf, Leaf::bases)),
                                    side.received(corners_at(guest_leaf, Leaf::tips)));
        const auto centre = EightVectors::all(second.centre);
        const auto half = EightVectors::all(second.half_size);
        const Extents guest(guests, side.slack);
        const EightVectors before = guest.low - centre - half;
        const EightVectors after = centre - guest.high - half;
        const Eight middle = dot(guest.normal, centre);
        const Eight reach = dot(abs(guest.normal), half);
        LaneSet near =
            (max(max(before.x, before.y, before.z), max(after.x, after.y, after.z)) <= side.slack) &
            (guest.below <= middle + reach) & (middle - reach <= guest.above) &
            used_lanes(guest_leaf);
        if (near == 0) {
            return Visit::more;
        }
        const Extents host(triangles_of(host_leaf), side.slack);
        while (near != 0) {
            const std::size_t lane = take_first(near);
            for (LaneSet met = near_one(guest, lane, host, side.slack) & used_lanes(host_leaf);
                 met != 0;) {
                if (visit_(first.part, triangle_of(guest_leaf.triangles[lane]), second.part,
                           triangle_of(host_leaf.triangles[take_first(met)])) == Visit::stop) {
                    return Visit::stop;
                }
            }
        }
        return Visit::more;
    }

    /// Those of `many` that neither an axis nor a normal parts from this lane of `one`.
    static HWY_INLINE LaneSet near_one(const Extents& one, std::size_t lane, const Extents& many,
                                       float slack)
    {
        const auto pick = [&](const Eight& values) HWY_ATTR {
            return Eight(reinterpret_cast<const float*>(&values)[lane]);
        };
        const auto picked = [&](const EightVectors& vectors) HWY_ATTR {
            return EightVectors{pick(vectors.x), pick(vectors.y), pick(vectors.z)};
        };
        const EightVectors before = picked(one.low) - many.high;
        const EightVectors after = many.low - picked(one.high);
        const auto [least, most] = shadow(many.normal, picked(one.triangles.a),
                                          picked(one.triangles.b), picked(one.triangles.c));
        const auto [lowest, highest] =
            shadow(picked(one.normal), many.triangles.a, many.triangles.b, many.triangles.c);
        return (max(max(before.x, before.y, before.z), max(after.x, after.y, after.z)) <= slack) &
               (max(max(least - many.above, many.below - most),
                    max(lowest - pick(one.above), pick(one.below) - highest)) <= 0);
    }

    std::array<Side, 2> sides_;
    Traversal::TrianglePairVisitor visit_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
