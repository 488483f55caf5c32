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

/// As its cells give it, with a rectangle around them for an outline.
[[nodiscard]] ApertureShape shape_on_lattice(const BorderPatch& patch, const Lattice& lattice);

/// Where fit_opening looks for faces.
[[nodiscard]] Extent surroundings_of(const ApertureShape& rough);

/// The convex opening that the jambs, sill and lintel leave around an open aperture's centre. If
/// that is far from what the cells say, as for a bent opening, the rough shape stands.
[[nodiscard]] ApertureShape fit_opening(const ApertureShape& rough,
                                        std::span<const LatticeFace> faces, const Lattice& lattice);

} // namespace atrium::rooms
