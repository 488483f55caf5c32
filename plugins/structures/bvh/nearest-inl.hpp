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
///
/// Nothing is removed either. A key that is pushed is raised above the last that was popped, so the
/// keys come out in rising order, and those up to the last are spent. The scan for the least of the
/// others therefore runs while the next row is still being computed.
class NearestQueue {
public:
    /// More rows would slow every scan, and most searches need fewer.
    static constexpr std::size_t room = 32;

    /// It is a separate object, so that the queue's own members can live in registers.
    struct alignas(sizeof(Row)) Storage {
        std::array<std::uint32_t, room * width> keys;
        std::array<std::uint32_t, room * width> words;
    };

    struct Entry {
        /// A node's child, or an entry of a TrianglePacket.
        std::uint32_t word;
        bool is_triangle;
    };

    HWY_INLINE explicit NearestQueue(Storage& storage)
        : storage_(storage), least_(hn::Set(KeyTag(), no_key)), last_(hn::Zero(KeyTag()))
    {
    }

    [[nodiscard]] HWY_INLINE bool is_full() const { return count_ == room; }

    /// `squared` has each lane's squared distance, which is infinite if the lane is unused. The
    /// lanes belong to the entry that was popped last, so its bound holds for them too. A triangle
    /// that was cut may be nearer, but then another leaf has the nearer piece.
    HWY_INLINE void push(Float8 squared, const std::uint32_t* words, bool are_triangles)
    {
        const KeyTag tag;
        const std::size_t first = count_ * width;
        if (count_ % rows_per_scan == 0) {
            for (std::size_t i = 0; i < rows_per_scan * width; i += lanes) {
                hn::Store(hn::Set(tag, no_key), tag, &storage_.keys[first + i]);
            }
        }
        for (std::size_t i = 0; i < chunks; ++i) {
            const std::size_t at = first + i * lanes;
            const auto positions =
                hn::Add(hn::Iota(tag, 0), hn::Set(tag, static_cast<std::uint32_t>(at)));
            const auto keys =
                hn::OrAnd(positions, hn::Max(hn::BitCast(tag, squared.parts[i]), last_),
                          hn::Set(tag, distance_bits));
            least_ = hn::Min(least_, keys);
            hn::Store(keys, tag, &storage_.keys[at]);
            hn::Store(hn::LoadU(tag, words + i * lanes), tag, &storage_.words[at]);
        }
        triangle_rows_ |= static_cast<std::uint32_t>(are_triangles) << count_++;
    }

    /// Takes the nearest entry, unless it is farther than a finite limit.
    HWY_INLINE std::optional<Entry> pop(float squared_limit)
    {
        const KeyTag tag;
        last_ = hn::MinOfLanes(tag, least_);
        const std::uint32_t key = hn::GetLane(last_);
        if ((key & distance_bits) > std::bit_cast<std::uint32_t>(squared_limit)) {
            return std::nullopt;
        }
        // Measured from the next key up, the spent ones wrap around and become the greatest.
        const auto next = hn::Add(last_, hn::Set(tag, 1));
        auto ahead = hn::Sub(hn::Set(tag, no_key), next);
        std::size_t row = 0;
        do {
            ATRIUM_UNROLL(16)
            for (std::size_t i = 0; i < rows_per_scan * width; i += lanes) {
                ahead =
                    hn::Min(ahead, hn::Sub(hn::Load(tag, &storage_.keys[row * width + i]), next));
            }
            row += rows_per_scan;
        } while (row < count_);
        least_ = hn::Add(ahead, next);
        const std::size_t position = key % (room * width);
        return Entry{storage_.words[position], (triangle_rows_ >> position / width & 1U) != 0};
    }

private:
    using KeyTag = hn::RebindToUnsigned<Tag>;

    static constexpr std::size_t rows_per_scan = 8;
    /// A key has a distance's bits, which sort as it does, rounded down to make room for a
    /// position.
    static constexpr std::uint32_t distance_bits = 0x7FFFFF00;
    static constexpr std::uint32_t no_key = 0x7FFFFFFF;
    static_assert(room * width == 0x100);

    Storage& storage_;
    /// For each lane, the least key that is not spent.
    hn::Vec<KeyTag> least_;
    hn::Vec<KeyTag> last_;
    std::uint32_t triangle_rows_ = 0;
    std::size_t count_ = 0;
};

class NearestSearch {
public:
    /// For a tree of triangles, `part` is the one that they are in.
    HWY_INLINE NearestSearch(const Vec3& point, const float& radius, const MeshPart* part = nullptr)
        : point_(point), radius_(radius), part_(part),
          margin_(point.cwiseAbs().maxCoeff() * toolkit::position_margin)
    {
    }

    /// Searches the subtree of `root`. If there are `leaves`, `visit` gets the index of each
    /// triangle, and otherwise that of each leaf. When the queue is full, it recurses.
    HWY_NOINLINE HWY_FLATTEN Visit search(const Node* nodes, const TrianglePacket* leaves,
                                          FunctionRef<Visit(std::uint32_t)> visit,
                                          std::uint32_t root = 0) const
    {
        NearestQueue::Storage storage;
        NearestQueue queue(storage);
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
                prefetch_triangles(leaf);
                queue.push(squared_distances(leaf), leaf.triangles.data(), true);
            } else {
                const Node& node = *prefetch(nodes[child]);
                queue.push(squared_distances(node), node.children.data(), false);
            }
        }
        return Visit::more;
    }

private:
    /// The visitor will read the winner from the mesh, which is seldom in the cache.
    HWY_INLINE void prefetch_triangles(const TrianglePacket& leaf) const
    {
        for (const std::uint32_t entry : std::span(leaf.triangles).first<TrianglePacket::pairs>()) {
            platform::prefetch(&part_->triangles[std::min<std::size_t>(
                TrianglePacket::triangle_of(entry), part_->triangles.size() - 1)]);
        }
    }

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
    const MeshPart* part_;
    float margin_;
};

inline Visit nearest_objects(const Trees& trees, const Vec3& point, const float& radius,
                             Traversal::ObjectVisitor visit)
{
    if (trees.only != nullptr) {
        return visit(*trees.only);
    }
    return NearestSearch(point, radius).search(trees.top->data(), nullptr, [&](std::uint32_t slot) {
        return visit(trees.instances.object(slot));
    });
}

inline Visit nearest(const Instances::Shape& shape, const Vec3& point, const float& radius,
                     Traversal::TriangleVisitor visit)
{
    const auto search_part = [&](std::uint32_t part) HWY_ATTR {
        const MeshTree& tree = *shape.parts[part]->tree;
        const NearestSearch ball(point, radius, shape.parts[part]->mesh.get());
        return ball.search(tree.nodes.data(), tree.leaves.data(), [&](std::uint32_t triangle) {
            return visit(part, {&triangle, 1});
        });
    };
    return shape.index.nodes.empty() ? search_part(0)
                                     : NearestSearch(point, radius)
                                           .search(shape.index.nodes.data(), nullptr, search_part);
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
