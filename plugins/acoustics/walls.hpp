#pragma once

#include <span>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/occlusion_ray.hpp>

namespace atrium::acoustics {

/// The walls across one straight line, whose losses add.
class Walls {
public:
    /// Finds those between two ends. The answer is the same to the bit when they are swapped.
    void find(OcclusionRay& occlusion, const Endpoint& a, const Endpoint& b);

    [[nodiscard]] bool empty() const { return walls_.empty(); }
    /// Whether one of them reaches an end of the line.
    [[nodiscard]] bool reach_an_end() const { return reach_an_end_; }
    /// Not capped at silence.
    [[nodiscard]] Bands loss_db(const Frame& frame) const;

private:
    /// Touching or overlapping layers of one material.
    struct Wall {
        /// The materials of its two faces, the lower id first.
        std::array<MaterialId, 2> faces;
        float enter;
        float exit;
        float thickness;
    };

    void add(const Layer& layer, float touching);

    std::vector<Wall> walls_;
    bool reach_an_end_ = false;
};

} // namespace atrium::acoustics
