#pragma once

#include <map>
#include <optional>
#include <vector>

#include <atrium/occlusion_ray.hpp>
#include <sound/heeded.hpp>

namespace atrium::sound::acoustics {

struct Portal;

/// The objects that are walls to the rooms but not to sound, such as an invisible wall for players,
/// or a hedge. The rooms are shared with other users, so sound corrects their portals.
class Barriers {
public:
    /// Moves to a snapshot, at the cost of what has changed. Returns whether a barrier has.
    [[nodiscard]] bool pin(const Snapshot& snapshot);

    [[nodiscard]] bool any_touches(const Box& box) const;
    /// Measures again each closed portal of one room that has a barrier in it. Where nothing else
    /// is in the way, that part becomes an open portal of its own.
    void open_up(std::vector<Portal>& portals);

private:
    /// Measures the part of a portal that lies in `within`, and returns the opening there, if any.
    [[nodiscard]] std::optional<Portal> measure(Portal& portal, const Box& within);
    [[nodiscard]] bool is_barrier(const Object& object) const;

    Heeded heeded_;
    std::optional<Snapshot> seen_;
    /// It sees every layer, as the rooms do.
    std::optional<OcclusionRay> occlusion_;
    std::map<ObjectId, Box> bounds_;
};

} // namespace atrium::sound::acoustics
