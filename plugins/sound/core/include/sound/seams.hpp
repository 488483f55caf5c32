#pragma once

#include <array>
#include <optional>

#include <atrium/function_ref.hpp>
#include <atrium/ray_shooting.hpp>

// A seam is where two solids or sheets touch, as diagonal tiles do along an edge. Sound does not
// pass there, but a ray may: rounding leaves a hairline between objects that were meant to touch.

namespace atrium::sound {

/// A place where matter closes in on a line from two opposite sides.
struct Seam {
    /// For each side, the first and the last face that a line just beside this one crosses there.
    /// They are the same if it crosses only one.
    std::array<std::array<Hit, 2>, 2> sides;
};

/// Returns a seam that `ray` squeezes through, if there is one. The ray must have a unit direction
/// and a finite length, and pass through the air. `reach` is how near matter must come on each
/// side, in multiples of toolkit::clearance. Only the faces that `blocks` accepts count, and none
/// within a few times that reach of an end. It usually costs two rays.
[[nodiscard]] std::optional<Seam> find_seam(RayShooting& rays, const Ray& ray, float reach,
                                            FunctionRef<bool(const Hit&)> blocks);

} // namespace atrium::sound
