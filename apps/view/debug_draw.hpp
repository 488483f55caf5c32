#pragma once

#include <span>
#include <string>
#include <vector>

#include <atrium/ray_tracer.hpp>

namespace atrium::view {

/// The lines and labels that are drawn over the picture, in world space.
struct DebugDraw {
    struct Pen {
        Rgb colour = 0xFFFFFF;
        /// In the window's pixels.
        float width = 1.5F;
        float opacity = 1;
        /// The share of that opacity which remains where a surface hides the line.
        float hidden = 0.3F;

        friend bool operator==(const Pen&, const Pen&) = default;
    };
    struct Line {
        Vec3 from;
        Vec3 to;
        Pen pen;

        friend bool operator==(const Line&, const Line&) = default;
    };
    enum class Marker : std::uint8_t { none, dot, bend, source, chosen_source, listener };
    /// Where two labels would overlap, the earlier one is shown.
    struct Label {
        Vec3 point;
        std::string text;
        Rgb colour = 0xFFFFFF;
        Marker marker = Marker::none;
        bool shows_through_walls = false;
    };

    void path(std::span<const Vec3> points, const Pen& pen);
    void ring(std::span<const Vec3> points, const Pen& pen);
    /// `place` takes its corners to world space.
    void box(const Box& box, const Eigen::Affine3f& place, const Pen& pen);

    std::vector<Line> lines;
    std::vector<Label> labels;
};

[[nodiscard]] inline Eigen::Affine3f placement_of(const Object& object)
{
    Eigen::Affine3f place(Eigen::Translation3f(object.position));
    place.linear() = object.linear;
    return place;
}

[[nodiscard]] Rgb blend(Rgb under, Rgb over, float share);

/// Whether the picture has a surface in front of this point. Nothing is hidden in a plan.
[[nodiscard]] bool is_hidden(const Vec3& point, const Lens& lens, const Picture& picture);

/// `scale` is the picture's pixels to one of the window's.
void draw_lines(std::span<const DebugDraw::Line> lines, const Lens& lens, float scale,
                Picture& picture);

} // namespace atrium::view
