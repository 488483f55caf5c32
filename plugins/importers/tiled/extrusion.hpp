#pragma once

#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::importers {

/// A polygon or a polyline seen from above, as x and z.
using PlanOutline = std::vector<Eigen::Vector2d>;

/// Extrudes outlines vertically, and gathers the walls into one closed mesh.
class WallExtruder {
public:
    /// Extrudes a polygon of either winding into a solid. Returns false, and adds nothing, if it
    /// has no area.
    bool add_prism(PlanOutline ring, float bottom, float top, MaterialId material);
    /// Extrudes a polyline into sheets, with a face on each side.
    void add_sheets(const PlanOutline& line, float bottom, float top, MaterialId material);

    [[nodiscard]] Mesh finish();

private:
    /// Adds two vertices for each point, at the bottom and then at the top. Returns the first
    /// index.
    std::uint32_t add_vertical_edges(const PlanOutline& points, float bottom, float top);
    void add_side(std::uint32_t from, std::uint32_t to);

    std::vector<Vec3> vertices_;
    std::vector<Triangle> triangles_;
    std::vector<MaterialId> materials_;
};

} // namespace atrium::importers
