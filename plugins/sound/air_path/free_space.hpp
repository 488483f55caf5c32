#pragma once

#include "waypoint_graph.hpp"

namespace atrium::sound::air {

/// Metres. A narrower gap is a crack. It costs over 3 dB, so a longer route round it may be louder.
inline constexpr float crack_width = 0.4F;

/// The space that a search may use: all that the obstacles leave free, or that with the cracks
/// closed. Both kinds share one waypoint graph.
class FreeSpace {
public:
    FreeSpace(Obstacles& obstacles, WaypointGraph& graph, bool blocks_cracks)
        : obstacles_(obstacles), graph_(graph), blocks_cracks_(blocks_cracks)
    {
    }

    [[nodiscard]] Obstacles& obstacles() const { return obstacles_; }
    [[nodiscard]] WaypointGraph& graph() const { return graph_; }
    /// The index of this space's entry in Waypoint::links and Waypoint::marks.
    [[nodiscard]] int slot() const { return blocks_cracks_ ? 1 : 0; }

    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to, const Ignored& ignored = {}) const
    {
        return obstacles_.is_free(from, to, ignored) &&
               !(blocks_cracks_ && crosses_a_crack(from, to));
    }
    [[nodiscard]] const std::vector<Waypoint::Link>& links_of(Waypoint& waypoint) const;
    /// Visits the triangles that may intersect `triangle`. If cracks are closed, it also visits the
    /// quads across the cracks near the line from its first corner to its last.
    void visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                    FunctionRef<void(const Corners&)> visit) const;

    /// See Route::openness.
    [[nodiscard]] float openness_of(const Route& route) const;

private:
    [[nodiscard]] bool crosses_a_crack(const Vec3& from, const Vec3& to) const;

    Obstacles& obstacles_;
    WaypointGraph& graph_;
    bool blocks_cracks_;
};

} // namespace atrium::sound::air
