#pragma once

#include <atrium/ambience.hpp>

#include "shared_state.hpp"

namespace atrium::audio {

/// Keeps the emitters of the fields that are playing, and has Acoustics follow their anchors.
class FieldSimulation {
public:
    explicit FieldSimulation(Ambience ambience) : ambience_(std::move(ambience)) {}

    /// Appends a source for each emitter.
    void list(const Script& script, double dt, std::vector<FollowedSource>& followed);
    /// `heard` is for the sources that were appended.
    void report(const Script& script, std::span<const Propagation> heard, Findings& findings) const;

private:
    struct Playing {
        std::uint32_t generation = 0;
        double renewed_at = -infinity;
        Vec3 listener = Vec3::Zero();
        std::vector<Emitter> emitters{};
    };

    Ambience ambience_;
    /// By slot.
    std::vector<Playing> playing_;
    double time_ = 0;
};

} // namespace atrium::audio
