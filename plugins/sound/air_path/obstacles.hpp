#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>
#include <atrium/traversal.hpp>
#include <sound/air_routes.hpp>
#include <sound/diffraction.hpp>

namespace atrium::air {

using toolkit::Point;
using Corners = toolkit::PreciseTriangle;

[[nodiscard]] inline Point precise(const Vec3& point)
{
    return point.cast<double>();
}

/// The objects of a route's two ends, which do not block it.
using Ignored = std::array<ObjectId, 2>;

/// Whether any of an object is light; see Passage.
[[nodiscard]] bool has_light_faces(const Frame& frame, const Object& object);

struct Facet {
    Corners corners;
    /// A unit vector out of its front.
    Point normal;
    /// Whether there is matter behind it, and so no air.
    bool one_sided;
    Box bounds;
};

/// The faces that block one Passage, as of one snapshot.
class Space {
public:
    Space(RayShooting& rays, Passage passage) : rays_(rays), passage_(passage) {}

    void attach(const Traversal& geometry) { geometry_ = &geometry; }

    /// Counts what has been done in it, in units of about one ray. Budgets go by this and not by
    /// time, so that the same calls give the same answers.
    [[nodiscard]] std::uint64_t work() const { return work_; }
    void add_work(std::uint64_t rays) { work_ += rays; }

    /// A face that either end only touches does not count.
    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to, const Ignored& ignored = {});
    [[nodiscard]] std::optional<Hit> first_hit(const Vec3& from, const Vec3& to,
                                               const Ignored& ignored = {});
    /// Whether the first face on the way from `point` to `toward` shows that it is in matter.
    [[nodiscard]] bool is_behind_a_face(const Vec3& point, const Vec3& toward);

    [[nodiscard]] bool any_touches(const Box& box) const;
    /// Those that touch `box`, in the same order on every structure.
    void find_facets(const Box& box, std::vector<Facet>& facets);
    /// Visits those that may meet a triangle, in any order and perhaps more than once.
    void visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                    FunctionRef<void(const Corners&)> visit) const;

private:
    [[nodiscard]] bool blocks(const Object& object, MaterialId material) const;
    [[nodiscard]] bool blocks(const Hit& hit, const Ignored& ignored) const;

    RayShooting& rays_;
    Passage passage_;
    const Traversal* geometry_ = nullptr;
    std::uint64_t work_ = 0;
};

} // namespace atrium::air
