// One tree against another.
#if defined(ATRIUM_BVH_TREE_PAIRS) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_TREE_PAIRS
#undef ATRIUM_BVH_TREE_PAIRS
#else
#define ATRIUM_BVH_TREE_PAIRS
#endif

#include "children-inl.hpp"
#include "routines.hpp"
#include "wide_tests-inl.hpp"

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
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            const LaneSet used = Eight::load(nodes_[node].planes[0].data()) <= max_coordinate * 2;
            for (std::uint32_t place = 0; used >> (place + 1) != 0; ++place) {
                meet(node * width + place, node, all_lanes << (place + 1));
            }
            // A long queue gives the processor something to do while it waits.
            if (open_.count < 128 && node + 1 < nodes_.size()) {
                continue;
            }
            for (std::size_t next = 0; next < open_.count; ++next) {
                meet(open_.firsts[next], open_.seconds[next], all_lanes);
            }
            for (std::size_t i = 0; i < ends_.count; ++i) {
                if (visit_(trees_.instances.object(index_of(ends_.firsts[i])),
                           trees_.instances.object(index_of(ends_.seconds[i]))) == Visit::stop) {
                    return Visit::stop;
                }
            }
            open_.count = ends_.count = 0;
        }
        return Visit::more;
    }

private:
    using Numbers = std::array<std::uint32_t, width>;

    struct Pairs {
        /// Pairs each chosen one of `many` with `one`, which comes first or second.
        HWY_INLINE void add(std::uint32_t one, const Numbers& many, LaneSet chosen,
                            bool one_is_first)
        {
            if (count + width > firsts.size()) [[unlikely]] {
                grow();
            }
            std::uint32_t* const ones = (one_is_first ? firsts.data() : seconds.data()) + count;
            std::uint32_t* const others = (one_is_first ? seconds.data() : firsts.data()) + count;
            std::fill_n(ones, width, one);
            count += list_children(many.data(), chosen, others);
        }

        [[gnu::cold]] HWY_NOINLINE void grow()
        {
            seconds.resize(2 * count + 256);
            firsts.resize(seconds.size());
        }

        std::vector<std::uint32_t> firsts;
        std::vector<std::uint32_t> seconds;
        std::size_t count = 0;
    };

    /// Tests a box, numbered by its node and its place there, against some children of a node.
    HWY_INLINE void meet(std::uint32_t box, std::uint32_t opened, LaneSet some)
    {
        const Node& node = nodes_[box / width];
        const Node& other = nodes_[opened];
        const std::size_t place = box % width;
        const auto gap = [&](std::size_t low) HWY_ATTR {
            return max(Eight::load(other.planes[low].data()) - node.planes[low + 1][place],
                       Eight(node.planes[low][place]) - Eight::load(other.planes[low + 1].data()));
        };
        const LaneSet touched = (max(gap(0), gap(2), gap(4)) <= 0) & some;
        const std::uint32_t own = node.children[place];
        // Each side is opened in turn, until one has come to its portal.
        const LaneSet if_portal = static_cast<std::int32_t>(own) >> 31;
        const LaneSet ended = touched & top_bits(other.children.data()) & if_portal;
        Numbers next;
        for (std::uint32_t lane = 0; lane < width; ++lane) {
            next[lane] =
                (other.children[lane] & if_portal) | ((opened * width + lane) & ~if_portal);
        }
        open_.add((box & if_portal) | (own & ~if_portal), next, touched ^ ended, is_leaf(own));
        ends_.add(own, other.children, ended, true);
    }

    const Trees& trees_;
    std::span<const Node> nodes_;
    Traversal::ObjectPairVisitor visit_;
    /// A box and a node.
    Pairs open_;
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
            LaneSet others = near;
            std::size_t place = take_first(others);
            while (others != 0) {
                const std::size_t lane = take_first(others);
                place = distances[lane] < distances[place] ? lane : place;
            }
            near ^= 1U << place;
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
