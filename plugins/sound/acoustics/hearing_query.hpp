#pragma once

#include <optional>
#include <span>

#include <atrium/container.hpp>
#include <atrium/hearing.hpp>

#include "propagation_solver.hpp"

namespace atrium::sound::acoustics {

/// Answers Hearing from PropagationSolver::estimate. Sound is reciprocal, so the solver is given
/// the source as its listener, and one search from there serves all who listen.
class HearingQuery final : public Hearing::Interface {
public:
    HearingQuery(const LossScales& scales, bool uses_rooms)
        : scales_(scales), uses_rooms_(uses_rooms)
    {
    }

    void attach(const QueryInputs& inputs);
    void hear(const Endpoint& source, std::span<const Endpoint> listeners,
              std::span<HeardSound> heard) override;
    void wait_for_rooms(bool waits) override { parts_->rooms.graph().wait_for_rooms(waits); }

    /// Makes Hearing known by name.
    [[nodiscard]] static QueryType query_type();

private:
    /// These need a snapshot, so they are made at the first `attach`.
    struct Parts {
        Parts(const Snapshot& snapshot, const LossScales& scales)
            : geometry(snapshot), rooms(geometry, scales.transmission),
              solver(geometry, rooms, scales)
        {
        }

        GeometryQueries geometry;
        /// Only its graph is used. It is never centred, since that is for reverb and is slow.
        ListenerRooms rooms;
        PropagationSolver solver;
    };

    LossScales scales_;
    bool uses_rooms_;
    std::optional<Parts> parts_;
    SourcePaths paths_;
};

} // namespace atrium::sound::acoustics
