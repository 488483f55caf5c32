#pragma once

#include <map>

#include "reverb_tracer.hpp"
#include "listener_rooms.hpp"

namespace atrium::acoustics {

/// Traces reverbs as the designer would have them, and keeps those that a listener hears current
/// for a bounded cost each second.
class Reverbs {
public:
    Reverbs(Geometry& geometry, Surroundings& surroundings, std::size_t rays, float decay_scale)
        : geometry_(geometry), surroundings_(surroundings), tracer_(rays), decay_scale_(decay_scale)
    {
    }

    /// `place` is in the air of `room`.
    [[nodiscard]] Reverb trace(const Endpoint& place, RegionId room,
                               std::vector<ReverbRay>* rays = nullptr);

    /// Notes where the listener and the sources are, `dt` after the last call.
    void note(const Endpoint& listener, std::span<const FollowedSource> sources,
              std::span<const Propagation> heard, float dt);
    /// Outdoors, the listener's reverb may be that of a porch or a doorway, which a source that is
    /// well outside it makes at most half as loud as itself. Raises such a source's send_loss_db.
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
        /// Against a source at 0 dB.
        float power = 0;
        bool listed = false;
    };

    /// Whether what was traced is out of date for `place`, and at least `seconds` old.
    [[nodiscard]] bool is_due(const Traced& traced, const Endpoint& place, double seconds) const;
    [[nodiscard]] Traced trace_now(const Endpoint& place, RegionId room);
    void renew_listeners();
    /// Null if there is none yet, and no budget for one.
    [[nodiscard]] const Reverb* reverb_within(const Region& room);

    Geometry& geometry_;
    Surroundings& surroundings_;
    ReverbTracer tracer_;
    float decay_scale_;

    double time_ = 0;
    Endpoint listener_;
    std::optional<Traced> listeners_;
    RegionId listeners_room_ = no_region;
    std::map<RegionId, Excited> excited_;
    std::map<RegionId, Traced> rooms_;
    /// Until when the budget for other rooms has been spent.
    double spent_until_ = -infinity;
    std::vector<RoomReverb> heard_;
};

} // namespace atrium::acoustics
