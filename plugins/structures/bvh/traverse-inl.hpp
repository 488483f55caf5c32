// Depth-first traversal of one tree with a stack, the nearest child first. Children that lie beyond
// a limit which has shrunk since they were pushed are skipped.
#if defined(ATRIUM_BVH_TRAVERSE) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_TRAVERSE
#undef ATRIUM_BVH_TRAVERSE
#else
#define ATRIUM_BVH_TRAVERSE
#endif

#include "intersect-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// The children that are still to be visited. An entry has a distance's bits above the child.
/// Entries sort by distance, because that is never negative. Each level pushes at most seven, which
/// sizes the storage.
class TraversalStack {
public:
    using Storage = std::array<std::uint64_t, (width - 1) * max_depth>;

    /// The storage is a separate object, so that the two pointers can live in registers.
    explicit TraversalStack(Storage& storage) : base_(storage.data()), top_(storage.data()) {}

    /// Pushes all of the touched children but the nearest, and returns that.
    HWY_INLINE std::uint32_t choose(const Node& node, LaneMask touched, const Row& distances)
    {
        const std::size_t first = take_first(touched);
        if (touched == 0) {
            return node.children[first];
        }
        const auto entry = [&](std::size_t lane) {
            return std::uint64_t{std::bit_cast<std::uint32_t>(distances[lane])} << 32U |
                   node.children[lane];
        };
        // An insertion sort whose comparisons are not branches, since they cannot be predicted.
        std::uint64_t* const bottom = top_;
        std::uint64_t nearest = entry(first);
        std::uint64_t second = entry(take_first(touched));
        order(nearest, second);
        *top_++ = second;
        while (touched != 0) {
            std::uint64_t next = entry(take_first(touched));
            for (std::uint64_t* above = bottom; above != top_; ++above) {
                order(next, *above);
            }
            order(nearest, next);
            *top_++ = next;
        }
        return static_cast<std::uint32_t>(nearest);
    }

    /// The next child within `limit`, or no_child.
    HWY_INLINE std::uint32_t pop(float limit)
    {
        while (top_ != base_) {
            const std::uint64_t entry = *--top_;
            if (std::bit_cast<float>(static_cast<std::uint32_t>(entry >> 32U)) <= limit) {
                return static_cast<std::uint32_t>(entry);
            }
        }
        return no_child;
    }

private:
    static HWY_INLINE void order(std::uint64_t& lower, std::uint64_t& higher)
    {
        const std::uint64_t difference =
            (lower ^ higher) & -static_cast<std::uint64_t>(higher < lower);
        lower ^= difference;
        higher ^= difference;
    }

    const std::uint64_t* base_;
    std::uint64_t* top_;
};

/// Visits the leaves that `test(node, distances)` lets through, near to far, up to `limit`, which
/// `visit_leaf(index)` may lower. In a tree of triangles, pass `leaves` to have them prefetched.
template <class Test, class Visitor, class Leaves = std::nullptr_t>
HWY_INLINE Visit traverse(const Node* nodes, const float& limit, const Test& test,
                          const Visitor& visit_leaf, Leaves leaves = nullptr)
{
    TraversalStack::Storage storage;
    TraversalStack stack(storage);
    std::uint32_t current = 0;
    do {
        if (!is_leaf(current)) {
            Row distances;
            const LaneMask touched = test(nodes[current], distances);
            if constexpr (std::is_pointer_v<Leaves>) {
                // The prefetch comes before the branches, so that it proceeds while one is
                // mispredicted.
                static_assert(sizeof(Node) == sizeof(TrianglePacket));
                const std::uint32_t first =
                    nodes[current].children[std::countr_zero(touched) % width];
                const auto* const blocks =
                    is_leaf(first) ? reinterpret_cast<const Node*>(leaves) : nodes;
                prefetch(blocks[index_of(first)]);
            }
            if (touched != 0) {
                current = stack.choose(nodes[current], touched, distances);
                continue;
            }
        } else if (visit_leaf(index_of(current)) == Visit::stop) {
            return Visit::stop;
        }
        current = stack.pop(limit);
    } while (current != no_child);
    return Visit::more;
}

/// Like traverse, with Slabs or a BoxTest.
template <class SlabTest, class Visitor, class Leaves = std::nullptr_t>
HWY_INLINE Visit traverse_slabs(const Node* nodes, const SlabTest& slabs, const float& limit,
                                const Visitor& visit_leaf, Leaves leaves = nullptr)
{
    const auto test = [&](const Node& node, Row& distances) HWY_ATTR {
        const SlabHits slab_hits = slabs.intersect(node.planes, limit);
        slab_hits.enter.store(distances.data());
        return slab_hits.touched();
    };
    return traverse(nodes, limit, test, visit_leaf, leaves);
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
