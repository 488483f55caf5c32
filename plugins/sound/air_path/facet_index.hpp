#pragma once

#include <span>
#include <vector>

#include "section_plane.hpp"

namespace atrium::sound::air {

/// Finds which of one cell's facets lie near a plane or a line. A cell asks only about a hundred
/// times, so a tree would not repay its building. Instead each run of consecutive facets gets a
/// box, which works because a mesh lists its neighbouring triangles together.
class FacetIndex {
public:
    /// `facets` must outlive it. Its work is charged to `obstacles`.
    FacetIndex(Obstacles& obstacles, std::span<const Facet> facets);

    /// Sets `found` to the facets that may touch a box, which is given in the axes of `plane`: x,
    /// y and the normal.
    void find(const SectionPlane& plane, const Eigen::AlignedBox3d& box,
              std::vector<const Facet*>& found);
    /// Sets `cuts` to where a plane cuts the facets that come within `reach` of its origin, along
    /// each of its axes.
    void slice(const SectionPlane& plane, const Flat& reach, std::vector<Cut>& cuts);

private:
    struct Run {
        Vec3 centre;
        Vec3 half_size;
    };

    Obstacles& obstacles_;
    std::span<const Facet> facets_;
    std::vector<Run> runs_;
    std::vector<const Facet*> found_;
};

} // namespace atrium::sound::air
