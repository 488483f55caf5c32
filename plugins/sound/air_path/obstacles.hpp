#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/matter.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>
#include <atrium/traversal.hpp>
#include <sound/air_routes.hpp>

#include "walkers.hpp"

namespace atrium::sound::air {

using sound::Bend;
using sound::Passage;
using sound::Route;
using toolkit::Point;
using Corners = toolkit::PreciseTriangle;

[[nodiscard]] inline Point precise(const Vec3& point)
{
    return point.cast<double>();
}

/// The objects that belong to a route's two ends. They do not block it.
using Ignored = std::array<ObjectId, 2>;

/// Whether each end of a segment may rest on a face, which then does not block it. A source or a
/// listener may. A bend may not, since its two legs could lie on opposite sides of that face.
struct Resting {
    bool from = true;
    bool to = true;
};

/// Whether any face of an object is light matter; see Passage.
[[nodiscard]] bool has_light_faces(const Frame& frame, const Object& object);

/// A triangle that blocks sound, in world space.
struct Facet {
    /// They run counter-clockwise, seen from its front.
    std::array<Vec3, 3> corners;
    Box bounds;
    /// Whether it bounds a solid, so that there is no air behind it.
    bool one_sided;

    [[nodiscard]] Corners precise_corners() const
    {
        return {precise(corners[0]), precise(corners[1]), precise(corners[2])};
    }
};

/// The triangles that block one Passage in one snapshot. The rest of the plugin reads geometry only
/// through this class.
class Obstacles {
public:
    /// While one of these exists, walkers block nothing.
    class WithoutWalkers {
    public:
        explicit WithoutWalkers(Obstacles& obstacles) : flag_(obstacles.overlooks_walkers_)
        {
            flag_ = !obstacles.walkers_.empty();
        }
        WithoutWalkers(const WithoutWalkers&) = delete;
        ~WithoutWalkers() { flag_ = false; }

    private:
        bool& flag_;
    };

    Obstacles(RayShooting& rays, const Walkers& walkers, Passage passage)
        : rays_(rays), walkers_(walkers), passage_(passage)
    {
    }

    void attach(const Traversal& geometry) { geometry_ = &geometry; }

    /// The work done so far, in units of about one ray. Budgets count this and not time, so that
    /// the same calls give the same answers.
    [[nodiscard]] std::uint64_t work() const { return work_; }
    void add_work(std::uint64_t rays) { work_ += rays; }

    /// Whether nothing blocks a segment.
    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to, const Ignored& ignored = {},
                               Resting resting = {});
    [[nodiscard]] std::optional<Hit> first_hit(const Vec3& from, const Vec3& to,
                                               const Ignored& ignored = {}, Resting resting = {});
    /// Where a free segment only slips through between two solids that touch, if it does.
    [[nodiscard]] std::optional<Vec3> seam_along(const Vec3& from, const Vec3& to,
                                                 const Ignored& ignored);
    /// Whether a route whose legs are free really stays in the air. If not, the place is noted
    /// for adopt_leaks. See leaks.cpp.
    bool is_airtight(const Route& route, const Ignored& ignored);
    /// Returns the places where is_airtight has found leaks since the last
    /// call. From now on is_free knows of them, so what it has said there may be wrong.
    [[nodiscard]] std::vector<Box> adopt_leaks();
    void forget_leaks() { leaks_.clear(); }
    /// Whether `point` is inside a solid, judging by the first face that is met on the way to
    /// `toward`.
    [[nodiscard]] bool is_behind_a_face(const Vec3& point, const Vec3& toward);

    /// Whether any blocking triangle touches a box.
    [[nodiscard]] bool any_touches(const Box& box) const;
    /// Sets `facets` to the blocking triangles that touch a box, in the same order on every
    /// structure.
    void find_facets(const Box& box, std::vector<Facet>& facets);
    /// The triangle that a ray has hit.
    [[nodiscard]] Corners corners_of(const Hit& hit) const;
    /// Visits the blocking triangles that may come within `reach` metres of `triangle`, in any
    /// order and perhaps more than once.
    void visit_near(const std::array<Vec3, 3>& triangle, float reach, const Ignored& ignored,
                    FunctionRef<void(const Corners&)> visit) const;

private:
    [[nodiscard]] bool blocks(const Object& object, MaterialId material) const;
    [[nodiscard]] bool blocks(const Hit& hit, const Ignored& ignored) const;
    [[nodiscard]] bool hits_a_face(const Vec3& from, const Vec3& to, const Ignored& ignored,
                                   Resting resting);
    /// Whether there is air round the route's points from `first` to `last`, and not just a seam.
    [[nodiscard]] bool has_room_to_bend(const Route& route, std::size_t first, std::size_t last,
                                        const Ignored& ignored);
    void note_leak(const Box& place);
    /// Whether a segment leaks, near where a route has been found to.
    [[nodiscard]] bool repeats_a_leak(const Vec3& from, const Vec3& to, const Ignored& ignored);
    [[nodiscard]] bool runs_in_an_open_mesh(const Vec3& from, const Vec3& to,
                                            const Ignored& ignored);

    RayShooting& rays_;
    const Walkers& walkers_;
    bool overlooks_walkers_ = false;
    Passage passage_;
    const Traversal* geometry_ = nullptr;
    toolkit::MatterFinder matter_;
    std::vector<Box> leaks_;
    std::vector<Box> new_leaks_;
    std::uint64_t work_ = 0;
};

} // namespace atrium::sound::air
