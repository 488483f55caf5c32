#pragma once

#include <array>
#include <span>
#include <vector>

#include <atrium/toolkit/detail/simd.hpp>

namespace atrium::generic {

// The screen is the plane at depth 1 in camera space, and runs from -1 to 1 each way. Nearness is
// one over depth. Across the image of a plane it is a linear function, and it is 0 at infinity.

/// The linear function `a * x + b * y + c` of a point on the screen.
struct ScreenLine {
    double a;
    double b;
    double c;

    [[nodiscard]] double at(double x, double y) const { return a * x + b * y + c; }
    friend auto operator<=>(const ScreenLine&, const ScreenLine&) = default;
};

struct ScreenRectangle {
    double left;
    double bottom;
    double right;
    double top;
};

/// A triangle on the screen, which may reach behind the eye.
struct Occluder {
    /// Leaves the memory untouched, since thousands are made for a view.
    Occluder() {} // NOLINT(modernize-use-equals-default)

    /// The coefficients of `lines` in single precision, raised so that no value is too low.
    simd::Float4 a;
    simd::Float4 b;
    simd::Float4 c;
    /// A rectangle round it: the left, the bottom, and minus the right and the top.
    simd::Float4 sides;
    /// Three edges, which are positive inside, and then the nearness. The absolute values of an
    /// edge's coefficients sum to 1.
    std::array<ScreenLine, 4> lines;
    /// It hides nothing where its nearness is below this.
    float least_nearness;
    /// The area of its rectangle.
    float size;
};

/// Proves that triangles cover a rectangle together. cover_proof.cpp has the method.
class CoverProof {
public:
    /// If every point of `region` is covered by one of `occluders` that is nearer than `nearness`,
    /// returns a nearness that the cover has everywhere, which is higher. Otherwise, or in any
    /// doubt, returns 0. The order of `occluders` does not matter, and nor do those that are
    /// farther.
    [[nodiscard]] float nearness_of_cover(const ScreenRectangle& region, float nearness,
                                          std::span<const Occluder* const> occluders);

private:
    /// A convex polygon.
    struct Piece {
        static constexpr std::size_t max_corners = 10;

        void add(double new_x, double new_y)
        {
            x[count] = new_x;
            y[count++] = new_y;
        }

        std::size_t count = 0;
        /// A split of a full piece has room to finish.
        std::array<double, 2 * max_corners> x;
        std::array<double, 2 * max_corners> y;
    };

    /// Keeps the occluders that may be nearer than `nearness` somewhere in the region.
    void choose_useful(const ScreenRectangle& region, float nearness,
                       std::span<const Occluder* const> occluders);
    /// Returns the largest of those that is nearer than `nearness` at a point, or null.
    [[nodiscard]] const Occluder* largest_at(double x, double y, float nearness) const;
    /// Cuts the part of `piece` where `line` is negative off, and queues it. Returns false if a
    /// part has too many corners.
    [[nodiscard]] bool cut(Piece& piece, const ScreenLine& line);

    std::vector<const Occluder*> useful_;
    std::size_t useful_count_ = 0;
    std::vector<Piece> uncovered_;
};

} // namespace atrium::generic
