#pragma once

#include <memory>

#include <atrium/sound_simulation.hpp>
#include <atrium/world.hpp>

namespace atrium::sound::simulation {

/// The SoundSimulator service. Every world has one, so it holds nothing but that world: threads,
/// queries and subscriptions belong to the simulations that it makes.
class Simulator final : public SoundSimulator {
public:
    explicit Simulator(World& world) : world_(world) {}

    [[nodiscard]] std::unique_ptr<SoundSimulation>
    create(const SimulationSettings& settings) override;

private:
    World& world_;
};

} // namespace atrium::sound::simulation
