// Frustum culling, with wide plane tests.
//
// A block of the BoundsTable is searched level by level, eight boxes against one plane at a time.
// Whatever lies wholly inside is accepted without a further test. Unless the search is for bounds
// only, an object whose box crosses a plane has its faces tested, one corner against all the planes
// at a time.
//
// Single precision decides only what it can with a margin, and Frustum::touches decides the rest.
// A box's plane test is monotonic in its corners, even when rounded, so a parent never contradicts
// its child.

#include "frustum_culling.hpp"

#include <algorithm>

#include "solid_faces.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frustum_culling.cpp"
#include <hwy/foreach_target.h>

#include <atrium/toolkit/internal/float8-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace atrium::generic::HWY_NAMESPACE {
namespace {

using namespace wide::HWY_NAMESPACE;
using wide::width;

/// A frustum's planes in some space, one to a lane.
class WidePlanes {
public:
    /// For boxes in world space that have their own padding.
    explicit HWY_INLINE WidePlanes(const Frustum& frustum) : WidePlanes(frustum, Vec3::Zero(), 0) {}

    /// For the space of an object's mesh.
    HWY_INLINE WidePlanes(const Frustum& frustum, const Object& object, const Box& bounds)
        : WidePlanes(frustum, object.position,
                     toolkit::magnitudes(bounds).dot(object.scale.cwiseAbs()))
    {
        const auto along = [&](int axis) ATRIUM_HWY_LAMBDA {
            return dot(normals,
                       {object.linear(0, axis), object.linear(1, axis), object.linear(2, axis)});
        };
        normals = {along(0), along(1), along(2)};
    }

    /// The signed distance of a point from each plane, to within `margin`.
    [[nodiscard]] HWY_INLINE Float8 heights(const Vec3& point) const
    {
        return dot(normals, Vec3x8::all(point)) + offsets;
    }
    [[nodiscard]] HWY_INLINE bool is_inside(Float8 heights) const
    {
        return (Float8(margin) <= heights) == all_lanes;
    }
    [[nodiscard]] HWY_INLINE bool is_outside(Float8 heights) const
    {
        return (Float8(-margin) <= heights) != all_lanes;
    }

    /// The least and the greatest heights of a box's points.
    [[nodiscard]] HWY_INLINE std::array<Float8, 2> heights(const Box& box) const
    {
        std::array<Float8, 2> range{offsets, offsets};
        const auto add = [&](Float8 normal, int axis) ATRIUM_HWY_LAMBDA {
            const Float8 one = normal * box.min()[axis];
            const Float8 other = normal * box.max()[axis];
            range = {range[0] + min(one, other), range[1] + max(one, other)};
        };
        add(normals.x, 0);
        add(normals.y, 1);
        add(normals.z, 2);
        return range;
    }
    /// A second margin makes it pass any box with a point that is_outside() could let through.
    [[nodiscard]] HWY_INLINE bool may_touch(const Box& box) const
    {
        return !is_outside(heights(box)[1] + margin);
    }

    Vec3x8 normals;
    Float8 offsets;
    /// In metres. It covers the rounding of a height.
    float margin;

private:
    /// `reach` is how far the points that will be tested may lie from `origin`.
    HWY_INLINE WidePlanes(const Frustum& frustum, const Vec3& origin, float reach)
    {
        const Frustum::Planes& planes = frustum.planes();
        normals = {Float8::load(planes.normals[0].data()), Float8::load(planes.normals[1].data()),
                   Float8::load(planes.normals[2].data())};
        const Vec3 shift = origin - toolkit::rounded(frustum.eye());
        offsets = dot(normals, Vec3x8::all(shift)) + Float8::load(planes.offsets.data());
        margin = (shift.cwiseAbs().sum() + reach) * toolkit::position_margin;
    }
};

/// Looks for a solid face of one object inside a frustum.
class FaceSearch {
public:
    HWY_INLINE FaceSearch(const Frustum& frustum, const Object& object)
        : frustum_(frustum), object_(object), bounds_(object.mesh.bounds()),
          planes_(frustum, object, bounds_)
    {
    }

    [[nodiscard]] HWY_INLINE bool finds_one(const Traversal& geometry) const
    {
        if (bounds_.isEmpty() || !planes_.may_touch(bounds_)) {
            return false;
        }
        // Most objects that come this far have many faces inside, so try a few from all over.
        const auto parts = object_.mesh.parts();
        const MeshPart& first = *parts.front();
        const auto count = static_cast<std::uint32_t>(first.triangles.size());
        const std::uint32_t step = count <= few_triangles ? 1 : count / samples | 1U;
        for (std::uint32_t triangle = 0; triangle < count; triangle += step) {
            if (is_inside(first, triangle)) {
                return true;
            }
        }
        return (step > 1 || parts.size() > 1) && finds_one_in(geometry);
    }

private:
    /// Testing this many triangles takes about as long as a search of their tree.
    static constexpr std::uint32_t few_triangles = 32;
    /// About how many triangles of a larger mesh are tried before its tree.
    static constexpr std::uint32_t samples = 8;

    [[nodiscard]] HWY_INLINE bool is_inside(const MeshPart& part, std::uint32_t triangle) const
    {
        const Triangle& corners = part.triangles[triangle];
        const Float8 a = planes_.heights(part.vertices[corners[0]]);
        const Float8 b = planes_.heights(part.vertices[corners[1]]);
        const Float8 c = planes_.heights(part.vertices[corners[2]]);
        return !planes_.is_outside(max(a, b, c)) && is_solid_face(object_, part, triangle) &&
               (planes_.is_inside(a) || planes_.is_inside(b) || planes_.is_inside(c) ||
                frustum_.touches(toolkit::world_triangle(object_, part, triangle)));
    }

    [[nodiscard]] HWY_NOINLINE bool finds_one_in(const Traversal& geometry) const
    {
        const auto in_view = [&](const Box& box) HWY_ATTR { return planes_.may_touch(box); };
        const FunctionRef<bool(const Box&)> wanted = in_view;
        Probe probe = Probe::around(bounds_);
        probe.wanted = &wanted;
        const auto parts = object_.mesh.parts();
        const auto stop_if_inside = [&](std::uint32_t part,
                                        std::span<const std::uint32_t> triangles) HWY_ATTR {
            for (const std::uint32_t triangle : triangles) {
                if (is_inside(*parts[part], triangle)) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        return geometry.visit_triangles(object_, probe, stop_if_inside) == Visit::stop;
    }

    const Frustum& frustum_;
    const Object& object_;
    const Box& bounds_;
    WidePlanes planes_;
};

HWY_NOINLINE HWY_FLATTEN bool has_face_in(const Frustum& frustum, const Traversal& geometry,
                                          const Object& object)
{
    return FaceSearch(frustum, object).finds_one(geometry);
}

bool box_may_touch(const Frustum& frustum, const Box& box)
{
    return WidePlanes(frustum).may_touch(toolkit::padded(box));
}

/// Tests the eight boxes of a node against each plane in turn.
class NodeTest {
public:
    explicit HWY_INLINE NodeTest(const Frustum& frustum)
    {
        const WidePlanes planes(frustum);
        const std::array normals{planes.normals.x.row(), planes.normals.y.row(),
                                 planes.normals.z.row()};
        const wide::Row offsets = planes.offsets.row();
        for (std::size_t i = 0; i < planes_.size(); ++i) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                planes_[i].normal[axis] = normals[axis][i];
                const std::size_t inward = normals[axis][i] < 0 ? 0 : 1;
                planes_[i].rows[0][axis] = (2 * axis + inward) * width;
                planes_[i].rows[1][axis] = (2 * axis + 1 - inward) * width;
            }
            planes_[i].offsets = {offsets[i] + planes.margin, offsets[i] - planes.margin};
        }
    }

    [[nodiscard]] HWY_INLINE LaneMask touched(const BoundsBlock::Node& node) const
    {
        return test(node, 0);
    }
    /// It also passes the boxes that are inside out.
    [[nodiscard]] HWY_INLINE LaneMask inside(const BoundsBlock::Node& node) const
    {
        return test(node, 1);
    }

private:
    /// Each pair is for the corner of a box that is farthest inside, and then for its opposite.
    struct Plane {
        std::array<float, 3> normal;
        std::array<float, 2> offsets;
        /// Where that corner's coordinates start in a node.
        std::array<std::array<std::uint32_t, 3>, 2> rows;
    };

    [[nodiscard]] HWY_INLINE LaneMask test(const BoundsBlock::Node& node, std::size_t corner) const
    {
        const auto* const rows = reinterpret_cast<const float*>(node.planes.data());
        Float8 least = infinity;
        ATRIUM_UNROLL(5)
        for (const Plane& plane : planes_) {
            Float8 height = plane.offsets[corner];
            ATRIUM_UNROLL(3)
            for (std::size_t axis = 0; axis < 3; ++axis) {
                height = mul_add(Float8::load(rows + plane.rows[corner][axis]), plane.normal[axis],
                                 height);
            }
            least = min(least, height);
        }
        return Float8(0) <= least;
    }

    std::array<Plane, Frustum::plane_count> planes_;
};

/// For each LaneMask, its lanes in order.
alignas(platform::cache_line) constexpr auto lanes_of = [] {
    std::array<std::array<std::uint16_t, width>, all_lanes + 1> table{};
    for (LaneMask set = 0; set <= all_lanes; ++set) {
        std::size_t at = 0;
        for (LaneMask left = set; left != 0; left &= left - 1) {
            table[set][at++] = static_cast<std::uint16_t>(std::countr_zero(left));
        }
    }
    return table;
}();

/// A list of up to `capacity` indices. It writes eight at a time, and counts only those that are
/// chosen, because a branch on each could not be predicted.
template <std::size_t capacity>
struct IndexList {
    using Indices = simd::Vector<std::uint16_t, width>;

    /// Adds the children of a node that are in a mask.
    HWY_INLINE void add(std::size_t node, LaneMask chosen)
    {
        simd::store(&indices[count], simd::load<Indices>(&lanes_of[chosen]) +
                                         static_cast<std::uint16_t>(node * width));
        count += std::popcount(chosen);
    }

    [[nodiscard]] HWY_INLINE std::span<const std::uint16_t> all() const
    {
        return {indices.data(), count};
    }

    std::size_t count = 0;
    std::array<std::uint16_t, capacity + width> indices;
};

/// For each LaneMask, the 32-bit halves of its ids in order. GCC copies the table of Highway's own
/// Compress to the stack at each call.
alignas(platform::cache_line) constexpr auto halves_of = [] {
    std::array<std::array<std::uint8_t, 2 * width>, all_lanes + 1> table{};
    for (LaneMask set = 0; set <= all_lanes; ++set) {
        for (std::size_t half = 0; half < 2 * width; ++half) {
            table[set][half] = static_cast<std::uint8_t>(2 * lanes_of[set][half / 2] + half % 2);
        }
    }
    return table;
}();

/// Copies those of 64 ids whose bits are set, and returns their end.
template <class Halves = hn::CappedTag<std::uint32_t, 2 * width>>
HWY_INLINE ObjectId* copy_chosen(const ObjectId* ids, std::uint64_t word, ObjectId* to)
{
    static_assert(sizeof(ObjectId) == 2 * sizeof(std::uint32_t));
    if constexpr (constexpr std::size_t step = hn::MaxLanes(Halves()) / 2; step >= 4) {
        const Halves tag;
        ATRIUM_UNROLL(16)
        for (std::size_t i = 0; i < BoundsBlock::ranks_per_word; i += step) {
            const std::uint64_t bits = word >> i & ((1U << step) - 1);
            const auto order = hn::PromoteTo(
                tag, hn::LoadU(hn::Rebind<std::uint8_t, Halves>(), halves_of[bits].data()));
            const auto some = hn::LoadU(tag, reinterpret_cast<const std::uint32_t*>(ids + i));
            hn::StoreU(hn::TableLookupLanes(some, hn::IndicesFromVec(tag, order)), tag,
                       reinterpret_cast<std::uint32_t*>(to));
            to += std::popcount(bits);
        }
    } else {
        while (word != 0) {
            *to++ = ids[take_first(word)];
        }
    }
    return to;
}

class BlockSearch {
public:
    HWY_INLINE BlockSearch(const Traversal& geometry, const Frustum& frustum,
                           const VisibilitySearch& search)
        : geometry_(geometry), frustum_(frustum), search_(search), test_(frustum)
    {
        marks_.fill(0);
    }

    /// Writes the objects that are found, and returns their end. It may write up to eight more.
    HWY_INLINE ObjectId* list(const BoundsBlock& block, ObjectId* found)
    {
        if (!mark(block)) {
            return found;
        }
        const bool all_are_wanted = (block.common_layers & search_.layers) != 0;
        const ObjectId* const ids = block.ids.data();
        for (std::size_t first = 0, end = block.used; first < end;
             first += BoundsBlock::ranks_per_word) {
            std::uint64_t word =
                take_marks(first) & block.solid[first / BoundsBlock::ranks_per_word];
            for (std::uint64_t left = all_are_wanted ? 0 : word; left != 0;) {
                const std::size_t bit = take_first(left);
                word ^=
                    static_cast<std::uint64_t>((block.layers[first + bit] & search_.layers) == 0)
                    << bit;
            }
            found = word == 0 ? found : copy_chosen(ids + first, word, found);
        }
        return found;
    }

private:
    /// Returns false if nothing can have been marked.
    HWY_INLINE bool mark(const BoundsBlock& block)
    {
        constexpr std::size_t leaves = BoundsBlock::capacity / width;
        IndexList<leaves / width> crossing_nodes;
        IndexList<leaves> crossing_leaves;
        IndexList<leaves> whole_leaves;
        for (std::size_t i = 0; i < block.nodes[2].size(); ++i) {
            const LaneMask touched = test_.touched(block.nodes[2][i]);
            const LaneMask inside = touched & test_.inside(block.nodes[2][i]);
            crossing_nodes.add(i, touched ^ inside);
            for (LaneMask left = touched; left != 0;) {
                prefetch_word(&block.ranks[(i * width + take_first(left)) * width * width]);
            }
            for (LaneMask left = inside; left != 0;) {
                whole_leaves.add(i * width + take_first(left), all_lanes);
            }
        }
        prefetch_nodes(block.nodes[1], crossing_nodes.all());
        for (const std::size_t i : crossing_nodes.all()) {
            const LaneMask touched = test_.touched(block.nodes[1][i]);
            const LaneMask inside = touched & test_.inside(block.nodes[1][i]);
            crossing_leaves.add(i, touched ^ inside);
            whole_leaves.add(i, inside);
        }
        prefetch_nodes(block.nodes[0], crossing_leaves.all());
        const std::uint16_t* const ranks = block.ranks.data();
        for (const std::size_t i : whole_leaves.all()) {
            mark_lanes(ranks + i * width, all_lanes);
        }
        IndexList<BoundsBlock::capacity> crossing;
        for (const std::size_t i : crossing_leaves.all()) {
            const LaneMask touched = test_.touched(block.nodes[0][i]);
            const LaneMask accepted =
                search_.bounds_only ? touched : touched & test_.inside(block.nodes[0][i]);
            mark_lanes(ranks + i * width, accepted);
            crossing.add(i, touched ^ accepted);
        }
        mark_by_faces(block, crossing.all());
        return whole_leaves.count + crossing_leaves.count > 0;
    }

    /// Prefetches what an array has for a word of ranks or places.
    template <class Item>
    static HWY_INLINE void prefetch_word(const Item* first)
    {
        ATRIUM_UNROLL(8)
        for (std::size_t i = 0; i < BoundsBlock::ranks_per_word;
             i += platform::cache_line / sizeof(Item)) {
            platform::prefetch(first + i);
        }
    }

    static HWY_INLINE void prefetch_nodes(const std::vector<BoundsBlock::Node>& nodes,
                                          std::span<const std::uint16_t> indices)
    {
        for (const std::size_t i : indices) {
            platform::prefetch_whole(nodes[i]);
        }
    }

    /// It looks several objects up before it tests any, so that their cache misses overlap.
    HWY_INLINE void mark_by_faces(const BoundsBlock& block, std::span<const std::uint16_t> places)
    {
        std::array<const Object*, 32> objects;
        while (!places.empty()) {
            const std::size_t count = std::min(places.size(), objects.size());
            for (std::size_t i = 0; i < count; ++i) {
                objects[i] = geometry_.frame().find(block.ids[block.ranks[places[i]]]);
                platform::prefetch_whole(*objects[i]);
            }
            for (std::size_t i = 0; i < count; ++i) {
                marks_[block.ranks[places[i]]] =
                    static_cast<std::uint8_t>((objects[i]->layers & search_.layers) != 0 &&
                                              has_face_in(frustum_, geometry_, *objects[i]));
            }
            places = places.subspan(count);
        }
    }

    HWY_INLINE void mark_lanes(const std::uint16_t* ranks, LaneMask chosen)
    {
        ATRIUM_UNROLL(8)
        for (std::size_t lane = 0; lane < width; ++lane) {
            marks_[ranks[lane]] = static_cast<std::uint8_t>(chosen >> lane & 1U);
        }
    }

    /// Returns a word of marks as bits, and clears them.
    HWY_INLINE std::uint64_t take_marks(std::size_t first)
    {
        const hn::CappedTag<std::uint8_t, BoundsBlock::ranks_per_word> bytes;
        std::uint64_t word = 0;
        ATRIUM_UNROLL(4)
        for (std::size_t i = 0; i < BoundsBlock::ranks_per_word; i += hn::MaxLanes(bytes)) {
            std::array<std::uint8_t, 8> bits{};
            hn::StoreMaskBits(bytes,
                              hn::Eq(hn::LoadU(bytes, &marks_[first + i]), hn::Set(bytes, 1)),
                              bits.data());
            word |= std::bit_cast<std::uint64_t>(bits) << i;
            hn::StoreU(hn::Zero(bytes), bytes, &marks_[first + i]);
        }
        return word;
    }

    const Traversal& geometry_;
    const Frustum& frustum_;
    const VisibilitySearch& search_;
    NodeTest test_;
    /// One for each rank of a block. All are zero between blocks.
    alignas(platform::cache_line) std::array<std::uint8_t, BoundsBlock::capacity> marks_;
};

HWY_FLATTEN std::size_t list_in_view(const Traversal& geometry, const BoundsTable& table,
                                     const Frustum& frustum, const VisibilitySearch& search,
                                     std::vector<ObjectId>& found)
{
    BlockSearch blocks(geometry, frustum, search);
    std::size_t count = 0;
    for (const BoundsBlock& block : table.blocks()) {
        if (const std::size_t room = count + block.living + width; found.size() < room) {
            found.resize(room);
        }
        count = static_cast<std::size_t>(blocks.list(block, found.data() + count) - found.data());
    }
    return count;
}

} // namespace
} // namespace atrium::generic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::generic {

HWY_EXPORT(box_may_touch);
HWY_EXPORT(has_face_in);
HWY_EXPORT(list_in_view);

bool Frustum::may_touch(const Box& box) const
{
    return HWY_DYNAMIC_DISPATCH(box_may_touch)(*this, box);
}

bool Frustum::contains_a_face_of(const Traversal& geometry, const Object& object) const
{
    return HWY_DYNAMIC_DISPATCH(has_face_in)(*this, geometry, object);
}

std::span<const ObjectId> FrustumCuller::find(const Traversal& geometry, const BoundsTable& table,
                                              const Frustum& frustum,
                                              const VisibilitySearch& search)
{
    const std::size_t count =
        HWY_DYNAMIC_DISPATCH(list_in_view)(geometry, table, frustum, search, found_);
    const auto end = found_.begin() + static_cast<std::ptrdiff_t>(count);
    return {found_.begin(), search.ignore ? std::remove(found_.begin(), end, search.ignore) : end};
}

} // namespace atrium::generic
#endif
