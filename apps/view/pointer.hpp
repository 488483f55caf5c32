#pragma once

#include <atrium/camera.hpp>

#include "viewer_queries.hpp"

namespace atrium::view {

/// Where the mouse is in a view.
struct Pointer {
    Lens lens;
    Lens::Pixel pixel;
    bool shift = false;

    /// What the picture shows there. In a plan that is a wall which the cut meets, or else a floor.
    [[nodiscard]] std::optional<Hit> hit(ViewerQueries& queries) const;
    /// The same, but a floor in any case: the one at the foot of a wall.
    [[nodiscard]] std::optional<Vec3> floor(ViewerQueries& queries) const;
    /// Where it meets the level plane at this height, unless that is far beyond the eye's reach.
    [[nodiscard]] std::optional<Vec3> at_height(float y) const;
};

} // namespace atrium::view
