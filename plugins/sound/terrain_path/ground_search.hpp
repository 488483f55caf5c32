#pragma once

#include <atrium/traversal.hpp>

#include "upper_hull.hpp"

namespace atrium::terrain {

/// The vertical plane between two points, which lie apart as seen from above.
struct Section {
    Section(const Vec3& from, const Vec3& to);

    [[nodiscard]] Vec3 place_of(const Skyline::Point& point) const;

    /// The first end, at y = 0.
    Eigen::Vector3d origin;
    /// A level unit vector toward the other end, and how far that is.
    Eigen::Vector3d ahead;
    double length;
};

/// Raises a skyline over all the ground in a section, which lies below `top`. See TerrainPath::taut
/// for `architecture_beyond`.
///
/// Carlson's crawl steps through every cell. This one looks only into the boxes of a structure that
/// reach above the skyline so far, and finds the high points first, so that few do.
void crawl(const Traversal& geometry, const Section& section, float top, float architecture_beyond,
           Skyline& skyline);

} // namespace atrium::terrain
