#include "reverb_scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <atrium/detail/platform.hpp>

#include "painted_reverb.hpp"

namespace atrium::sound::acoustics {
namespace {

// The least seconds between traces: at the listener, in any one other room, and in all other rooms
// together. The listener moves, so theirs goes stale soonest. Shorter times cost more traces.
constexpr double listener_trace_interval = 0.25;
constexpr double room_trace_interval = 2;
constexpr double seconds_per_room_trace = 0.3;
/// Seconds. The budget for four traces may be saved up, since a new sound needs its room at once.
constexpr double max_saved_trace_time = 4 * seconds_per_room_trace;

/// Beyond this many rooms, the oldest trace is forgotten.
constexpr std::size_t max_cached_rooms = 256;
/// A room is taken to ring for at least this many seconds, to -60 dB, whether or not it has been
/// traced.
constexpr float assumed_decay = 2;
/// A room is dropped when it is this faint, -80 dB, relative to a source at 1 m.
constexpr float min_power = 1e-8F;
/// A room stays listed until another has this many times its power, so that two do not keep
/// swapping.
constexpr float hysteresis = 2;

void apply_override(const ReverbOverride& wanted, Reverb& reverb)
{
    if (reverb.wet_db <= -silence_db && wanted.wet_db) {
        // The trace found no reverb, so start from that of a middle-sized hall.
        reverb = {.decay_s = {1, 1, 1},
                  .reflections_delay_s = 0.02F,
                  .late_delay_s = 0.04F,
                  .reflections_share = 0.2F,
                  .mean_free_path = 7,
                  .echo = reverb.echo};
    }
    reverb.decay_s = wanted.decay_s.value_or(reverb.decay_s);
    reverb.wet_db = wanted.wet_db.value_or(reverb.wet_db);
}

} // namespace

Reverb ReverbScheduler::trace(const Endpoint& place, RegionId room, std::vector<ReverbRay>* rays)
{
    Reverb reverb = tracer_.trace(geometry_.rays, place, rays);
    reverb.echo = find_echo(geometry_.rays, place);
    for (float& seconds : reverb.decay_s) {
        seconds *= decay_scale_;
    }
    const Frame& frame = geometry_.rays.frame();
    for (std::size_t id = 0; id < frame.resource_names(ReverbOverride::resource_type).size();
         ++id) {
        const auto& wanted = frame.resource<ReverbOverride>(id);
        if (room != no_region && listener_rooms_.graph().room_near(wanted.point) == room) {
            apply_override(wanted, reverb);
        }
    }
    return reverb;
}

void ReverbScheduler::note(const Endpoint& listener, std::span<const FollowedSource> sources,
                           std::span<const Propagation> heard, float dt)
{
    time_ += dt;
    listener_ = listener;
    for (auto& [room, excited] : excited_) {
        const auto traced = rooms_.find(room);
        const float decay =
            traced != rooms_.end() ? std::ranges::max(traced->second.reverb.decay_s) : 0;
        excited.power *= std::pow(1e-6F, dt / std::max(decay, assumed_decay));
    }
    std::erase_if(excited_, [](const auto& entry) { return entry.second.power < min_power; });
    forget_vanished_rooms();
    const auto excite = [&](RegionId room, float level_db) {
        if (room != no_region) {
            float& power = excited_[room].power;
            power = std::max(power, energy_from_db(level_db));
        }
    };
    for (std::size_t i = 0; i < sources.size(); ++i) {
        excite(heard[i].room, sources[i].gain_db);
        excite(heard[i].next_room, sources[i].gain_db - heard[i].next_room_loss_db);
    }
}

// Edits give rooms new ids, and while `dt` is 0 the old ones would never decay.
void ReverbScheduler::forget_vanished_rooms()
{
    RoomGraph& graph = listener_rooms_.graph();
    if (excited_.size() > max_cached_rooms &&
        std::exchange(checked_version_, graph.version()) != graph.version()) {
        std::erase_if(excited_, [&](const auto& entry) { return !graph.find(entry.first); });
    }
}

void ReverbScheduler::limit_sends(std::span<const FollowedSource> sources,
                                  std::span<Propagation> heard) const
{
    if (!listeners_ || !listener_rooms_.graph().is_outdoors(listeners_room_)) {
        return;
    }
    const Reverb reverb = listeners_reverb();
    const float size = std::max(2 * reverb.mean_free_path, 1.0F);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const float distance =
            std::max((sources[i].place.position - listener_.position).norm(), 1.0F);
        // The first term leaves the reverb 3 dB under the direct sound. The second fades that limit
        // in as the source goes beyond the size of the space.
        const float least_db = std::min(reverb.wet_db + db_from_amplitude(distance) + 3,
                                        60 * std::log10(distance / size));
        for (float& loss_db : heard[i].send_loss_db) {
            loss_db = std::max(loss_db, std::min(least_db, silence_db));
        }
    }
}

std::span<const RoomReverb> ReverbScheduler::followed(std::size_t most)
{
    heard_.clear();
    if (most == 0) {
        return heard_;
    }
    renew_listeners();
    heard_.push_back({listeners_room_, listeners_reverb()});

    std::vector<std::pair<float, RegionId>> others;
    for (auto& [room, excited] : excited_) {
        const float power = excited.power * listener_rooms_.flow().leak_of(room).energy.maxCoeff();
        const float advantage = std::exchange(excited.listed, false) ? hysteresis : 1;
        if (room != listeners_room_ && power >= min_power) {
            others.emplace_back(power * advantage, room);
        }
    }
    std::ranges::sort(others, std::greater<>());
    for (auto other = others.begin(); other != others.end() && heard_.size() < most; ++other) {
        const std::optional<Region> room = listener_rooms_.graph().find(other->second);
        const Reverb* within = room && !room->outside ? reverb_within(*room) : nullptr;
        if (within == nullptr) {
            continue;
        }
        const ReverbFlow::Leak leak = listener_rooms_.flow().leak_of(room->id);
        const Bands loss_db = to_loss_db(leak.energy);
        RoomReverb& heard = heard_.emplace_back(RoomReverb{room->id, *within});
        heard.reverb.wet_db = std::max(-silence_db, within->wet_db - loss_db[mid_band]);
        heard.reverb.pan = leak.weighted_direction / std::max(leak.energy[mid_band], 1e-30F);
        heard.reverb.echo = {};
        std::ranges::transform(loss_db, heard.tilt_db.begin(),
                               [&](float loss) { return loss - loss_db[mid_band]; });
        excited_[room->id].listed = true;
    }
    return heard_;
}

Reverb ReverbScheduler::listeners_reverb() const
{
    return listener_rooms_.graph().is_outdoors(listeners_room_)
               ? with_painted_reverbs(listeners_->reverb, listener_.position, geometry_.terrain)
               : listeners_->reverb;
}

bool ReverbScheduler::is_due(const Traced& traced, const Endpoint& place, double seconds) const
{
    return time_ - traced.time >= seconds &&
           (traced.place != place || traced.frame != geometry_.rays.frame().number());
}

ReverbScheduler::Traced ReverbScheduler::trace_now(const Endpoint& place, RegionId room)
{
    return {trace(place, room), place, geometry_.rays.frame().number(), time_};
}

void ReverbScheduler::renew_listeners()
{
    const RegionId room = listener_rooms_.listeners_room();
    if (!listeners_ || is_due(*listeners_, listener_, listener_trace_interval) ||
        (room != listeners_room_ && time_ - listeners_->time >= listener_trace_interval / 4)) {
        listeners_ = trace_now(listener_, room);
        listeners_room_ = room;
    }
}

const Reverb* ReverbScheduler::reverb_within(const Region& room)
{
    auto known = rooms_.find(room.id);
    spent_until_ = std::max(spent_until_, time_ - max_saved_trace_time);
    // A renewal waits for a nearly full budget, which leaves most of it to rooms that are new.
    const bool wanted =
        known == rooms_.end()
            ? spent_until_ <= time_
            : spent_until_ <= time_ - max_saved_trace_time + seconds_per_room_trace &&
                  is_due(known->second, {room.point}, room_trace_interval);
    if (wanted) {
        spent_until_ += seconds_per_room_trace;
        if (rooms_.size() >= max_cached_rooms) {
            rooms_.erase(std::ranges::min_element(
                rooms_, {}, [](const auto& entry) { return entry.second.time; }));
        }
        Traced traced = trace_now({geometry_.air.nearest_air({room.point})}, room.id);
        traced.place = {room.point};
        known = rooms_.insert_or_assign(room.id, traced).first;
        ATRIUM_ASSERT(rooms_.size() <= max_cached_rooms);
    }
    return known != rooms_.end() ? &known->second.reverb : nullptr;
}

} // namespace atrium::sound::acoustics
