// A wall probe sends thousands of short segments through the few dozen faces around one brick.
// This file fetches those faces once, and indexes their bounds with bit sets, so that the faces
// whose bounds meet a segment's are the intersection of six sets.

#include "nearby_faces.hpp"

#include <algorithm>
#include <bit>

namespace atrium::rooms {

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

void NearbyFaces::visit_across(const Point& from, const Point& to,
                               FunctionRef<Visit(const LatticeFace&)> visit) const
{
    const Extent bounds(from.cwiseMin(to), from.cwiseMax(to));
    if (!extent_.contains(bounds)) {
        visit_faces_across(geometry_, lattice_, from, to, visit);
        return;
    }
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
            const LatticeFace& face = faces_[word * 64 + std::countr_zero(bits)];
            if (face.cuts(from, to) && visit(face) == Visit::stop) {
                return;
            }
        }
    }
}

} // namespace atrium::rooms
