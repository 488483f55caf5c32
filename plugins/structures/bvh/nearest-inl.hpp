// Finds the objects or the triangles near a point, best first (Hjaltason and Samet, "Distance
// Browsing in Spatial Databases", 1999).
//
// One priority queue holds nodes, leaves and single triangles, each with a lower bound on its
// distance. The least is taken next, until it exceeds a radius that the visitor shrinks. A
// triangle's bound is tight, so the visitor's exact test seldom runs on any but the winner and its
// ties. Nothing within the radius is skipped.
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

/// A priority queue that takes a whole node's or leaf's lanes at once, as a row. Nothing is sorted:
/// a few SIMD minimums find the least, with no branch to mispredict.
class NearestQueue {
public:
    /// More rows would slow every scan, and most searches need fewer.
    static constexpr std::size_t room = 32;

    struct Entry {
        /// A node's child, or an entry of a TrianglePacket.
        std::uint32_t word;
        bool is_triangle;
    };

    [[nodiscard]] HWY_INLINE bool is_full() const { return count_ == room; }

    /// `squared` has each lane's squared distance, which is infinite if the lane is unused.
    HWY_INLINE void push(Float8 squared, const std::uint32_t* words, bool are_triangles)
    {
        const WordTag tag;
        if (count_ % rows_per_scan == 0) {
            for (std::size_t i = 0; i < rows_per_scan * width; i += lanes) {
                hn::Store(hn::Set(tag, taken), tag, &keys_[count_ * width + i]);
            }
        }
        // Later rows get lower positions, so that a tie goes deeper into the tree.
        const auto first = static_cast<std::int32_t>((room - 1 - count_) * width);
        for (std::size_t i = 0; i < chunks; ++i) {
            const auto distances =
                hn::And(hn::BitCast(tag, squared.parts[i]), hn::Set(tag, distance_bits));
            const auto positions = hn::Add(
                hn::Iota(tag, 0), hn::Set(tag, first + static_cast<std::int32_t>(i * lanes)));
            hn::Store(hn::Or(distances, positions), tag, &keys_[count_ * width + i * lanes]);
        }
        words_[count_] = words;
        triangle_rows_ |= static_cast<std::uint32_t>(are_triangles) << count_++;
    }

    /// Removes the nearest entry, unless it is farther than a finite limit.
    HWY_INLINE std::optional<Entry> pop(float squared_limit)
    {
        const WordTag tag;
        auto least = hn::Set(tag, taken);
        for (std::size_t row = 0; row < count_; row += rows_per_scan) {
            ATRIUM_UNROLL(16)
            for (std::size_t i = 0; i < rows_per_scan * width; i += lanes) {
                least = hn::Min(least, hn::Load(tag, &keys_[row * width + i]));
            }
        }
        least = hn::MinOfLanes(tag, least);
        const std::int32_t key = hn::GetLane(least);
        if ((key & distance_bits) > std::bit_cast<std::int32_t>(squared_limit)) {
            return std::nullopt;
        }
        const auto position = static_cast<std::size_t>(key & ~distance_bits);
        const std::size_t row = room - 1 - position / width;
        // The whole row is stored, since a load of it would otherwise stall.
        for (std::size_t i = row * width; i < (row + 1) * width; i += lanes) {
            const auto keys = hn::Load(tag, &keys_[i]);
            hn::Store(hn::IfThenElse(hn::Eq(keys, least), hn::Set(tag, taken), keys), tag,
                      &keys_[i]);
        }
        return Entry{words_[row][position % width], (triangle_rows_ >> row & 1U) != 0};
    }

private:
    static constexpr std::size_t rows_per_scan = 8;
    /// A key has a distance's bits, which sort as it does, rounded down to make room for a
    /// position.
    static constexpr std::int32_t distance_bits = 0x7FFFFF00;
    static constexpr std::int32_t taken = std::numeric_limits<std::int32_t>::max();
    static_assert(room * width == 0x100);

    alignas(sizeof(Row)) std::array<std::int32_t, room * width> keys_;
    std::array<const std::uint32_t*, room> words_;
    std::uint32_t triangle_rows_ = 0;
    std::size_t count_ = 0;
};

class NearestSearch {
public:
    HWY_INLINE NearestSearch(const Vec3& point, const float& radius)
        : point_(point), radius_(radius),
          margin_(point.cwiseAbs().maxCoeff() * toolkit::position_margin)
    {
    }

    /// Searches the subtree of `root`. If there are `leaves`, `visit` gets the index of each
    /// triangle, and otherwise that of each leaf. When the queue is full, it recurses.
    HWY_NOINLINE HWY_FLATTEN Visit search(const Node* nodes, const TrianglePacket* leaves,
                                          FunctionRef<Visit(std::uint32_t)> visit,
                                          std::uint32_t root = 0) const
    {
        NearestQueue queue;
        float limit = squared_limit();
        for (std::optional next = NearestQueue::Entry{root, false}; next; next = queue.pop(limit)) {
            const std::uint32_t child = next->word;
            const bool is_result = next->is_triangle || (leaves == nullptr && is_leaf(child));
            if (is_result || queue.is_full()) {
                const std::uint32_t index =
                    next->is_triangle ? TrianglePacket::triangle_of(child) : index_of(child);
                if ((is_result ? visit(index) : search(nodes, leaves, visit, child)) ==
                    Visit::stop) {
                    return Visit::stop;
                }
                limit = squared_limit();
            } else if (is_leaf(child)) {
                const TrianglePacket& leaf = *prefetch(leaves[index_of(child)]);
                queue.push(squared_distances(leaf), leaf.triangles.data(), true);
            } else {
                const Node& node = *prefetch(nodes[child]);
                queue.push(squared_distances(node), node.children.data(), false);
            }
        }
        return Visit::more;
    }

private:
    [[nodiscard]] HWY_INLINE float squared_limit() const
    {
        const float reach = radius_ * (1 + toolkit::position_margin) + margin_;
        // It is kept finite, so that it rejects an unused lane, whose distance is infinite.
        return std::min(reach * reach, std::numeric_limits<float>::max());
    }

    [[nodiscard]] HWY_INLINE Float8 squared_distances(const Node& node) const
    {
        const auto point = Vec3x8::all(point_);
        const Vec3x8 below = box_corners(node, 0) - point;
        const Vec3x8 above = point - box_corners(node, 1);
        const Vec3x8 gap{max(below.x, above.x, 0), max(below.y, above.y, 0),
                         max(below.z, above.z, 0)};
        return dot(gap, gap);
    }

    [[nodiscard]] HWY_INLINE Float8 squared_distances(const TrianglePacket& leaf) const
    {
        const auto point = Vec3x8::all(point_);
        const Float8 least = least_distances({corners_at(leaf, TrianglePacket::bases) - point,
                                              corners_at(leaf, TrianglePacket::tips) - point});
        // A NaN, from an overflow, becomes 0 and so rules nothing out.
        Float8 squared = where_less(0, least, least * least, 0);
        for (std::size_t i = 0; i < chunks; ++i) {
            const auto entries = hn::LoadU(
                WordTag(), reinterpret_cast<const std::int32_t*>(&leaf.triangles[i * lanes]));
            squared.parts[i] =
                hn::IfThenElse(hn::RebindMask(Tag(), hn::Lt(entries, hn::Zero(WordTag()))),
                               hn::Set(Tag(), infinity), squared.parts[i]);
        }
        return squared;
    }

    Vec3 point_;
    const float& radius_;
    float margin_;
};

inline Visit nearest_objects(const Trees& trees, const Vec3& point, const float& radius,
                             Traversal::ObjectVisitor visit)
{
    return NearestSearch(point, radius).search(trees.top->data(), nullptr, [&](std::uint32_t slot) {
        return visit(trees.instances.object(slot));
    });
}

inline Visit nearest(const Instances::Shape& shape, const Vec3& point, const float& radius,
                     Traversal::TriangleVisitor visit)
{
    const NearestSearch ball(point, radius);
    const auto search_part = [&](std::uint32_t part) HWY_ATTR {
        const MeshTree& tree = *shape.parts[part]->tree;
        return ball.search(tree.nodes.data(), tree.leaves.data(), [&](std::uint32_t triangle) {
            return visit(part, {&triangle, 1});
        });
    };
    return shape.index.nodes.empty() ? search_part(0)
                                     : ball.search(shape.index.nodes.data(), nullptr, search_part);
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
