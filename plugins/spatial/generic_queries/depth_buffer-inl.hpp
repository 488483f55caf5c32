// A small, tiled depth buffer for occlusion culling.
//
// Problem: a pixel may count as covered only if all of it is, or a slit would hide what it shows.
// But if each triangle had to cover it alone, every seam in a wall would leak.
//
// Method: a triangle is rasterised to point samples, from its homogeneous edge functions, so it
// needs no clipping (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates",
// 1997). It is also listed in each tile that it touches. Samples never hide an object. They show
// cheaply that most visible objects are visible, and give each tile a cutoff, behind which no more
// occluders are drawn. Where they suggest that an object is hidden, CoverProof decides from the
// tile's triangles, and its result is kept for each pixel.
//
// Invariants:
// - Only a proof raises a pixel's cover.
// - A cutoff only rises as occluders are drawn. A sample is written only if a point of the triangle
//   close by is at least that near, and a proof uses only what is nearer than the cutoff. So
//   skipping a box that may_show() rejects changes nothing, and nor does the order of drawing.
#if defined(ATRIUM_GENERIC_DEPTH_BUFFER) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_GENERIC_DEPTH_BUFFER
#undef ATRIUM_GENERIC_DEPTH_BUFFER
#else
#define ATRIUM_GENERIC_DEPTH_BUFFER
#endif

#include <algorithm>
#include <cstring>

#include <atrium/toolkit/internal/float8-inl.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>

#include "occlusion.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::generic::HWY_NAMESPACE {

using namespace wide::HWY_NAMESPACE;
using simd::Float4;

HWY_INLINE Float4 sides_of(const ScreenRectangle& sides)
{
    return Float4{static_cast<float>(sides.left), static_cast<float>(sides.bottom),
                  static_cast<float>(sides.right), static_cast<float>(sides.top)};
}

/// The part of the screen that the convex hull of some points in camera space may cover, given that
/// each may be off by `slack` sideways. The points may lie behind the eye.
template <std::size_t count>
HWY_NOINLINE ScreenRectangle hull_on_screen(const std::array<Eigen::Vector3d, count>& points,
                                            double slack)
{
    // The points in front give a slope. It bounds the hull if those behind keep to its side too.
    const auto least_slope = [&](int axis, double sign) {
        double slope = 2;
        for (const Eigen::Vector3d& point : points) {
            slope =
                point.z() > 0 ? std::min(slope, (sign * point[axis] - slack) / point.z()) : slope;
        }
        for (const Eigen::Vector3d& point : points) {
            if (point.z() <= 0 && sign * point[axis] - slack < slope * point.z()) {
                return -2.0;
            }
        }
        return slope;
    };
    return {least_slope(0, 1), least_slope(1, 1), -least_slope(0, -1), -least_slope(1, -1)};
}

/// The planes of an occludee's box that face the eye, as nearness on the screen, one to a lane. No
/// point of the box is nearer than any of them.
struct FrontPlanes {
    Float4 a{};
    Float4 b{};
    Float4 c = Float4{} + infinity;
};

class DepthBuffer {
public:
    using Tile = DepthStorage::Tile;
    static constexpr int tile_pixels = DepthStorage::tile_pixels;

    HWY_INLINE DepthBuffer(DepthStorage& storage, float aspect)
        : storage_(storage),
          columns_(static_cast<int>(std::clamp(std::sqrt(tile_count * aspect), 4.0F, 144.0F))),
          rows_(tile_count / columns_), pixel_width_(2.0 / (columns_ * tile_pixels)),
          pixel_height_(2.0 / (rows_ * tile_pixels))
    {
        const auto across = static_cast<float>(columns_ * tile_pixels);
        const auto up = static_cast<float>(rows_ * tile_pixels);
        pixels_ = Float4{across, up, across, up};
        storage.tiles.resize(tile_count);
        storage.cutoffs.assign(tile_count, infinity);
        storage.occluders.clear();
        storage.fragments.clear();
        storage.listed.clear();
    }

    /// On the screen.
    [[nodiscard]] HWY_INLINE double pixel_area() const { return pixel_width_ * pixel_height_; }

    /// The pixels that a rectangle touches, once it has been widened by a margin. The default is
    /// for a box: its footprint then has every sample that a triangle in it can reach.
    [[nodiscard]] HWY_INLINE Footprint footprint(Float4 sides, float nearest, float farthest,
                                                 float margin = 8 * edge_margin) const
    {
        const Float4 pixels =
            (sides + Float4{1 - margin, 1 - margin, 1 + margin, 1 + margin}) * 0.5F * pixels_;
        // A NaN becomes the edge of the screen. Adding 1 makes the conversion round down.
        const Float4 low{0, 0, -1, -1};
        const Float4 high = pixels_ + low;
        const Float4 from = simd::min(simd::max(pixels, low), high);
        const Float4 to = simd::max(simd::min(pixels, high), low);
        const simd::Int4 at =
            ATRIUM_CONVERT(ATRIUM_SHUFFLE(from, to, 0, 1, 6, 7) + 1, simd::Int4) - 1;
        return {at[0], at[1], at[2], at[3], nearest, farthest};
    }

    /// Whether a box lies wholly inside a frustum of this depth.
    [[nodiscard]] HWY_INLINE bool is_within(const Footprint& box, float depth) const
    {
        return box.left > 0 && box.bottom > 0 && box.right + 1 < columns_ * tile_pixels &&
               box.top + 1 < rows_ * tile_pixels && box.nearest < infinity &&
               box.farthest * depth > 1;
    }

    /// Asks for the occluders that could hide an object. It must come before any is drawn.
    HWY_INLINE void expect(const Footprint& occludee)
    {
        any_tile(occludee, [&](int column, int row) ATRIUM_HWY_LAMBDA {
            float& cutoff = storage_.cutoffs[row * columns_ + column];
            if (cutoff == infinity) {
                std::memset(&storage_.tiles[row * columns_ + column], 0, sizeof(Tile));
            }
            cutoff = std::min(cutoff, occludee.farthest * cutoff_share);
            return false;
        });
    }

    /// Whether anything in a box could still be of use as an occluder.
    [[nodiscard]] HWY_INLINE bool may_show(const Footprint& box) const
    {
        const float nearest = std::min(box.nearest, std::numeric_limits<float>::max());
        return any_tile(box, [&](int column, int row) ATRIUM_HWY_LAMBDA {
            return storage_.cutoffs[row * columns_ + column] <= nearest;
        });
    }

    /// Draws the part of a triangle in camera space that is nearer than `least_nearness`. If `side`
    /// is 1 it is skipped unless it appears counter-clockwise, and if it is -1, unless clockwise.
    HWY_INLINE void draw(const std::array<Eigen::Vector3d, 3>& corners, float least_nearness,
                         int side)
    {
        const auto& [p, q, r] = corners;
        const Eigen::Vector3d first = toolkit::difference(q, p);
        const Eigen::Vector3d second = toolkit::difference(r, q);
        const Eigen::Vector3d normal = toolkit::cross(first, second);
        const double volume = toolkit::dot(normal, p);
        if (volume * side < 0 || std::max(std::max(p.z(), q.z()), r.z()) <= 0) {
            return;
        }
        const double nearest = std::min(std::min(p.z(), q.z()), r.z());
        const Float4 sides =
            nearest > 0 ? sides_in_front(corners) : sides_of(hull_on_screen(corners, 0));
        const Footprint area = footprint(
            sides, nearest > 0 ? static_cast<float>(1 / nearest) : infinity, 0, edge_margin);
        // Rounding decides which side of a triangle is seen, if it is a sliver or is edge on.
        const double bulk = toolkit::dot(first, first) + toolkit::dot(second, second);
        if (area.nearest < least_nearness || !may_show(area) ||
            !(volume * volume > least_volume * least_volume * bulk * bulk * toolkit::dot(p, p))) {
            return;
        }
        const auto edge = [&](const Eigen::Vector3d& from, const Eigen::Vector3d& along) {
            const Eigen::Vector3d line = toolkit::cross(from, along);
            const double scale = std::copysign(1.0, volume) /
                                 (std::abs(line.x()) + std::abs(line.y()) + std::abs(line.z()));
            return ScreenLine{line.x() * scale, line.y() * scale, line.z() * scale};
        };
        const double scale = 1 / volume;
        Occluder& occluder = storage_.occluders.emplace_back();
        occluder.lines = {edge(p, first), edge(q, second), edge(r, toolkit::difference(p, r)),
                          ScreenLine{normal.x() * scale, normal.y() * scale, normal.z() * scale}};
        occluder.least_nearness = least_nearness;
        occluder.sides = sides * Float4{1, 1, -1, -1} - edge_margin;
        occluder.size = (sides[2] - sides[0]) * (sides[3] - sides[1]);
        rasterise(occluder, sides, area);
    }

    /// Whether all of a box is proved to be behind occluders.
    [[nodiscard]] HWY_INLINE bool hides(const Footprint& box, const FrontPlanes& front)
    {
        return !any_tile(box, [&](int column, int row) ATRIUM_HWY_LAMBDA {
            return has_sample_behind(region_of(box, front, column, row));
        }) && !any_tile(box, [&](int column, int row) ATRIUM_HWY_LAMBDA {
            return !is_covered(region_of(box, front, column, row));
        });
    }

private:
    /// With 7 pixels to a tile's side, a wide view gets 224 by 126.
    static constexpr int tile_count = 576;
    /// On the screen. Edges are moved out by this much for sampling, so that no sample falls
    /// through a seam. It is far above the rounding of floats, and about a hundredth of a pixel.
    static constexpr float edge_margin = 1e-4F;
    /// A tile's cutoff is this share of its farthest sample's nearness, since a corner that lies
    /// between samples may be farther than any of them.
    static constexpr float cutoff_share = 0.9F;
    /// A triangle is skipped if the pyramid from the eye to it is this flat for its size. That is
    /// ten million times the rounding of doubles, so its nearness has the precision of a float.
    static constexpr double least_volume = 1e-8;

    /// Some pixels of one tile, counted within it, and the nearness of an occludee there.
    struct Region {
        int column;
        int row;
        Footprint pixels;
    };

    /// Calls `test(column, row)` for the tiles under a footprint, until it returns true.
    template <class Test>
    static HWY_INLINE bool any_tile(const Footprint& area, const Test& test)
    {
        if (area.is_empty()) {
            return false;
        }
        const auto tile = [](int pixel) {
            return static_cast<int>(static_cast<unsigned>(pixel) / tile_pixels);
        };
        for (int row = tile(area.bottom); row <= tile(area.top); ++row) {
            for (int column = tile(area.left); column <= tile(area.right); ++column) {
                if (test(column, row)) {
                    return true;
                }
            }
        }
        return false;
    }

    /// The corners must be in front of the eye.
    static HWY_INLINE Float4 sides_in_front(const std::array<Eigen::Vector3d, 3>& corners)
    {
        const auto image = [](const Eigen::Vector3d& corner) ATRIUM_HWY_LAMBDA {
            const auto x = static_cast<float>(corner.x());
            const auto y = static_cast<float>(corner.y());
            return Float4{x, y, -x, -y} / static_cast<float>(corner.z());
        };
        return simd::min(simd::min(image(corners[0]), image(corners[1])), image(corners[2])) *
               Float4{1, 1, -1, -1};
    }

    /// Where the edge before a column or a row of pixels is on the screen.
    [[nodiscard]] HWY_INLINE double x_of(int pixel) const { return pixel * pixel_width_ - 1; }
    [[nodiscard]] HWY_INLINE double y_of(int pixel) const { return pixel * pixel_height_ - 1; }

    static HWY_INLINE Float8 lane_numbers()
    {
        static constexpr wide::Row numbers{0, 1, 2, 3, 4, 5, 6, 7};
        return Float8::load(numbers.data());
    }

    HWY_NOINLINE void rasterise(Occluder& occluder, Float4 sides, const Footprint& area)
    {
        const auto rounded = [&](double ScreenLine::*coefficient) ATRIUM_HWY_LAMBDA {
            const auto& lines = occluder.lines;
            return sides_of(ScreenRectangle{lines[0].*coefficient, lines[1].*coefficient,
                                            lines[2].*coefficient, lines[3].*coefficient});
        };
        const Float4 a = rounded(&ScreenLine::a);
        const Float4 b = rounded(&ScreenLine::b);
        const Float4 c = rounded(&ScreenLine::c);
        const Float4 margins =
            (simd::max(a, -a) + simd::max(b, -b) + simd::max(c, -c)) * edge_margin;
        occluder.a = a;
        occluder.b = b;
        occluder.c = c + margins;
        // Edges are moved out, and so the nearness is lowered by what it may gain that way.
        const Float4 for_samples = c + margins * Float4{1, 1, 1, -6};
        const auto width = static_cast<float>(pixel_width_);
        const auto height = static_cast<float>(pixel_height_);
        const Float4 highest = occluder.c + simd::max(a * (width * tile_pixels), Float4{}) +
                               simd::max(b * (height * tile_pixels), Float4{});
        // The rows of samples within its rectangle. With `in_columns`, they cut off the long tips
        // that a sliver gets when its edges are moved out.
        const int first_line = area.bottom + (sides[1] - edge_margin > -1 ? 1 : 0);
        const int last_line = area.top + (sides[3] + edge_margin < 1 ? 0 : 1);
        const auto index = static_cast<std::uint32_t>(storage_.occluders.size() - 1);
        any_tile(area, [&](int column, int row) ATRIUM_HWY_LAMBDA {
            const auto x = static_cast<float>(x_of(column * tile_pixels));
            const auto y = static_cast<float>(y_of(row * tile_pixels));
            const Float4 best = a * x + b * y + highest;
            const float nearness = std::min(best[3], area.nearest * (1 + edge_margin));
            float& cutoff = storage_.cutoffs[row * columns_ + column];
            const float least = std::max(cutoff, occluder.least_nearness);
            if (!simd::all_xyz(best >= 0) || !(nearness > least)) {
                return false;
            }
            Tile& tile = storage_.tiles[row * columns_ + column];
            storage_.fragments.push_back({index, nearness, tile.last_fragment});
            tile.last_fragment = static_cast<std::uint32_t>(storage_.fragments.size());
            const int first = std::max(first_line - row * tile_pixels, 0);
            const int last = std::min(last_line - row * tile_pixels, tile_pixels);
            if (first > last) {
                return false;
            }

            const Float8 xs = mul_add(lane_numbers(), width, x);
            const Float8 in_columns =
                min(xs - (sides[0] - edge_margin), sides[2] + edge_margin - xs);
            const auto along = [&](int line) ATRIUM_HWY_LAMBDA {
                return mul_add(xs, a[line], for_samples[line]);
            };
            const std::array starts{along(0), along(1), along(2), along(3)};
            for (int line = first; line <= last; ++line) {
                const Float8 ys = y + static_cast<float>(line) * height;
                const Float8 depth = mul_add(ys, b[3], starts[3]);
                const Float8 inside =
                    min(min(mul_add(ys, b[0], starts[0]), mul_add(ys, b[1], starts[1]),
                            mul_add(ys, b[2], starts[2])),
                        in_columns, depth - least);
                const Float8 before = Float8::load(tile.samples[line].data());
                where_less(0, inside, max(depth, before), before).store(tile.samples[line].data());
            }
            Float8 farthest = Float8::load(tile.samples[0].data());
            ATRIUM_UNROLL(7)
            for (int line = 1; line <= tile_pixels; ++line) {
                farthest = min(farthest, Float8::load(tile.samples[line].data()));
            }
            cutoff = std::max(cutoff, least_lane(farthest) * cutoff_share);
            return false;
        });
    }

    [[nodiscard]] HWY_INLINE Region region_of(const Footprint& box, const FrontPlanes& front,
                                              int column, int row) const
    {
        const int x = column * tile_pixels;
        const int y = row * tile_pixels;
        Footprint pixels{std::max(box.left - x, 0),
                         std::max(box.bottom - y, 0),
                         std::min(box.right - x, tile_pixels - 1),
                         std::min(box.top - y, tile_pixels - 1),
                         box.nearest,
                         box.farthest};
        const Float4 sides = sides_of(on_screen({column, row, pixels}));
        const Float4 highest = simd::max(front.a * sides[0], front.a * sides[2]) +
                               simd::max(front.b * sides[1], front.b * sides[3]) + front.c;
        pixels.nearest = std::min({box.nearest, highest[0], highest[1], highest[2]});
        return {column, row, pixels};
    }

    [[nodiscard]] HWY_INLINE ScreenRectangle on_screen(const Region& region) const
    {
        const int x = region.column * tile_pixels;
        const int y = region.row * tile_pixels;
        return {x_of(x + region.pixels.left), y_of(y + region.pixels.bottom),
                x_of(x + region.pixels.right + 1), y_of(y + region.pixels.top + 1)};
    }

    /// The lanes from `first` to `last`.
    static HWY_INLINE LaneMask lanes_between(int first, int last)
    {
        return (2U << last) - (1U << first);
    }

    /// Whether the box is absent from a region: a ray there would have left it before it entered.
    static HWY_INLINE bool is_vacant(const Region& region)
    {
        return region.pixels.nearest < region.pixels.farthest;
    }

    [[nodiscard]] HWY_INLINE bool has_sample_behind(const Region& region) const
    {
        const Tile& tile = storage_.tiles[region.row * columns_ + region.column];
        const Footprint& pixels = region.pixels;
        LaneMask behind = 0;
        for (int line = pixels.bottom; line <= pixels.top + 1; ++line) {
            behind |= Float8::load(tile.samples[line].data()) <= pixels.nearest;
        }
        return (behind & lanes_between(pixels.left, pixels.right + 1)) != 0 && !is_vacant(region);
    }

    [[nodiscard]] HWY_INLINE bool is_covered(Region region)
    {
        // Shrink the region to the pixels that no earlier proof has settled.
        const int index = region.row * columns_ + region.column;
        Tile& tile = storage_.tiles[index];
        Footprint& pixels = region.pixels;
        LaneMask columns = 0;
        LaneMask rows = 0;
        for (int line = pixels.bottom; line <= pixels.top; ++line) {
            const LaneMask open = (Float8::load(tile.covers[line].data()) <= pixels.nearest) &
                                  lanes_between(pixels.left, pixels.right);
            columns |= open;
            rows |= static_cast<LaneMask>(open != 0) << line;
        }
        if (rows == 0 || is_vacant(region)) {
            return true;
        }
        pixels.left = std::countr_zero(columns);
        pixels.right = static_cast<int>(std::bit_width(columns)) - 1;
        pixels.bottom = std::countr_zero(rows);
        pixels.top = static_cast<int>(std::bit_width(rows)) - 1;

        const float cutoff = storage_.cutoffs[index];
        const float cover = storage_.proof.nearness_of_cover(
            on_screen(region), std::max(pixels.nearest, cutoff), occluders_of(tile, cutoff));
        const Float8 inside = min(lane_numbers() - static_cast<float>(pixels.left),
                                  static_cast<float>(pixels.right) - lane_numbers());
        for (int line = pixels.bottom; line <= pixels.top; ++line) {
            max(Float8::load(tile.covers[line].data()), where_less(inside, 0, 0, cover))
                .store(tile.covers[line].data());
        }
        return cover > pixels.nearest;
    }

    HWY_INLINE std::span<const Occluder* const> occluders_of(Tile& tile, float cutoff)
    {
        std::vector<const Occluder*>& listed = storage_.listed;
        if (!std::exchange(tile.is_listed, true)) {
            tile.first_listed = static_cast<std::uint32_t>(listed.size());
            for (std::uint32_t next = tile.last_fragment; next != 0;) {
                const DepthStorage::Fragment& fragment = storage_.fragments[next - 1];
                if (fragment.nearness > cutoff) {
                    listed.push_back(&storage_.occluders[fragment.occluder]);
                }
                next = fragment.previous;
            }
            tile.listed_count = static_cast<std::uint32_t>(listed.size()) - tile.first_listed;
        }
        return std::span(listed).subspan(tile.first_listed, tile.listed_count);
    }

    DepthStorage& storage_;
    /// In tiles.
    int columns_;
    int rows_;
    double pixel_width_;
    double pixel_height_;
    /// How many there are across and up, twice over.
    Float4 pixels_;
};

} // namespace atrium::generic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
