#pragma once

#include <span>
#include <utility>
#include <vector>

#include <atrium/ambience.hpp>

#include "source_table.hpp"

namespace atrium::sound::simulation {

/// The part of a step that deals with sound fields. Ambience reduces a field to a few emitters and
/// accounts for the terrain. Acoustics then follows each emitter's anchor like a point source, to
/// account for buildings. It belongs to the stepping thread.
class FieldSimulation {
public:
    explicit FieldSimulation(Ambience ambience) : ambience_(std::move(ambience)) {}

    /// Refreshes a few of the fields that are due, and appends the anchors of all emitters for
    /// Acoustics.
    void append_anchors(const SourceTable& table, double dt, std::vector<FollowedSource>& followed);
    /// Appends the emitters of one source. `anchors` starts with how its anchors are heard.
    void append_emitters(SourceId source, std::span<const Propagation> anchors, bool bypass,
                         std::vector<HeardEmitter>& heard) const;

private:
    /// What Ambience last said about one source's field.
    struct CachedEmitters {
        SourceId source{};
        /// When it was asked, and where the listener was then.
        double time = -infinity;
        Vec3 listener = Vec3::Zero();
        std::vector<Emitter> emitters{};
    };

    void refresh_stalest(const SourceTable& table, double dt);

    Ambience ambience_;
    /// Indexed by slot.
    std::vector<CachedEmitters> cache_;
    /// Scratch space: the time of the last refresh and the slot, for each field that is due.
    std::vector<std::pair<double, std::size_t>> due_;
    /// The sum of every `dt` so far.
    double time_ = 0;
};

} // namespace atrium::sound::simulation
