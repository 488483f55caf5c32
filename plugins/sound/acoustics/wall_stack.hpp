#pragma once

#include <array>
#include <vector>

#include <sound/seams.hpp>
#include <sound/spectrum.hpp>

#include "geometry_queries.hpp"

namespace atrium::sound::acoustics {

/// The walls that one line or route crosses. Their losses add in decibels. See wall_stack.cpp.
class WallStack {
public:
    /// Finds the walls between two ends. Swapping the ends gives the same answer, bit for bit.
    void find(GeometryQueries& geometry, const Endpoint& a, const Endpoint& b);
    /// Finds the walls along a route. Reversing it gives the same answer, bit for bit.
    void find_along(GeometryQueries& geometry, const Route& route,
                    const std::array<ObjectId, 2>& ignored);

    [[nodiscard]] bool empty() const { return walls_.empty(); }
    /// The total loss, which may exceed silence_db.
    [[nodiscard]] Spectrum loss_db(const Frame& frame) const;

private:
    /// Touching or overlapping layers of one material.
    struct Wall {
        /// The materials of its two faces, the lower id first.
        std::array<MaterialId, 2> faces;
        /// Metres along the route.
        float enter;
        float exit;
        float thickness;
        /// The part of its loss that counts. The walls on the two sides of a seam share one loss.
        float share = 1;
    };
    /// A point of the route, and the direction of its leg there.
    struct Place {
        Vec3 point;
        Vec3 direction;
    };

    void add_layers(OcclusionRay& occlusion);
    void add(const Layer& layer, float touching);
    void seal(GeometryQueries& geometry);
    /// Takes the indices of some walls that touch, and where they begin and end. If the route only
    /// clips their corner, it makes them count in full. Returns false if it merely grazes them.
    bool fill_corner(GeometryQueries& geometry, std::size_t first, std::size_t end, float enter,
                     float exit);
    /// Adds the seams between two distances along the route, which must have only air between them.
    void add_seams(GeometryQueries& geometry, float from, float to);
    /// Returns the thickness of the thicker side.
    float add_seam(OcclusionRay& occlusion, const Seam& seam, float share);
    [[nodiscard]] Place place_at(float distance) const;
    [[nodiscard]] bool counts(ObjectId object) const
    {
        return object != ignored_[0] && object != ignored_[1];
    }

    /// The route's points, from its lexicographically lesser end, and the metres up to each.
    std::vector<Vec3> points_;
    std::vector<float> distances_;
    std::array<ObjectId, 2> ignored_;
    std::vector<Wall> walls_;
};

} // namespace atrium::sound::acoustics
