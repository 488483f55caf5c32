#pragma once

#include <vector>

#include "walls.hpp"

namespace atrium::acoustics {

/// What the designer multiplies each kind of loss by.
struct LossScales {
    float transmission;
    float diffraction;
};

/// The ways of one source to the listener, and what is heard along them.
struct Trail {
    std::vector<Route> through_air;
    std::vector<Route> through_light;
    std::vector<SoundPath> paths;
    Bands loss_db{};
    Vec3 direction = -Vec3::UnitZ();

    [[nodiscard]] Propagation heard() const { return {loss_db, direction, paths}; }
};

/// Turns routes and walls into loss and direction.
class Hearing {
public:
    Hearing(Geometry& geometry, const LossScales& scales) : geometry_(geometry), scales_(scales) {}

    /// Brings a trail up to these ends. False if a search paused before it knew.
    bool update(Trail& trail, Endpoint source, Endpoint listener, RouteEffort effort);

    /// Remembers its last answer, until `forget`.
    [[nodiscard]] Endpoint listener_in_air(const Endpoint& listener);
    void forget() { known_listener_.reset(); }

private:
    /// Energy against free field, and the direction that it comes from, times that at 1 kHz.
    struct Arrival {
        Bands energy{};
        Vec3 pull = Vec3::Zero();
    };

    [[nodiscard]] Arrival hear_through_air(Trail& trail, float distance) const;
    /// `walls_` holds those on the straight line.
    [[nodiscard]] Arrival hear_through_matter(Trail& trail, const Endpoint& source,
                                              const Endpoint& listener);

    Geometry& geometry_;
    LossScales scales_;
    Walls walls_;
    std::optional<std::pair<Endpoint, Vec3>> known_listener_;
};

} // namespace atrium::acoustics
