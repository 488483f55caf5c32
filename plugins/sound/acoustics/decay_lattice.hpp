#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reverb_tracer.hpp"

namespace atrium::sound::acoustics {

/// The decay time as a continuous function of position. See decay_lattice.cpp.
class DecayLattice {
public:
    explicit DecayLattice(std::size_t particles) : particles_(particles) {}

    /// Returns nothing if no probe near `place` is in its sight and has any reverb.
    [[nodiscard]] std::optional<Bands> decay_at(RayShooting& rays, const Endpoint& place);

private:
    struct Probe {
        Endpoint place;
        Bands decay_s;
    };

    [[nodiscard]] Bands decay_of_probe(RayShooting& rays, const Endpoint& place);

    std::size_t particles_;
    ReverbTracer tracer_;
    /// The probes that were last traced in this frame, oldest first.
    std::vector<Probe> probes_;
    std::uint64_t frame_ = 0;
};

} // namespace atrium::sound::acoustics
