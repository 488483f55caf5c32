#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "listener_rooms.hpp"
#include "reverb_tracer.hpp"

namespace atrium::sound::acoustics {

/// Decides which rooms' reverbs the listener hears, and keeps them current at a bounded cost per
/// second. A trace takes milliseconds, so results are cached and are renewed only when the world or
/// the place has changed. Other rooms share a token bucket, which counts time as the sum of `dt`.
class ReverbScheduler {
public:
    ReverbScheduler(GeometryQueries& geometry, ListenerRooms& listener_rooms, std::size_t rays,
                    float decay_scale)
        : geometry_(geometry), listener_rooms_(listener_rooms), tracer_(rays),
          decay_scale_(decay_scale)
    {
    }

    /// Traces a reverb, and applies the decay scale and any ReverbOverride. `place` must be in the
    /// air of `room`.
    [[nodiscard]] Reverb trace(const Endpoint& place, RegionId room,
                               std::vector<ReverbRay>* rays = nullptr);

    /// Notes where the listener and the sources are, `dt` after the last call.
    void note(const Endpoint& listener, std::span<const FollowedSource> sources,
              std::span<const Propagation> heard, float dt);
    /// Outdoors, the listener's reverb may be that of a porch or a doorway. This raises the send
    /// loss of a source that is well outside such a space, so that its reverb is at most half as
    /// strong as its direct sound.
    void limit_sends(std::span<const FollowedSource> sources, std::span<Propagation> heard) const;
    /// See Acoustics::followed_reverbs.
    [[nodiscard]] std::span<const RoomReverb> followed(std::size_t most);

private:
    struct Traced {
        Reverb reverb;
        Endpoint place;
        std::uint64_t frame = 0;
        double time = 0;
    };
    /// A room that holds sources, or still rings from them.
    struct Excited {
        /// Relative to a source of 0 dB. It decays once the sources have gone.
        float power = 0;
        /// Whether the last answer included it.
        bool listed = false;
    };

    /// Whether a trace is out of date for `place`, and at least `seconds` old.
    [[nodiscard]] bool is_due(const Traced& traced, const Endpoint& place, double seconds) const;
    [[nodiscard]] Traced trace_now(const Endpoint& place, RegionId room);
    void forget_vanished_rooms();
    void renew_listeners();
    /// The last trace at the listener, with what is painted where the listener is now.
    [[nodiscard]] Reverb listeners_reverb() const;
    /// Returns null if the room has not been traced, and there is no budget to trace it now.
    [[nodiscard]] const Reverb* reverb_within(const Region& room);

    GeometryQueries& geometry_;
    ListenerRooms& listener_rooms_;
    ReverbTracer tracer_;
    float decay_scale_;

    double time_ = 0;
    Endpoint listener_;
    std::optional<Traced> listeners_;
    RegionId listeners_room_ = no_region;
    std::map<RegionId, Excited> excited_;
    /// The RoomGraph::version at which `excited_` was last checked for rooms that have gone.
    std::uint64_t checked_version_ = 0;
    std::map<RegionId, Traced> rooms_;
    /// The time up to which the budget for other rooms has been spent.
    double spent_until_ = -infinity;
    std::vector<RoomReverb> heard_;
};

} // namespace atrium::sound::acoustics
