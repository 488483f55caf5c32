#pragma once

#include <atrium/toolkit/internal/wide.hpp>

namespace atrium::generic {

/// A moving shape and one object, in single precision, in the shape's frame. That frame is centred
/// on the shape's start. It has the world's axes for a sphere or a capsule, and a box's own.
struct FilterInput {
    using Triple = std::array<float, 3>;

    /// The transform from the object's mesh: the columns of its matrix, and where its origin lies.
    std::array<Triple, 3> columns;
    Triple origin;
    /// A unit vector, or zero for a shape at rest.
    Triple direction;
    /// Half the size of the shape's bounding box in this frame.
    Triple half_size;
    Triple half_axis;
    float radius;
    /// In metres: the sizes that rounding errors grow with, beside those of a triangle's corners.
    float reach;
};

/// The wide tests, each in the version for this processor.
struct ShapeFilters {
    /// Returns a bit for each lane whose triangle the shape may touch within `limit` metres of
    /// travel, and writes a lower bound on that travel to `travels`.
    using Filter = std::uint32_t (*)(const FilterInput&, const TrianglePacket&, float limit,
                                     wide::Row& travels);

    [[nodiscard]] static ShapeFilters best();

    Filter sphere;
    Filter capsule;
    Filter box;
};

} // namespace atrium::generic
