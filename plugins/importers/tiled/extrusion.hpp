#pragma once

#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::importers {

/// A polygon or a polyline seen from above, as x and z.
using PlanOutline = std::vector<Eigen::Vector2d>;

/// The most points in all the outlines of a map together.
inline constexpr std::size_t max_outline_points = std::size_t{1} << 22U;

/// Extrudes outlines vertically, and gathers the walls into one closed mesh.
class WallExtruder {
public:
    /// What becomes of a side that two prisms of the same material and height share exactly.
    enum class SharedSides : bool { kept, removed };

    /// Extrudes a polygon of either winding into a solid. It adds nothing if that has no area. One
    /// that crosses itself is solid wherever it winds round a point.
    void add_prism(const PlanOutline& ring, float bottom, float top, MaterialId material,
                   SharedSides sharing = SharedSides::kept);
    /// Extrudes a polyline into sheets, with a face on each side.
    void add_sheets(const PlanOutline& line, float bottom, float top, MaterialId material);

    [[nodiscard]] Mesh finish();

private:
    /// A side that is held back until it is known whether another prism shares it.
    struct Side {
        /// The vertices at the bottom of its ends.
        std::uint32_t from;
        std::uint32_t to;
        MaterialId material;
    };

    /// Throws if a point is out of range, or if there have been too many.
    void admit(const PlanOutline& points);
    void add_simple_prism(PlanOutline ring, float bottom, float top, MaterialId material,
                          SharedSides sharing);
    /// Adds two vertices for each point, at the bottom and then at the top. Returns the first
    /// index.
    std::uint32_t add_vertical_edges(const PlanOutline& points, float bottom, float top);
    void add_side(const Side& side);
    void add_unshared_sides();

    std::vector<Vec3> vertices_;
    std::vector<Triangle> triangles_;
    std::vector<MaterialId> materials_;
    std::vector<Side> held_;
    /// The points that have been given, whether or not they made a wall.
    std::size_t points_ = 0;
};

} // namespace atrium::importers
