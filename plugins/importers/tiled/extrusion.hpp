#pragma once

#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::importers {

/// Points of the plan, as x and z.
using Outline = std::vector<Eigen::Vector2d>;

/// Gathers walls that stand on outlines into one closed mesh.
class Uprights {
public:
    /// From a ring of either direction. One without area adds nothing, and returns false.
    bool add_prism(Outline ring, float bottom, float top, MaterialId material);
    /// Sheets with a face on each side.
    void add_screen(const Outline& line, float bottom, float top, MaterialId material);

    [[nodiscard]] Mesh finish();

private:
    /// Adds each point at the bottom and then at the top. Returns the first index.
    std::uint32_t add_posts(const Outline& points, float bottom, float top);
    void add_side(std::uint32_t from, std::uint32_t to);

    std::vector<Vec3> vertices_;
    std::vector<Triangle> triangles_;
    std::vector<MaterialId> materials_;
};

} // namespace atrium::importers
