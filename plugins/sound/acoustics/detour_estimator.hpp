#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "room_graph.hpp"
#include "rough_paths.hpp"

namespace atrium::sound::acoustics {

/// What shows that there is a way round an obstacle.
enum class Trust : bool { rays_only, rooms };

/// A polyline that has been led round obstacles, but not pulled taut against their edges.
struct RoughStretch {
    std::vector<Vec3> points{};
    /// The metres that are added for the legs that are still blocked.
    float guess = 0;
    /// The loss through what cannot be gone round.
    Spectrum wall_db = Spectrum::Zero();
    /// Whether any leg was blocked in the first place.
    bool was_blocked = false;
};

/// Estimates the way round what blocks a polyline, with a few dozen rays for each leg. See
/// detour_estimator.cpp.
class DetourEstimator {
public:
    struct Request {
        /// The objects of the route's two ends.
        std::array<ObjectId, 2> ignored{};
        /// The room that each leg is in.
        std::span<const RegionId> rooms{};
        Trust trust = Trust::rooms;
        /// Metres of detour that the route has anyway, or would not be heard to have. The more
        /// there are, the less a leg is worth measuring.
        float known_detour = 0;
    };

    DetourEstimator(GeometryQueries& geometry, RoomGraph& graph)
        : geometry_(geometry), graph_(graph), paths_(geometry.rays)
    {
    }

    /// Whether the rooms show that the way between two points of a room is far from straight.
    [[nodiscard]] bool winds(RegionId room, const Vec3& from, const Vec3& to);
    /// Returns nothing if only rays are trusted, and they have found no way. `least_detour` is what
    /// a search has already shown the legs to need.
    [[nodiscard]] std::optional<RoughStretch> estimate(const Route& stretch, float least_detour,
                                                       const Request& request);
    /// The rays that have been cast so far.
    [[nodiscard]] std::uint64_t work() const { return paths_.work(); }

private:
    /// These add one leg to `rough_`, without its last point. They return false if they cannot.
    [[nodiscard]] bool add_leg(RegionId room, const Vec3& from, const Vec3& to);
    [[nodiscard]] bool lead_along(std::span<const Vec3> found, const Vec3& from, const Vec3& to);
    [[nodiscard]] bool pass_over(const Vec3& from, const Vec3& to);
    /// Adds the detour of passing beside `hits_`.
    void pass_beside(const Vec3& from, const Vec3& to);
    /// Adds the loss through those obstacles on a leg that have no way round.
    void inspect_layers(const Vec3& from, const Vec3& to);

    [[nodiscard]] Role role_of(ObjectId object) const;
    [[nodiscard]] bool is_above_ground(const Vec3& point);
    /// The detour of passing beside the first and the last of `hits_`, on a leg of this length.
    [[nodiscard]] float detour_beside_hits(float length) const;
    /// Whether the rooms were made with what is at a point of an object, and so vouch for a way
    /// round it.
    [[nodiscard]] bool is_known_to_rooms(ObjectId object, const Vec3& point);
    [[nodiscard]] bool are_hits_known_to_rooms();
    /// Whether each obstacle in `hits_` has air close beside it.
    [[nodiscard]] bool are_hits_narrow(const Vec3& from, const Vec3& to);
    /// Whether a few rays show a way past an obstacle of about this size, between two points.
    [[nodiscard]] bool can_sidestep(const Vec3& from, const Vec3& to, float size);

    GeometryQueries& geometry_;
    RoomGraph& graph_;
    RoughPaths paths_;

    // Scratch space for the stretch that is being estimated.
    Request request_;
    RoughStretch rough_;
    /// What is left of `least_detour`. The first leg that is guessed uses it up.
    float least_detour_ = 0;
    std::vector<Hit> hits_;
    std::vector<Vec3> way_;
    std::vector<Layer> layers_;
    WallStack walls_;
};

} // namespace atrium::sound::acoustics
