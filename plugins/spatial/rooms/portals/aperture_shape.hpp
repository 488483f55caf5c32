#pragma once

#include "voxelize/faces.hpp"
#include "border_patches.hpp"

namespace atrium::rooms {

/// Where an aperture is, in lattice space.
struct Shape {
    double area;
    Point centre;
    Point normal;
    std::vector<Point> outline;
};

/// As its cells give it, with a rectangle around them for an outline.
[[nodiscard]] Shape shape_on_lattice(const Patch& patch, const Lattice& lattice);

/// Where fit_opening looks for faces.
[[nodiscard]] Extent surroundings_of(const Shape& rough);

/// The convex opening that the jambs, sill and lintel leave around an open aperture's centre. If
/// that is far from what the cells say, as for a bent opening, the rough shape stands.
[[nodiscard]] Shape fit_opening(const Shape& rough, std::span<const Face> faces,
                                const Lattice& lattice);

} // namespace atrium::rooms
