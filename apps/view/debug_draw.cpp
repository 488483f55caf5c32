// Rasterises overlay lines into a ray-traced picture, with a depth test against the picture's
// depths.

#include "debug_draw.hpp"

#include <algorithm>

namespace atrium::view {
namespace {

constexpr float nearest_depth = 0.1F;

/// The depth test. It has a bias, so that a line which lies on a slanting surface is not hidden.
bool is_behind(float depth, float surface, const Lens& lens)
{
    return !lens.is_plan() && depth > surface + 0.03F + 6 * lens.pixel_metres(depth);
}

/// Clips a line's parameter range to where a value, which is linear along it, is at least 0.
void keep_positive(float at_start, float at_end, Eigen::Vector2f& span)
{
    if (at_start < 0 && at_end < 0) {
        span = {1, 0};
    } else if (at_start < 0) {
        span[0] = std::max(span[0], at_start / (at_start - at_end));
    } else if (at_end < 0) {
        span[1] = std::min(span[1], at_start / (at_start - at_end));
    }
}

/// Narrows a line to a span of it, and returns whether anything is left.
bool cut_to(const Eigen::Vector2f& span, Vec3& from, Vec3& to)
{
    const Vec3 way = to - from;
    to = from + span[1] * way;
    from += span[0] * way;
    return span[0] < span[1];
}

void draw_line(DebugDraw::Line line, const Lens& lens, float scale, Picture& picture)
{
    Eigen::Vector2f span(0, 1);
    if (!lens.is_plan()) {
        keep_positive(lens.depth_of(line.from) - nearest_depth,
                      lens.depth_of(line.to) - nearest_depth, span);
    }
    if (!cut_to(span, line.from, line.to)) {
        return;
    }
    // On the screen it is the reciprocal of depth that changes evenly.
    const auto on_screen = [&](const Vec3& point) {
        const Lens::Pixel pixel = lens.pixel_of(point);
        return Vec3(pixel.x(), pixel.y(), 1 / std::max(lens.depth_of(point), nearest_depth));
    };
    Vec3 from = on_screen(line.from);
    Vec3 to = on_screen(line.to);
    const Eigen::Vector2i size(picture.columns, picture.rows);
    span = {0, 1};
    for (const int axis : {0, 1}) {
        keep_positive(from[axis], to[axis], span);
        keep_positive(static_cast<float>(size[axis]) - from[axis],
                      static_cast<float>(size[axis]) - to[axis], span);
    }
    if (!cut_to(span, from, to) || !from.allFinite() || !to.allFinite()) {
        return;
    }

    const int along = std::abs(to.x() - from.x()) >= std::abs(to.y() - from.y()) ? 0 : 1;
    const int across = 1 - along;
    if (from[along] > to[along]) {
        from.swap(to);
    }
    const Vec3 step = (to - from) / std::max(to[along] - from[along], 1e-6F);
    const float half = line.pen.width * scale / 2 * std::hypot(1.0F, step[across]);
    const auto within = [&](float place, int axis) {
        return static_cast<int>(std::clamp(place, 0.0F, static_cast<float>(size[axis])));
    };
    Eigen::Vector2i pixel;
    for (pixel[along] = within(from[along] + 0.5F, along);
         pixel[along] < within(to[along] + 0.5F, along); ++pixel[along]) {
        const Vec3 middle = from + step * (static_cast<float>(pixel[along]) + 0.5F - from[along]);
        const float low = middle[across] - half;
        const float high = middle[across] + half;
        for (pixel[across] = within(low, across); pixel[across] < within(high + 1, across);
             ++pixel[across]) {
            const auto edge = static_cast<float>(pixel[across]);
            const std::size_t at =
                static_cast<std::size_t>(pixel.y()) * picture.columns + pixel.x();
            const float cover = std::max(std::min(high, edge + 1) - std::max(low, edge), 0.0F);
            const float seen =
                is_behind(1 / middle.z(), picture.depths[at], lens) ? line.pen.hidden : 1;
            picture.pixels[at] =
                blend(picture.pixels[at], line.pen.colour, cover * seen * line.pen.opacity);
        }
    }
}

} // namespace

void DebugDraw::path(std::span<const Vec3> points, const Pen& pen)
{
    for (std::size_t i = 1; i < points.size(); ++i) {
        lines.push_back({points[i - 1], points[i], pen});
    }
}

void DebugDraw::ring(std::span<const Vec3> points, const Pen& pen)
{
    path(points, pen);
    if (points.size() > 2) {
        lines.push_back({points.back(), points.front(), pen});
    }
}

void DebugDraw::box(const Box& box, const Eigen::Affine3f& place, const Pen& pen)
{
    std::array<Vec3, 8> corners;
    for (int corner = 0; corner < 8; ++corner) {
        corners[corner] = place * box.corner(static_cast<Box::CornerType>(corner));
        for (const int bit : {1, 2, 4}) {
            if ((corner & bit) != 0) {
                lines.push_back({corners[corner - bit], corners[corner], pen});
            }
        }
    }
}

Rgb blend(Rgb under, Rgb over, float share)
{
    const auto part = static_cast<Rgb>(share * 256);
    const auto mixed = [&](Rgb mask) {
        return ((under & mask) * (256 - part) + (over & mask) * part) >> 8U & mask;
    };
    return mixed(0xFF00FF) | mixed(0x00FF00);
}

bool is_hidden(const Vec3& point, const Lens& lens, const Picture& picture)
{
    const Lens::Pixel pixel = lens.pixel_of(point);
    if (!(pixel.array() >= 0).all() ||
        !(pixel.array() < Eigen::Array2i(picture.columns, picture.rows).cast<float>()).all()) {
        return true;
    }
    const Eigen::Vector2i at = pixel.cast<int>();
    return is_behind(lens.depth_of(point), picture.depths[at.y() * picture.columns + at.x()], lens);
}

void draw_lines(std::span<const DebugDraw::Line> lines, const Lens& lens, float scale,
                Picture& picture)
{
    for (const DebugDraw::Line& line : lines) {
        draw_line(line, lens, scale, picture);
    }
}

} // namespace atrium::view
