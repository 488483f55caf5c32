#pragma once

#include "border_patches.hpp"
#include "voxelize/faces.hpp"

namespace atrium::rooms {

/// Where an aperture is, in lattice space.
struct ApertureShape {
    double area;
    Point centre;
    Point normal;
    std::vector<Point> outline;
};

/// Returns the rough shape that a patch's cells give. Its outline is a rectangle around them.
[[nodiscard]] ApertureShape shape_on_lattice(const BorderPatch& patch, const Lattice& lattice);

/// Returns the box whose faces fit_opening needs.
[[nodiscard]] Extent surroundings_of(const ApertureShape& rough);

/// Returns the convex opening that the jambs, sill and lintel leave around an open aperture's
/// centre. If that is far from what the cells show, as for a bent opening, it returns the rough
/// shape.
[[nodiscard]] ApertureShape fit_opening(const ApertureShape& rough,
                                        std::span<const LatticeFace> faces, const Lattice& lattice);

} // namespace atrium::rooms
