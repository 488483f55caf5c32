#pragma once

#include "waypoint_graph.hpp"

namespace atrium::sound::air {

/// The first thing that a ray meets: a triangle of the world, or one that closes a crack.
struct Obstruction {
    Corners corners;
    double distance;

    /// A unit vector, on the side from which the corners run anticlockwise.
    [[nodiscard]] Point normal() const
    {
        return (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
    }
};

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
    /// The index of this space's entry in Waypoint::links.
    [[nodiscard]] int slot() const { return blocks_cracks_ ? 1 : 0; }

    /// A crack whose cell the graph's allowance does not stretch to may be missed.
    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to, const Ignored& ignored = {},
                               Resting resting = {}) const
    {
        return obstacles_.is_free(from, to, ignored, resting) &&
               !(blocks_cracks_ && crosses_a_crack(from, to).value_or(false));
    }
    [[nodiscard]] std::optional<Obstruction> first_obstruction(const Vec3& from, const Vec3& to,
                                                               const Ignored& ignored) const;
    /// Whether a point has a roof or a ceiling over it, as opposed to the sky.
    [[nodiscard]] bool is_covered(const Vec3& point, const Ignored& ignored = {}) const;
    /// Returns null if the graph's allowance ran out.
    [[nodiscard]] const std::vector<Waypoint::Link>* links_of(Waypoint& waypoint) const;
    /// Visits the triangles that may intersect `triangle`. If cracks are closed, it also visits the
    /// quads across the cracks near the line from its first corner to its last.
    void visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                    FunctionRef<void(const Corners&)> visit) const;

    /// Sets Route::openness. If the graph's allowance runs out, it leaves it and returns false.
    bool measure_openness(Route& route) const;

private:
    /// The answer is empty if the graph's allowance ran out.
    [[nodiscard]] std::optional<bool> crosses_a_crack(const Vec3& from, const Vec3& to) const;

    Obstacles& obstacles_;
    WaypointGraph& graph_;
    bool blocks_cracks_;
};

} // namespace atrium::sound::air
