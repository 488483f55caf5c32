// Decides whether triangles wholly cover a small rectangle of the screen.
//
// Problem: a pixel on the seam between two faces is covered by neither alone. Samples cannot tell a
// seam from a slit, and nor can shared vertices where walls only touch, or meet at a T-junction.
//
// Method: polygon subtraction, in double precision. Take a piece that is still uncovered, find the
// largest triangle that covers its middle, subtract that, and repeat until nothing is left.
//
// Invariant: the pieces are convex, and together include every uncovered point of the rectangle,
// but for slivers that are narrower than `seam_width`.

#include "cover_proof.hpp"

#include <algorithm>
#include <tuple>

namespace atrium::generic {
namespace {

/// On the screen. It is well above the rounding error of clipping in double precision, and far
/// below the resolution of single-precision vertices.
constexpr double seam_width = 1e-11;

/// The most subtractions for one rectangle. It bounds the time spent on a heap of tiny faces.
constexpr int max_subtractions = 256;

/// A cover must be nearer by this factor, which allows for the rounding of its nearness to a float.
constexpr double nearness_margin = 1 + 1e-6;

/// Whether all four lanes of a comparison held.
bool all_of(simd::Int4 mask)
{
    return simd::all_xyz(mask & ATRIUM_SHUFFLE(mask, mask, 3, 3, 3, 3));
}

} // namespace

void CoverProof::choose_useful(const ScreenRectangle& region, float nearness,
                               std::span<const Occluder* const> occluders)
{
    useful_.resize(std::max(useful_.size(), occluders.size()));
    const simd::Float4 least{0, 0, 0, nearness};
    const auto left = static_cast<float>(region.left);
    const auto right = static_cast<float>(region.right);
    const auto bottom = static_cast<float>(region.bottom);
    const auto top = static_cast<float>(region.top);
    const simd::Float4 limits{right, top, -left, -bottom};
    std::size_t count = 0;
    for (const Occluder* each : occluders) {
        const simd::Float4 highest = simd::max(each->a * left, each->a * right) +
                                     simd::max(each->b * bottom, each->b * top) + each->c;
        // It is written in any case, since a branch could not be predicted.
        useful_[count] = each;
        count += all_of((highest >= least) & (each->sides <= limits)) ? 1 : 0;
    }
    useful_count_ = count;
}

const Occluder* CoverProof::largest_at(double x, double y, float nearness) const
{
    const simd::Float4 least{0, 0, 0, nearness};
    const auto rough_x = static_cast<float>(x);
    const auto rough_y = static_cast<float>(y);
    // Ties go by content, and of two copies the one with the longer range wins.
    const Occluder* best = nullptr;
    for (const Occluder* each : std::span(useful_).first(useful_count_)) {
        if (!all_of(each->a * rough_x + each->b * rough_y + each->c >= least) ||
            (best != nullptr && std::tie(each->size, each->lines, best->least_nearness) <=
                                    std::tie(best->size, best->lines, each->least_nearness))) {
            continue;
        }
        const auto& [one, two, three, plane] = each->lines;
        if (std::min({one.at(x, y), two.at(x, y), three.at(x, y)}) >= -seam_width / 4 &&
            plane.at(x, y) > std::max(nearness, each->least_nearness) * nearness_margin) {
            best = each;
        }
    }
    return best;
}

float CoverProof::nearness_of_cover(const ScreenRectangle& region, float nearness,
                                    std::span<const Occluder* const> occluders)
{
    choose_useful(region, nearness, occluders);
    uncovered_.clear();
    Piece piece;
    piece.add(region.left, region.bottom);
    piece.add(region.right, region.bottom);
    piece.add(region.right, region.top);
    piece.add(region.left, region.top);
    double least = infinity;
    for (int subtractions = 0; subtractions < max_subtractions; ++subtractions) {
        double x = 0;
        double y = 0;
        for (std::size_t i = 0; i < piece.count; ++i) {
            x += piece.x[i];
            y += piece.y[i];
        }
        const double share = 1 / static_cast<double>(piece.count);
        const Occluder* const occluder = largest_at(x * share, y * share, nearness);
        if (occluder == nullptr) {
            return 0;
        }
        // Only the part of the triangle that is near enough counts.
        const auto& [one, two, three, plane] = occluder->lines;
        const double scale = 1 / (std::max(nearness, occluder->least_nearness) * nearness_margin);
        const ScreenLine near_enough{plane.a * scale, plane.b * scale, plane.c * scale - 1};
        if (!cut(piece, one) || !cut(piece, two) || !cut(piece, three) ||
            !cut(piece, near_enough)) {
            return 0;
        }
        for (std::size_t i = 0; i < piece.count; ++i) {
            least = std::min(least, plane.at(piece.x[i], piece.y[i]));
        }
        if (uncovered_.empty()) {
            return static_cast<float>(least / std::sqrt(nearness_margin));
        }
        piece = uncovered_.back();
        uncovered_.pop_back();
    }
    return 0;
}

bool CoverProof::cut(Piece& piece, const ScreenLine& line)
{
    std::array<double, Piece::max_corners> heights;
    double lowest = 0;
    for (std::size_t i = 0; i < piece.count; ++i) {
        heights[i] = line.at(piece.x[i], piece.y[i]);
        lowest = std::min(lowest, heights[i]);
    }
    if (lowest >= -seam_width) {
        return true;
    }
    // A corner that is on the line, to within a seam, goes to both parts.
    Piece inside;
    Piece outside;
    for (std::size_t i = 0, last = piece.count - 1; i < piece.count; last = i++) {
        const double start = heights[last];
        const double end = heights[i];
        if (std::min(start, end) < -seam_width && std::max(start, end) > seam_width) {
            const double share = start / (start - end);
            const double x = piece.x[last] + (piece.x[i] - piece.x[last]) * share;
            const double y = piece.y[last] + (piece.y[i] - piece.y[last]) * share;
            inside.add(x, y);
            outside.add(x, y);
        }
        if (end >= -seam_width) {
            inside.add(piece.x[i], piece.y[i]);
        }
        if (end <= seam_width) {
            outside.add(piece.x[i], piece.y[i]);
        }
    }
    piece = inside;
    uncovered_.push_back(outside);
    return std::max(inside.count, outside.count) <= Piece::max_corners;
}

} // namespace atrium::generic
