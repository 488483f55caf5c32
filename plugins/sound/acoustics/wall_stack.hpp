#pragma once

#include <array>
#include <vector>

#include <sound/spectrum.hpp>

#include "geometry_queries.hpp"

namespace atrium::sound::acoustics {

/// The walls that one line or route crosses. Their losses add in decibels.
///
/// Touching or overlapping layers of one material count as one thick wall. Under the mass law that
/// loses far less than two thin ones, so a wall must not get quieter for being built of two boxes.
class WallStack {
public:
    /// Finds the walls between two ends. Swapping the ends gives the same answer, bit for bit.
    void find(OcclusionRay& occlusion, const Endpoint& a, const Endpoint& b);
    /// Finds the walls along a route. A wall that the route only clips counts at its full
    /// thickness, since a shortest route would otherwise pass through the thinnest corner of a
    /// door.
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
        /// Metres along the line or route.
        float enter;
        float exit;
        float thickness;
    };

    void add(const Layer& layer, float touching);

    std::vector<Wall> walls_;
};

} // namespace atrium::sound::acoustics
