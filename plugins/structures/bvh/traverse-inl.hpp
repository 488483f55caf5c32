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
    HWY_INLINE std::size_t choose(const Node& node, LaneMask touched, const Row& distances)
    {
        const auto key = [&](std::size_t lane) {
            return std::bit_cast<std::uint32_t>(distances[lane]);
        };
        const auto entry = [&](std::size_t lane) {
            return std::uint64_t{key(lane)} << 32U | node.children[lane];
        };
        if (std::popcount(touched) <= 2) [[likely]] {
            // One child and two take the same path, since the choice could not be predicted.
            const std::size_t first = static_cast<unsigned>(std::countr_zero(touched));
            const std::size_t last = static_cast<unsigned>(std::countl_zero(touched)) ^ 31U;
            const std::size_t one = node.children[first];
            const std::size_t other = node.children[last];
            const std::size_t nearer = key(last) < key(first) ? other : one;
            *top_ = std::uint64_t{std::max(key(first), key(last))} << 32U | (one ^ other ^ nearer);
            top_ += static_cast<std::size_t>(first != last);
            return nearer;
        }
        // An insertion sort whose comparisons are not branches, since they cannot be predicted.
        std::uint64_t* const bottom = top_;
        std::uint64_t nearest = entry(take_first(touched));
        std::uint64_t second = entry(take_first(touched));
        order(nearest, second);
        *top_++ = second;
        do {
            std::uint64_t next = entry(take_first(touched));
            for (std::uint64_t* above = bottom; above != top_; ++above) {
                order(next, *above);
            }
            order(nearest, next);
            *top_++ = next;
        } while (touched != 0);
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
        const std::uint64_t least = std::min(lower, higher);
        higher ^= lower ^ least;
        lower = least;
    }

    const std::uint64_t* base_;
    std::uint64_t* top_;
};

/// Visits the leaves that `test(node, distances)` lets through, near to far, up to `limit`, which
/// `visit_leaf(index)` may lower.
template <class Test, class Visitor>
HWY_INLINE Visit traverse(const Node* nodes, const float& limit, const Test& test,
                          const Visitor& visit_leaf)
{
    TraversalStack::Storage storage;
    TraversalStack stack(storage);
    std::size_t current = 0;
    do {
        if (!is_leaf(current)) {
            // The children may be in a cache line that the test does not read.
            platform::prefetch(&nodes[current].children);
            Row distances;
            const LaneMask touched = test(nodes[current], distances);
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
template <class SlabTest, class Visitor>
HWY_INLINE Visit traverse_slabs(const Node* nodes, const SlabTest& slabs, const float& limit,
                                const Visitor& visit_leaf)
{
    const auto test = [&](const Node& node, Row& distances) HWY_ATTR {
        const SlabHits slab_hits = slabs.intersect(node.planes, limit);
        slab_hits.enter.store(distances.data());
        return slab_hits.touched();
    };
    return traverse(nodes, limit, test, visit_leaf);
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
