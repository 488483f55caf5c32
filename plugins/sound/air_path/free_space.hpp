#pragma once

#include "waypoint_graph.hpp"

namespace atrium::air {

/// A gap narrower than this is a crack, which must not hide a wider way.
inline constexpr float crack_width = 0.4F;

/// What one kind of route can pass through: a space, with or without its cracks.
class Medium {
public:
    Medium(Space& space, Cells& cells, bool shuts_cracks)
        : space_(space), cells_(cells), shuts_cracks_(shuts_cracks)
    {
    }

    [[nodiscard]] Space& space() const { return space_; }
    [[nodiscard]] Cells& cells() const { return cells_; }
    /// Which of a waypoint's links and marks are this medium's.
    [[nodiscard]] int slot() const { return shuts_cracks_ ? 1 : 0; }

    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to, const Ignored& ignored = {}) const
    {
        return space_.is_free(from, to, ignored) && !(shuts_cracks_ && crosses_a_crack(from, to));
    }
    [[nodiscard]] const std::vector<Waypoint::Link>& links_of(Waypoint& waypoint) const;
    /// Visits whatever may block the way within a triangle whose first and last corners are joined.
    void visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                    FunctionRef<void(const Corners&)> visit) const;

    /// See Route::openness.
    [[nodiscard]] float openness_of(const Route& route) const;

private:
    [[nodiscard]] bool crosses_a_crack(const Vec3& from, const Vec3& to) const;

    Space& space_;
    Cells& cells_;
    bool shuts_cracks_;
};

} // namespace atrium::air
