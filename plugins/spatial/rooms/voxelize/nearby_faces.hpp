#pragma once

#include <array>
#include <cstdint>

#include "faces.hpp"

namespace atrium::rooms {

/// Finds the faces that cut short segments. It gives the same faces as visit_faces_across, but
/// several times faster for many segments in one small box. It belongs to one thread.
class NearbyFaces {
public:
    NearbyFaces(const Traversal& geometry, const Lattice& lattice)
        : geometry_(geometry), lattice_(lattice)
    {
    }

    /// The most faces that it keeps. Among more, a structure's own search is as quick.
    static constexpr std::size_t capacity = 512;

    /// Prepares for segments within `extent`.
    void focus_on(const Extent& extent);
    /// Visits the faces that shape rooms and cut a segment, in any order and perhaps more than
    /// once. The segment may lie anywhere.
    void visit_across(const Point& from, const Point& to,
                      FunctionRef<Visit(const LatticeFace&)> visit) const;
    /// Returns how many whole cells, up to `most`, a segment can be moved up an axis and be sure to
    /// cut the same faces, all of which run exactly along that axis. It may err low.
    [[nodiscard]] int free_travel(const Point& from, const Point& to, int axis, int most) const;

private:
    /// A bit for each face.
    using FaceSet = std::array<std::uint64_t, capacity / 64>;
    /// The extent is cut into this many slices along each axis.
    static constexpr int slices = 64;

    [[nodiscard]] int slice_of(double coordinate, int axis) const;
    /// Visits the faces whose bounds may meet `bounds`, which must lie within the extent.
    template <class Visitor>
    void visit_near(const Extent& bounds, const Visitor& visit) const;

    const Traversal& geometry_;
    const Lattice& lattice_;
    FaceFinder finder_;
    /// Empty if no faces are kept.
    Extent extent_;
    Point slices_per_cell_;
    std::span<const LatticeFace> faces_;
    /// By axis and slice, the faces whose bounds begin in or before it, and end in or after it.
    std::array<std::array<FaceSet, slices>, 3> begun_{};
    std::array<std::array<FaceSet, slices>, 3> unended_{};
};

} // namespace atrium::rooms
