#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "decay_lattice.hpp"
#include "listener_rooms.hpp"
#include "reverb_job.hpp"

namespace atrium::sound::acoustics {

/// Decides which rooms' reverbs the listener hears, and keeps them current at a bounded cost per
/// call. See reverb_scheduler.cpp.
class ReverbScheduler {
public:
    ReverbScheduler(GeometryQueries& geometry, ListenerRooms& listener_rooms, std::size_t rays,
                    float decay_scale)
        : geometry_(geometry), listener_rooms_(listener_rooms), particles_(rays), lattice_(rays),
          decay_scale_(decay_scale)
    {
    }

    /// Notes the snapshot that the next traces are to see.
    void note(const Snapshot& snapshot) { snapshot_ = snapshot; }
    /// Finishes a trace that is in progress on an older snapshot. A handle that has stopped
    /// following would otherwise keep that snapshot, with every mesh that has been removed since.
    void release_old_snapshot();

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
    /// Points on the surface that gives the listener's echo, if there is one.
    [[nodiscard]] std::span<const Vec3> echo_points() const
    {
        return listeners_ ? listeners_->echo_points : std::span<const Vec3>();
    }
    /// See Acoustics::followed_reverbs.
    [[nodiscard]] std::span<const RoomReverb> followed(std::size_t most);

private:
    /// Where and when a trace began, and what it found.
    struct Traced {
        Endpoint place;
        RegionId room = no_region;
        std::uint64_t frame = 0;
        double time = 0;
        /// Whether it had few rays, and stands in for a full trace.
        bool rough = false;
        Reverb reverb{};
        std::vector<Vec3> echo_points{};
    };
    /// The full trace in progress. Its rays stay on the snapshot in which it began, or the walls of
    /// a moving lift would pass over its particles.
    struct Renewal {
        Traced traced;
        SoundRays rays;
    };

    /// Applies the decay scale and any ReverbOverride.
    [[nodiscard]] Reverb adjusted(Reverb reverb, RegionId room);
    void forget_vanished_rooms();
    /// Sets `listed_` to the loudest other rooms that have a reverb.
    void list_other_rooms(std::size_t most);
    /// Returns false if the room has no reverb yet, and this call cannot afford it one.
    bool ensure_traced(const Region& room);
    [[nodiscard]] ReverbTracer::Request listeners_request(ReverbTracer::Effort effort) const;
    [[nodiscard]] Traced trace_roughly(const ReverbTracer::Request& request, RegionId room,
                                       std::size_t echo_rays);

    /// Whether a trace is rough, or is out of date for `place` and at least `seconds` old.
    [[nodiscard]] bool is_due(const Traced& traced, const Endpoint& place, double seconds) const;
    /// Returns false if no trace is due.
    bool start_renewal();
    void advance_renewal(double work);
    /// The last trace at the listener, with its decay times as far as they have glided.
    [[nodiscard]] Reverb glided_reverb() const;
    /// The same, with what is painted where the listener is now.
    [[nodiscard]] Reverb listeners_reverb() const;

    GeometryQueries& geometry_;
    ListenerRooms& listener_rooms_;
    std::size_t particles_;
    DecayLattice lattice_;
    float decay_scale_;
    std::optional<Snapshot> snapshot_;
    /// One is for traces that are done at once, and the other for `renewal_`.
    ReverbJob immediate_job_;
    ReverbJob renewal_job_;
    std::optional<Renewal> renewal_;
    bool plays_other_rooms_ = false;
    bool renews_listeners_ = false;
    /// The work that may still be done, counted in rays. It is negative after an overdraft.
    double credit_ = 0;
    /// Whether this call has yet to do a rough trace.
    bool may_overdraw_ = false;

    /// The sum of every `dt`, and its value at the last call of `followed`.
    double time_ = 0;
    double followed_at_ = -infinity;
    Endpoint listener_;
    std::optional<Traced> listeners_;
    /// Whether the listener has been put somewhere else since that trace.
    bool teleported_ = false;
    /// The decay times from which the listener's are gliding, and when they set out.
    Bands glide_from_{};
    double glide_start_ = -infinity;
    /// The power in each room that holds sources, or still rings from them, relative to a source of
    /// 0 dB.
    std::map<RegionId, float> excited_;
    /// The RoomGraph::version at which `excited_` was last checked for rooms that have gone.
    std::uint64_t checked_version_ = 0;
    std::map<RegionId, Traced> rooms_;
    std::vector<RegionId> listed_;
    std::vector<RoomReverb> heard_;
};

} // namespace atrium::sound::acoustics
