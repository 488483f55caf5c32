#pragma once

#include <atrium/world.hpp>

#include "field_simulation.hpp"

namespace atrium::audio {

/// Asks Acoustics and Ambience about what is on the stage, and leaves its findings there. It
/// belongs to one thread at a time, which need not be the mixer's.
class Simulation {
public:
    Simulation(Stage& stage, World& world, std::size_t reverbs)
        : stage_(stage), acoustics_(world.query<Acoustics>()), fields_(world.query<Ambience>()),
          reverbs_(reverbs)
    {
    }

    void step(double dt);

private:
    Stage& stage_;
    Acoustics acoustics_;
    FieldSimulation fields_;
    std::size_t reverbs_;

    // Scratch space.
    Script script_;
    std::vector<FollowedSource> followed_;
    std::vector<Propagation> heard_;
    Findings findings_;
};

} // namespace atrium::audio
