// A wall probe sends thousands of short segments through the few dozen faces around one brick.
// This file fetches those faces once, and indexes their bounds with bit sets, so that the faces
// whose bounds meet a segment's are the intersection of six sets.

#include "nearby_faces.hpp"

#include <algorithm>
#include <bit>

namespace atrium::rooms {
namespace {

/// Returns how far a linear function can go, from `value` at `rate`, before it is within `margin`
/// of zero.
double travel_to_zero(double value, double rate, double margin)
{
    if (std::abs(value) <= margin) {
        return 0;
    }
    return value * rate < 0 ? (std::abs(value) - margin) / std::abs(rate) : double{infinity};
}

/// Returns how far a segment can move up an axis before LatticeFace::cuts may change its answer.
/// That depends on the signs of five linear functions: the heights of the ends, and a side of each
/// edge.
double travel_past(const LatticeFace& face, const Point& from, const Point& to, int axis)
{
    const double margin = 2 * face.slack;
    const double to_bounds =
        std::max(face.bounds.min()[axis] - 2 * margin - std::max(from[axis], to[axis]), 0.0);
    const double start = face.height_of(from);
    const double end = face.height_of(to);
    const double rise = face.normal[axis];
    if ((start < 0) == (end < 0)) {
        return std::max(to_bounds, std::min(travel_to_zero(start, rise, margin),
                                            travel_to_zero(end, rise, margin)));
    }
    if (rise != 0) {
        return to_bounds;
    }
    const Point point = from + (to - from) * (start / (start - end));
    double travel = infinity;
    for (int i = 0; i < 3; ++i) {
        const Point inward = face.normal.cross(face.corners[(i + 1) % 3] - face.corners[i]);
        travel = std::min(travel, travel_to_zero(inward.dot(point - face.corners[i]), inward[axis],
                                                 margin * inward.lpNorm<1>()));
    }
    return std::max(to_bounds, travel);
}

} // namespace

void NearbyFaces::focus_on(const Extent& extent)
{
    // A face counts as extending past its edges, by far less than this margin.
    faces_ = finder_.find(geometry_, lattice_, grown(extent, Point::Constant(0.5)));
    if (faces_.size() > capacity) {
        extent_.setEmpty();
        return;
    }
    extent_ = extent;
    slices_per_cell_ = slices / (extent.sizes().array() + 1);
    begun_ = unended_ = {};
    for (int axis = 0; axis < 3; ++axis) {
        for (std::size_t i = 0; i < faces_.size(); ++i) {
            const LatticeFace& face = faces_[i];
            const std::uint64_t bit = std::uint64_t{1} << i % 64;
            begun_[axis][slice_of(face.bounds.min()[axis] - 2 * face.slack, axis)][i / 64] |= bit;
            unended_[axis][slice_of(face.bounds.max()[axis] + 2 * face.slack, axis)][i / 64] |= bit;
        }
        for (int slice = 1; slice < slices; ++slice) {
            for (std::size_t word = 0; word * 64 < faces_.size(); ++word) {
                begun_[axis][slice][word] |= begun_[axis][slice - 1][word];
                unended_[axis][slices - 1 - slice][word] |= unended_[axis][slices - slice][word];
            }
        }
    }
}

int NearbyFaces::slice_of(double coordinate, int axis) const
{
    return static_cast<int>(
        std::clamp((coordinate - extent_.min()[axis]) * slices_per_cell_[axis], 0.0, slices - 1.0));
}

template <class Visitor>
void NearbyFaces::visit_near(const Extent& bounds, const Visitor& visit) const
{
    std::array<const FaceSet*, 6> sets{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        sets[2 * axis] = &begun_[axis][slice_of(bounds.max()[axis], axis)];
        sets[2 * axis + 1] = &unended_[axis][slice_of(bounds.min()[axis], axis)];
    }
    for (std::size_t word = 0; word * 64 < faces_.size(); ++word) {
        std::uint64_t bits = ~std::uint64_t{0};
        for (const FaceSet* set : sets) {
            bits &= (*set)[word];
        }
        for (; bits != 0; bits &= bits - 1) {
            if (visit(faces_[word * 64 + std::countr_zero(bits)]) == Visit::stop) {
                return;
            }
        }
    }
}

void NearbyFaces::visit_across(const Point& from, const Point& to,
                               FunctionRef<Visit(const LatticeFace&)> visit) const
{
    if (const Extent bounds(from.cwiseMin(to), from.cwiseMax(to)); extent_.contains(bounds)) {
        visit_near(bounds, [&](const LatticeFace& face) {
            return face.cuts(from, to) ? visit(face) : Visit::more;
        });
    } else {
        visit_faces_across(geometry_, lattice_, from, to, visit);
    }
}

ATRIUM_FLATTEN int NearbyFaces::free_travel(const Point& from, const Point& to, int axis,
                                            int most) const
{
    const Extent bounds(from.cwiseMin(to), from.cwiseMax(to) + Point::Unit(axis) * most);
    if (!extent_.contains(bounds)) {
        return 0;
    }
    double travel = most;
    visit_near(bounds, [&](const LatticeFace& face) {
        travel = std::min(travel, travel_past(face, from, to, axis));
        return travel >= 1 ? Visit::more : Visit::stop;
    });
    return static_cast<int>(travel);
}

} // namespace atrium::rooms
