// Cuts the boxes of large, slanted triangles into tighter pieces, before a tree is built over them.
//
// A triangle that is long and lies askew fills little of its box, so many rays meet the box in
// vain, and it swells every node above it. Early split clipping gives such a triangle several
// items, each with the bounds of one piece of it. A piece is halved for as long as that saves
// enough surface area. Planes are snapped to a grid of powers of two, so that neighbours are cut
// alike and their pieces can share nodes.
//
// Every point of a triangle lies in one of its pieces, and each piece is padded as the whole
// triangle would be. A hit lies within that margin of its triangle (see toolkit::distance_to), so
// no answer changes.

#include <algorithm>
#include <bit>
#include <cmath>

#include "mesh_tree.hpp"

namespace atrium::bvh {
namespace {

/// A cut must save this many times the mean area of the items. All cuts together cannot save more
/// than the whole area, so the number of items grows by at most one part in this many.
constexpr float least_saving = 1;

class PairClipper {
public:
    /// `saving` is the least half area that a cut must save.
    PairClipper(const MeshPart& part, const BuildItem& item, float saving)
        : item_(item), saving_(saving)
    {
        const auto indices = corners_of_pair(part, item.first(), item.second());
        for (std::size_t i = 0; i < corners_.size(); ++i) {
            corners_[i] = to_float4(part.vertices[indices[i]]);
            bounds_.extend({corners_[i], corners_[i]});
        }
        // The second margin is for the rounding of the cuts.
        margin_ = 2 * (bounds_.padded().high - bounds_.high);
    }

    void add_pieces(std::vector<BuildItem>& pieces) const { add_pieces(bounds_, pieces); }

private:
    using Halves = std::array<PackedBox, 2>;

    void add_pieces(const PackedBox& piece, std::vector<BuildItem>& pieces) const
    {
        float least = piece.half_area() - saving_;
        std::optional<Halves> best;
        for (int axis = 0; axis < 3 && least > 0; ++axis) {
            const float length = piece.high[axis] - piece.low[axis];
            if (length <= 16 * margin_[axis]) {
                continue;
            }
            // The plane falls within the middle half of the piece.
            const float step = std::ldexp(0.5F, std::ilogb(length));
            const float middle = piece.low[axis] + length / 2;
            const Halves halves = cut(piece, axis, std::round(middle / step) * step);
            const float area = halves[0].half_area() + halves[1].half_area();
            if (area < least && simd::all_xyz((halves[0].low <= halves[0].high) &
                                              (halves[1].low <= halves[1].high))) {
                least = area;
                best = halves;
            }
        }
        if (best) {
            add_pieces((*best)[0], pieces);
            add_pieces((*best)[1], pieces);
        } else {
            pieces.emplace_back(PackedBox{piece.low - margin_, piece.high + margin_}, item_.first(),
                                item_.second());
        }
    }

    /// The bounds of the pair on each side of a plane, as far as they lie within `piece`.
    [[nodiscard]] Halves cut(const PackedBox& piece, int axis, float plane) const
    {
        constexpr std::array<std::array<std::size_t, 2>, 5> edges{
            {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {1, 3}}};
        const auto side = [&](Float4 point) {
            return static_cast<std::size_t>(point[axis] > plane);
        };
        Halves halves;
        for (const auto [from, to] : edges) {
            const Float4 a = corners_[from];
            const Float4 b = corners_[to];
            halves[side(a)].extend({a, a});
            if (side(a) != side(b)) {
                Float4 crossing = a + (b - a) * ((plane - a[axis]) / (b[axis] - a[axis]));
                crossing[axis] = plane;
                halves[0].extend({crossing, crossing});
                halves[1].extend({crossing, crossing});
            }
        }
        for (PackedBox& half : halves) {
            half = {simd::max(half.low, piece.low), simd::min(half.high, piece.high)};
        }
        return halves;
    }

    BuildItem item_;
    float saving_;
    std::array<Float4, 4> corners_;
    PackedBox bounds_;
    Float4 margin_;
};

} // namespace

void clip_large_pairs(const MeshPart& part, std::vector<BuildItem>& items)
{
    const float saving = least_saving * mean_half_area(items);
    std::vector<BuildItem> pieces;
    for (BuildItem& item : items) {
        // No cut saves much more than half.
        if (item.box().half_area() > 2 * saving) {
            const std::size_t before = pieces.size();
            PairClipper(part, item, saving).add_pieces(pieces);
            item = pieces.size() > before + 1 ? pieces.back() : item;
            pieces.pop_back();
        }
    }
    items.insert(items.end(), pieces.begin(), pieces.end());
}

} // namespace atrium::bvh
